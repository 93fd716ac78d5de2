# mypy: disable-error-code="empty-body"
"""Machine operations that Python has no words for; `native/build/intrinsics.ll` defines them."""

from clismo.engine.linkage import external


@external
def wrapping_add(a: int, b: int) -> int: ...


@external
def wrapping_subtract(a: int, b: int) -> int: ...


@external
def wrapping_multiply(a: int, b: int) -> int: ...


@external
def multiply_high(a: int, b: int) -> int:
    """The upper half of the unsigned product."""


@external
def add_overflows(a: int, b: int) -> bool: ...


@external
def multiply_overflows(a: int, b: int) -> bool: ...


@external
def shift_right(bits: int, count: int) -> int:
    """Shifts zeros in."""


@external
def unsigned_below(a: int, b: int) -> bool: ...


@external
def unsigned_remainder(a: int, b: int) -> int: ...


@external
def precedes(key: int, order: int, other_key: int, other_order: int) -> bool:
    """Compares two pairs in one step; orders are unsigned."""


@external
def pick(condition: bool, if_true: int, if_false: int) -> int:
    """Chooses without a branch, for conditions that the processor cannot predict."""


@external
def seldom(condition: bool) -> bool:
    """The condition, with a hint that it is nearly always false."""


@external
def lowest_bit(bits: int) -> int:
    """The index of the lowest bit that is set."""


@external
def prefetch(address: int) -> None:
    """Starts loading memory that will soon be wanted; any address is harmless."""


@external
def bits_of(number: float) -> int: ...


@external
def float_of(bits: int) -> float: ...


@external
def obtain(size: int) -> int:
    """Memory from the system, or 0."""


@external
def prefer_large_pages(address: int, size: int) -> None:
    """Only on Linux. It is advice, which the system may ignore."""


@external
def give_back(address: int) -> None: ...


@external
def zero(address: int, size: int) -> None: ...


@external
def move(target: int, source: int, size: int) -> None: ...


@external
def call(function: int, argument: int) -> int:
    """Calls the C function at an address."""


@external
def escape(place: int) -> None:
    """Leaves native code at once, by `longjmp` to the entry point."""
