"""Timing and Markdown tables, shared by every benchmark."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

T = TypeVar("T")

CLISMO_EXP = sys.executable, "-m", "clismo_exp.cli.main"  # the start of a command
QUIETLY: dict[str, Any] = {"workers": 1, "report": False, "progress": False}  # for the Python API


def timed(work: Callable[[], T], clock: Callable[[], float] = time.process_time) -> tuple[float, T]:
    """The seconds that `work` takes, of this process's CPU time by default, and its result."""
    start = clock()
    result = work()
    return clock() - start, result


def fastest(
    work: Callable[[], object], repeats: int = 3, clock: Callable[[], float] = time.process_time
) -> float:
    """The least of several timings: noise only ever adds time."""
    return min(timed(work, clock)[0] for _ in range(repeats))


def command_seconds(
    command: Sequence[str | Path], folder: Path, env: Mapping[str, str] | None = None
) -> float:
    """The wall time of a command, which must succeed."""
    seconds, done = timed(
        lambda: subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True),
        time.perf_counter,
    )
    if done.returncode:
        raise RuntimeError(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
    return seconds


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float


def command_cost(command: Sequence[str | Path], folder: Path) -> Cost:
    """The CPU time includes that of the processes that the command has waited for."""
    before = os.times()
    seconds = command_seconds(command, folder)
    after = os.times()
    user = after.children_user - before.children_user
    return Cost(seconds, user + after.children_system - before.children_system)


def figure(value: float) -> str:
    """Three significant digits, or a whole number with thousands marked."""
    return f"{value:,.0f}" if abs(value) >= 99.95 else f"{value:#.3g}"


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print each row as it comes, so that a slow generator shows progress. None is left blank."""
    print(f"### {title}\n\n{_line(header)}\n{_line(['---'] * len(header))}", flush=True)
    for row in rows:
        print(_line(row), flush=True)
    print()


def _line(cells: Sequence[object]) -> str:
    return "| " + " | ".join(_cell(cell) for cell in cells) + " |"


def _cell(value: object) -> str:
    if isinstance(value, float):
        return figure(value)
    if isinstance(value, int):
        return f"{value:,}"
    return "" if value is None else str(value).replace("|", "\\|")
