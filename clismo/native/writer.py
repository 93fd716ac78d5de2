"""Writes LLVM text. No text of the user's reaches it: names and strings become numbers first."""

import struct
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from clismo.engine.linkage import linkage_of, symbol_of
from clismo.engine.memory import WORD, Array, Part, RecordField, fields_of
from clismo.engine.runtime import checks
from clismo.native import abi


class Value(NamedTuple):
    type: str
    text: str

    def __str__(self) -> str:
        return f"{self.type} {self.text}"


def integer(number: int) -> Value:
    return Value("i64", str(int(number)))


def bits_of(number: float) -> int:
    return int(struct.unpack("q", struct.pack("d", number))[0])


class ModuleWriter:
    def __init__(self, checked: bool = False) -> None:
        self.checked = checked
        self.parts: list[str] = []
        self._declared: dict[str, str] = {}
        self._defined: set[str] = set()
        self._tags: dict[str, int] = {}
        self._lists: list[str] = []
        self._tables: dict[tuple[int, ...], str] = {}

    def declare(self, symbol: str, result: str, parameters: Sequence[str], notes: str = "") -> None:
        self._declared[symbol] = f"declare {result} @{symbol}({', '.join(parameters)}) {notes}"

    def tag(self, place: abi.Place) -> str:
        return f"!tbaa !{self._tags.setdefault(abi.alias_tag(place), 2 * len(self._tags) + 1)}"

    def table(self, words: Sequence[int]) -> str:
        return self._tables.setdefault(tuple(words), f"@table.{len(self._tables)}")

    def lists(self, words: Sequence[int], count: int) -> str:
        """`count` equally long constant lists of these words, side by side, with capacity -1."""
        name, length = f"@lists.{len(self._lists)}", len(words) // count
        starts = (
            f"getelementptr (i64, ptr {self.table(words)}, i64 {number * length})"
            for number in range(count)
        )
        fields = (f"i64 {length}, i64 -1, i64 ptrtoint (ptr {start} to i64)" for start in starts)
        self._lists.append(f"{name} = private constant [{3 * count} x i64] [{', '.join(fields)}]")
        return name

    def c_string(self, text: str) -> str:
        data = text.encode()
        padded = data.ljust((len(data) // WORD + 1) * WORD, b"\0")
        return self.table(memoryview(padded).cast("q").tolist())

    @contextmanager
    def function(
        self, symbol: str, result: str, parameters: Sequence[Value], notes: str = ""
    ) -> Iterator["Writer"]:
        code = Writer(self, symbol)
        yield code
        self._defined.add(symbol)
        header = f"define {result} @{symbol}({', '.join(map(str, parameters))}) nounwind {notes} {{"
        self.parts.append("\n".join([header, *code.slots, *code.lines, "  unreachable", "}"]))

    @contextmanager
    def define(
        self, function: abi.EngineFunction, notes: str = ""
    ) -> Iterator[tuple["Writer", dict[str, Value]]]:
        """The body of a function that the engine declares as `external`."""
        given = {
            name: Value(abi.llvm_type(kind), f"%{name}")
            for name, kind in abi.parameters_of(function).items()
        }
        result = abi.llvm_type(abi.result_of(function))
        with self.function(symbol_of(function), result, list(given.values()), notes) as code:
            yield code, given

    def text(self) -> str:
        lines = [text for symbol, text in self._declared.items() if symbol not in self._defined]
        for words, name in self._tables.items():
            items = ", ".join(f"i64 {word}" for word in words)
            lines.append(f"{name} = private unnamed_addr constant [{len(words)} x i64] [{items}]")
        lines += self._lists
        lines.append(f'!0 = !{{!"{abi.ALIAS_ROOT}"}}')
        for name, number in self._tags.items():
            lines.append(f"!{number} = !{{!{number + 1}, !{number + 1}, i64 0}}")
            lines.append(f'!{number + 1} = !{{!"{name}", !0, i64 0}}')
        return "\n\n".join([*self.parts, "\n".join(lines)])


class Writer:
    """The instructions of one function. There is always an open block to write to."""

    def __init__(self, module: ModuleWriter, symbol: str) -> None:
        self.module = module
        self.symbol = symbol
        self.call_notes = ""  # LLVM's attributes for each call
        self.slots: list[str] = []
        self.lines: list[str] = []
        self._count = 0

    def fresh(self, prefix: str) -> str:
        self._count += 1
        return f"{prefix}{self._count}"

    def do(self, instruction: str) -> None:
        self.lines.append(f"  {instruction}")

    def value(self, type: str, instruction: str) -> Value:
        name = self.fresh("%v")
        self.do(f"{name} = {instruction}")
        return Value(type, name)

    def binary(self, operation: str, a: Value, b: Value) -> Value:
        result = "i1" if operation.startswith(("icmp", "fcmp")) else a.type
        return self.value(result, f"{operation} {a}, {b.text}")

    def select(self, condition: Value, if_true: Value, if_false: Value) -> Value:
        return self.value(if_true.type, f"select {condition}, {if_true}, {if_false}")

    def convert(self, value: Value, type: str) -> Value:
        """To or from the word that holds a value in memory."""
        if value.type == type:
            return value
        how = "zext" if value.type == "i1" else "trunc" if type == "i1" else "bitcast"
        return self.value(type, f"{how} {value} to {type}")

    def slot(self, type: str) -> Value:
        """A local that may be set many times; it stands for its address."""
        name = self.fresh("%s")
        self.slots.append(f"  {name} = alloca {type}")
        return Value(type, name)

    def read(self, slot: Value) -> Value:
        return self.value(slot.type, f"load {slot.type}, ptr {slot.text}")

    def write(self, slot: Value, value: Value) -> None:
        self.do(f"store {value}, ptr {slot.text}")

    def load(self, record: type, address: Value, path: str) -> Value:
        """Follows fields, as in "live.now". A part is given by its address."""
        cell, field = self._field_cell(record, address, path)
        if issubclass(field.kind, Part):
            return self.value("i64", f"ptrtoint {cell} to i64")
        return self._load_word(cell, field)

    def store(self, record: type, address: Value, path: str, value: Value) -> None:
        cell, field = self._field_cell(record, address, path)
        self._store_word(cell, field, value)

    def get(self, array: type[Array[Any]], address: Value, index: Value) -> Value:
        self._check(checks.item, array.__name__, address, index, WORD)
        return self._load_word(self._cell(address, self.binary("mul", index, integer(WORD))), array)

    def put(self, array: type[Array[Any]], address: Value, index: int, value: Value) -> None:
        self._check(checks.item, array.__name__, address, index, WORD)
        self._store_word(self._cell(address, integer(index * WORD)), array, value)

    def _field_cell(self, record: type, address: Value, path: str) -> tuple[Value, RecordField]:
        """Where the last field of a path lies. Parts add to the offset; pointers are loaded."""
        self._check(checks.record, f"{record.__name__}.{path}", address)
        names, offset = path.split("."), 0
        while True:
            field = fields_of(record)[names.pop(0)]
            record, offset = field.kind, offset + field.offset
            if not names:
                return self._cell(address, integer(offset)), field
            if not issubclass(record, Part):
                pointer = self._load_word(self._cell(address, integer(offset)), field)
                return self._field_cell(record, pointer, ".".join(names))

    def _cell(self, address: Value, offset: Value) -> Value:
        start = self.value("ptr", f"inttoptr {address} to ptr")
        return self.value("ptr", f"getelementptr inbounds i8, {start}, {offset}")

    def _load_word(self, cell: Value, place: abi.Place) -> Value:
        return self.value("i64", f"load i64, {cell}, {self.module.tag(place)}")

    def _store_word(self, cell: Value, place: abi.Place, value: Value) -> None:
        self.do(f"store {self.convert(value, 'i64')}, {cell}, {self.module.tag(place)}")

    def _check(self, check: abi.EngineFunction, subject: str, *arguments: Value | int) -> None:
        if self.module.checked:
            text = self.module.c_string(f"{self.symbol}, at {subject}")
            self.call(check, self.value("i64", f"ptrtoint ptr {text} to i64"), *arguments)

    def look_up(self, words: Sequence[int | None], index: Value) -> Value:
        """`words[index]`, without a table where they step evenly. None is never looked up."""
        known = [(at, word) for at, word in enumerate(words) if word is not None] or [(0, 0)]
        (first_at, first), (last_at, last) = known[0], known[-1]
        stride = (last - first) // max(last_at - first_at, 1)
        if abs(stride) < 2**32 and all(w == first + (at - first_at) * stride for at, w in known):
            if stride == 0:
                return integer(first)
            steps = self.binary(
                "mul", self.binary("sub", index, integer(first_at)), integer(stride)
            )
            return self.binary("add", steps, integer(first))
        self._check(checks.within, "a table of constants", index, len(words))
        table = self.module.table([word or 0 for word in words])
        cell = self.value("ptr", f"getelementptr inbounds i64, ptr {table}, {index}")
        return self.value("i64", f"load i64, {cell}")

    def call_symbol(self, symbol: str, result: str, arguments: Sequence[Value]) -> Value:
        instruction = f"call {result} @{symbol}({', '.join(map(str, arguments))}){self.call_notes}"
        if result != "void":
            return self.value(result, instruction)
        self.do(instruction)
        return Value("void", "")

    def call(self, function: abi.EngineFunction, *arguments: Value | int) -> Value:
        """Calls an engine function; words and other values are converted as it needs."""
        types = [abi.llvm_type(kind) for kind in abi.parameters_of(function).values()]
        symbol, result = symbol_of(function), abi.llvm_type(abi.result_of(function))
        notes = "nounwind cold" if linkage_of(function) == "rare" else "nounwind"
        self.module.declare(symbol, result, types, notes)
        values = [
            self.convert(integer(argument) if isinstance(argument, int) else argument, type)
            for argument, type in zip(arguments, types, strict=True)
        ]
        return self.call_symbol(symbol, result, values)

    def enter(self, label: str) -> None:
        """Falls into a new block."""
        self.lines += [f"  br label %{label}", f"{label}:"]

    def end_block(self, instruction: str, label: str | None = None) -> None:
        self.lines += [f"  {instruction}", f"{label or self.fresh('dead')}:"]

    def jump(self, label: str) -> None:
        self.end_block(f"br label %{label}")

    def leave(self, value: Value | None = None) -> None:
        self.end_block(f"ret {value or 'void'}")

    @contextmanager
    def when(self, condition: Value, *, fatal: bool = False) -> Iterator[None]:
        then, after = self.fresh("then"), self.fresh("after")
        self.end_block(f"br {condition}, label %{then}, label %{after}", then)
        yield
        self.end_block("unreachable" if fatal else f"br label %{after}", after)

    def cases(self, selector: Value, count: int) -> Iterator[int]:
        """Yields 0 to `count` - 1, each in the block for that value; any other goes past them."""
        labels, after = [self.fresh("case") for _ in range(count)], self.fresh("after")
        table = " ".join(f"i64 {number}, label %{label}" for number, label in enumerate(labels))
        ending = f"switch {selector}, label %{after} [{table}]"
        for number, label in enumerate(labels):
            self.end_block(ending, label)
            yield number
            ending = f"br label %{after}"
        self.end_block(ending, after)
