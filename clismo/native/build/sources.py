"""The files that the engine's build reads, found without importing any of them."""

import re
from pathlib import Path

PACKAGE = Path(__file__).parents[2]
# Parsing them all would be too slow for every start. A test compares this with what is imported.
_IMPORT = re.compile(rb"\nfrom clismo\.?([\w.]*) import (\([^)]*|.*)")
_COMPILER = (
    *("native/build/build_engine.py", "native/build/function_cache.py"),
    *("native/build/numba_function.py", "native/build/numba_types.py"),
    *("native/abi.py", "native/toolchain.py"),
    *("engine/linkage.py", "engine/memory.py", "engine/runtime/checks.py"),
)


def of_compiler() -> dict[Path, bytes]:
    """What turns one function of the engine into code."""
    return {PACKAGE / name: (PACKAGE / name).read_bytes() for name in _COMPILER}


def of_engine() -> dict[Path, bytes]:
    """The engine, its build, and all that they import."""
    roots = (*PACKAGE.glob("engine/**/*.py"), *PACKAGE.glob("native/build/*.*"))
    found = {path: path.read_bytes() for path in sorted(roots) if path.suffix in (".py", ".ll")}
    pending, seen = list(found.values()), set()
    while pending:
        for module, names in _IMPORT.findall(pending.pop()):
            if module.startswith(b"engine") or (module, names) in seen:
                continue
            seen.add((module, names))
            for path in _files_of(module.decode(), names.decode()):
                if path not in found:
                    found[path] = path.read_bytes()
                    pending.append(found[path])
    return found


def _files_of(module: str, names: str) -> list[Path]:
    """What `from clismo.<module> import <names>` runs."""
    parts = module.split(".")
    place = PACKAGE.joinpath(*parts)
    files = [PACKAGE.joinpath(*parts[:depth], "__init__.py") for depth in range(len(parts))]
    if not place.is_dir():
        return [*files, place.with_suffix(".py")]
    submodules = (place / f"{name}.py" for name in re.findall(r"\w+", names))
    return [*files, place / "__init__.py", *filter(Path.exists, submodules)]
