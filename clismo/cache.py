"""Compiled code and parse tables on disk. What is missing or damaged is simply made again."""

import hashlib
import os
import threading
from contextlib import suppress
from pathlib import Path

MOST_ENTRIES = 500
_DIGEST_SIZE = 32


def folder() -> Path:
    if given := os.environ.get("CLISMO_CACHE_DIR"):
        return Path(given)
    return Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")) / "clismo"


def digest(*parts: bytes) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:32]


def read(name: str) -> bytes | None:
    try:
        stored = (folder() / name).read_bytes()
    except OSError:
        return None
    content = stored[_DIGEST_SIZE:]
    if stored[:_DIGEST_SIZE] != digest(name.encode(), content).encode():
        return None
    with suppress(OSError):
        os.utime(folder() / name)
    return content


def write(name: str, content: bytes) -> bool:
    """Whether it could be stored. The entries that were used longest ago make room."""
    partial = folder() / f"{name}.{os.getpid()}-{threading.get_ident()}.code"
    try:
        folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        partial.write_bytes(digest(name.encode(), content).encode() + content)
        partial.replace(folder() / name)
    except OSError:
        with suppress(OSError):
            partial.unlink()
        return False
    with suppress(OSError):
        entries = [*folder().glob("engine-*.code"), *folder().glob("model-*.code")]
        if len(entries) > MOST_ENTRIES:
            for entry in sorted(entries, key=os.path.getmtime)[: MOST_ENTRIES // 2]:
                entry.unlink()
    return True
