"""Gets the compiled engine: from the cache, or by building it."""

import os
import sys
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple, Self

from clismo import cache
from clismo.native import toolchain

_PACKAGE = Path(__file__).parents[2]
_SOURCES = (
    *("engine/**/*.py", "ir/domains.py", "ir/faults.py", "semantics/statistics.py"),
    *("native/abi.py", "native/build/*.py", "native/build/*.ll"),
    "native/toolchain.py",
)
# Hashed on import, so that the name is that of the code which this process has loaded.
VERSION = cache.digest(
    toolchain.TARGET.encode(),
    *(path.read_bytes() for pattern in _SOURCES for path in sorted(_PACKAGE.glob(pattern))),
)
_lock = threading.Lock()
_loaded: list["Engine"] = []


class Engine(NamedTuple):
    bitcode: bytes
    runtime: bytes

    def to_bytes(self) -> bytes:
        return len(self.bitcode).to_bytes(8) + self.bitcode + self.runtime

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        end = 8 + int.from_bytes(data[:8])
        return cls(data[8:end], data[end:])


def get_engine(notify: Callable[[str], None]) -> Engine:
    with _lock:
        if not _loaded:
            name = f"engine-{VERSION}.code"
            _loaded.append(Engine.from_bytes(cache.read(name) or _build_once(name, notify)))
        return _loaded[0]


def _build_once(name: str, notify: Callable[[str], None]) -> bytes:
    import filelock

    notify("Compiling the simulation engine. This is done once, and takes under half a minute.")
    with ExitStack() as stack:
        # Without the lock, two processes only do the same work.
        with suppress(OSError):
            cache.folder().mkdir(mode=0o700, parents=True, exist_ok=True)
            stack.enter_context(filelock.FileLock(cache.folder() / "engine.lock", timeout=300))
        if built := cache.read(name):
            return built
        built = _build()
        if not cache.write(name, built):
            notify(
                f"Cannot write to {cache.folder()}, so the engine will be compiled again next "
                "time. Set CLISMO_CACHE_DIR to a folder of your own."
            )
        return built


def _build() -> bytes:
    import subprocess

    # The user's own numba settings must not reach the engine, and LLVM optimises it later.
    environment = {key: value for key, value in os.environ.items() if not key.startswith("NUMBA_")}
    environment |= {"NUMBA_OPT": "0", "NUMBA_CPU_NAME": "generic"}
    command = [sys.executable, "-P", "-m", "clismo.native.build.build_engine"]
    done = subprocess.run(command, env=environment, capture_output=True, cwd=_PACKAGE)
    if done.returncode:
        raise RuntimeError(f"the engine did not compile:\n{done.stderr.decode(errors='replace')}")
    return done.stdout
