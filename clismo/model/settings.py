"""What the engine needs to know of a design, validated and in one form."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class StepSettings:
    """The fields up to `shift_end` describe the servers, so they are always the owner's."""

    owner: str  # the step that owns the servers, which is this one unless it shares them
    count: int | None  # the largest of a rota; None for unlimited
    names: tuple[str, ...]  # empty unless the servers are named
    rota: tuple[int, ...]  # empty unless there is a rota
    shift_lengths: tuple[float, ...]  # as long as the rota; each above 0, and inf for never
    choose: str
    shift_end: str
    keep: bool
    releases: tuple[str, ...]  # each in `steps`, and once
    preempt: str
    queue_limit: int | None
    when_full: str
    wait_target: float


@dataclass(frozen=True, slots=True)
class RunSettings:
    steps: tuple[str, ...]
    time_limit: float  # inf for none
    client_limit: int | None
    warmup: float
    drain: bool
