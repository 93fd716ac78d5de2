"""Gets the compiled engine: from the cache, or by building it."""

import os
import sys
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple, Self

from clismo import cache
from clismo.native import toolchain
from clismo.native.build import sources


def _numba_version() -> bytes:
    """The file that states it, since numba and `importlib.metadata` are both slow to import."""
    spec = find_spec("numba")
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError("No module named 'numba'", name="numba")
    return Path(spec.origin).with_name("_version.py").read_bytes()


# Hashed on import, so that the name is that of the code which this process has loaded.
COMPILER_VERSION = cache.digest(
    toolchain.TARGET.encode(), _numba_version(), *sources.of_compiler().values()
)
VERSION = cache.digest(COMPILER_VERSION.encode(), *sources.of_engine().values())
_lock = threading.Lock()
_loaded: dict[bool, "CompiledEngine"] = {}


class CompiledEngine(NamedTuple):
    bitcode: bytes
    runtime: bytes

    def to_bytes(self) -> bytes:
        return len(self.bitcode).to_bytes(8) + self.bitcode + self.runtime

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        end = 8 + int.from_bytes(data[:8])
        return cls(data[8:end], data[end:])


def checked_by_default() -> bool:
    return os.environ.get("CLISMO_CHECKED", "") not in ("", "0")


def get_engine(notify: Callable[[str], None], checked: bool) -> CompiledEngine:
    with _lock:
        if checked not in _loaded:
            name = f"engine-checked-{VERSION}.code" if checked else f"engine-{VERSION}.code"
            built = cache.read(name) or _build_once(name, notify, checked)
            _loaded[checked] = CompiledEngine.from_bytes(built)
        return _loaded[checked]


def _build_once(name: str, notify: Callable[[str], None], checked: bool) -> bytes:
    import filelock

    notify("Compiling the simulation engine. This is done once, and takes about 20 seconds.")
    with ExitStack() as stack:
        # Without the lock, two processes only do the same work.
        with suppress(OSError):
            if lock := cache.place("engine.lock"):
                stack.enter_context(filelock.FileLock(lock, timeout=300, fallback_to_soft=False))
        if built := cache.read(name):
            return built
        built = _build(checked)
        if not cache.write(name, built):
            notify(
                f"Cannot write to {cache.folder()}, so the engine will be compiled again next "
                "time. Set CLISMO_CACHE_DIR to a folder of your own."
            )
        return built


def _build(checked: bool) -> bytes:
    import subprocess

    # The user's own numba settings must not reach the engine, and LLVM optimises it later.
    environment = {key: value for key, value in os.environ.items() if not key.startswith("NUMBA_")}
    environment |= {"NUMBA_OPT": "0", "NUMBA_CPU_NAME": "generic"}
    command = [sys.executable, "-P", "-m", "clismo.native.build.build_engine"]
    if checked:
        command.append("checked")
    done = subprocess.run(command, env=environment, capture_output=True, cwd=sources.PACKAGE)
    if done.returncode:
        raise RuntimeError(f"the engine did not compile:\n{done.stderr.decode(errors='replace')}")
    return done.stdout
