"""Compiles some bundled studies for another processor, here.

`arm FILE` keeps their code for `replications.py`. Under an emulator, numba would take far longer.
`apple` checks that the code asks of macOS only what its C library has.
"""

import pickle
import subprocess
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

import llvmlite.binding as llvm
from replications import models

from clismo.native import toolchain
from clismo.native.build import build_engine, engine_cache

STUDIES = ("bank", "call_centre", "emergency_department", "factory", "failing")
IN_APPLES_LIBRARY = {
    *("_setjmp", "_longjmp", "malloc", "free", "bzero", "memcpy", "memmove", "memset"),
    *("memset_pattern16", "madvise", "fmod", "ldexp", "__chkstk_darwin"),
}


def compiled_for(triple):
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    toolchain.llvm = SimpleNamespace(**vars(llvm) | {"get_process_triple": lambda: triple})
    toolchain.CPU = ""
    engine_cache.VERSION += triple
    engine_cache._loaded[False] = build_engine.build(checked=False)
    return {name: model.compile() for name, model in models(STUDIES)}


def symbols(code, which):
    with tempfile.NamedTemporaryFile() as file:
        Path(file.name).write_bytes(code)
        listed = subprocess.check_output(["llvm-nm", "-j", which, file.name], text=True)
    return {name.removeprefix("_") for name in listed.split()}


def check_apple():
    wanted = set()
    for compiled in compiled_for("arm64-apple-darwin23.0.0").values():
        assert all(code.startswith(b"\xcf\xfa\xed\xfe\x0c\0\0\x01") for code in compiled.objects)
        own = set().union(*(symbols(code, "--defined-only") for code in compiled.objects))
        assert "clismo_advance" in own
        wanted.update(*(symbols(code, "--undefined-only") - own for code in compiled.objects))
    print(f"The Mach-O objects for arm64 ask for {', '.join(sorted(wanted))}.")
    if unknown := wanted - IN_APPLES_LIBRARY:
        sys.exit(f"Not known to be in macOS: {', '.join(sorted(unknown))}")


if __name__ == "__main__":
    if sys.argv[1] == "apple":
        check_apple()
    else:
        Path(sys.argv[2]).write_bytes(pickle.dumps(compiled_for("aarch64-unknown-linux-gnu")))
