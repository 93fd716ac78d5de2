"""Progress and messages on standard error: a bar on a terminal, otherwise a line now and then."""

import sys
from time import monotonic
from typing import TYPE_CHECKING, NamedTuple

from clismo.syntax.printing import printable
from clismo_exp.wording import duration, number

if TYPE_CHECKING:
    from rich.live import Live

_BAR_WIDTH = 12
_FIRST_LINE_SECONDS = 2.0
_MOST_LINE_SECONDS = 60.0


class Progress(NamedTuple):
    done: int
    planned: int
    rate: float  # replications a second
    leader: str = ""
    seconds_allowed: float | None = None  # what is left of a time budget
    doing: str = "replications"

    def __str__(self) -> str:
        parts = [f"{self.done:,} of {self.planned:,} {self.doing}"]
        if self.rate:
            left = max(self.planned - self.done, 0) / self.rate
            if self.seconds_allowed is not None:
                left = min(left, max(self.seconds_allowed, 0))
            parts += [f"{number(float(f'{self.rate:.3g}'))}/s", f"{duration(left)} left"]
        if self.leader:
            parts.append(f"best so far {self.leader}")
        return ", ".join(parts)


class Watcher:
    """With `progress` off it still passes on messages, which are rare and matter."""

    def __init__(self, progress: bool = True) -> None:
        self._progress = progress
        self._live: Live | None = None
        self._pause = _FIRST_LINE_SECONDS
        self._next_line: float | None = None

    def notify(self, message: str) -> None:
        print(printable(message), file=sys.stderr, flush=True)

    def update(self, progress: Progress) -> None:
        if not self._progress:
            return
        if sys.stderr.isatty():
            self._draw(progress)
        elif self._next_line is None:
            self._next_line = monotonic() + self._pause
        elif monotonic() >= self._next_line:
            self.notify(str(progress))
            self._pause = min(1.5 * self._pause, _MOST_LINE_SECONDS)
            self._next_line = monotonic() + self._pause

    def clear(self) -> None:
        if self._live:
            self._live.stop()
            self._live = None

    def _draw(self, progress: Progress) -> None:
        from rich.console import Console
        from rich.live import Live
        from rich.progress_bar import ProgressBar
        from rich.table import Table
        from rich.text import Text

        if self._live is None:
            console = Console(stderr=True)
            self._live = Live(
                console=console, auto_refresh=False, transient=True, redirect_stdout=False
            )
            self._live.start()
        line = Table.grid(padding=(0, 1))
        line.add_column(min_width=_BAR_WIDTH)
        line.add_column(no_wrap=True, max_width=max(self._live.console.width - _BAR_WIDTH - 1, 1))
        line.add_row(ProgressBar(progress.planned, progress.done, _BAR_WIDTH), Text(str(progress)))
        self._live.update(line, refresh=True)
