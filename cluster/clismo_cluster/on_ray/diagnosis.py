"""Why a bridge or its Ray has failed, as far as their logs and this process's limits tell."""

import re
from contextlib import suppress
from pathlib import Path

BRIDGE_LOG = "bridge.log"
_RAY_LOGS = "gcs_server.*", "raylet.*", "*agent*"
_FATAL = re.compile(
    r"Check failed.*|what\(\): [^/\n]*|mmap failed.*|\bMemoryError\b.*|\bImportError: .*"
    r"|.*(?:can't start new thread|[Cc]annot allocate memory|No space left on device).*"
)
_SLOW_AGENT = re.compile(r"Timed out waiting for file .*_port_")  # no setting changes that wait
_MOST_CHARACTERS = 300


def fatal_line(folder: Path) -> str | None:
    """What one of a private Ray's processes said as it died."""
    logs = [path for name in _RAY_LOGS for path in folder.glob(f"r/session_2*/logs/{name}")]
    cause = None
    for path in [*logs, folder / BRIDGE_LOG]:
        if found := _FATAL.search(_text(path)):
            if not _SLOW_AGENT.search(found[0]):
                return f"{path.stem}: {found[0].strip()[:_MOST_CHARACTERS]}"
            cause = (  # unless the agent's own log has a better one
                "its agent was not ready within Ray's 15 s, as happens on a slow or busy machine. "
                "Try again, or use `clismo-exp run`, which needs no Ray"
            )
    return cause


def last_line(folder: Path) -> str | None:
    lines = _text(folder / BRIDGE_LOG).strip().splitlines()
    return lines[-1][:_MOST_CHARACTERS] if lines else None


def advice_on_limits() -> str:
    """Ray's processes reserve far more address space than they use."""
    with suppress(ImportError):  # Windows has no such limit
        import resource

        if (limit := resource.getrlimit(resource.RLIMIT_AS)[0]) != resource.RLIM_INFINITY:
            return (
                f"\nEach process here may address only {limit / 1e9:.1f} GB (ulimit -v). "
                "Raise that limit, or use `clismo-exp run`, which needs no Ray"
            )
    return ""


def _text(path: Path) -> str:
    try:
        return path.read_text("utf-8", errors="replace")
    except OSError:
        return ""
