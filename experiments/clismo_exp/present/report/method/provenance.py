"""What is needed to run the study again: its source, seed, options and versions."""

import platform
from collections.abc import Iterator
from dataclasses import asdict

import numpy as np
import pyarrow as pa

from clismo_exp.options import Options
from clismo_exp.present.answer.blocks import Line, Listing
from clismo_exp.present.report.parts import Code, Fold, Part
from clismo_exp.present.report.subject import Subject
from clismo_exp.version import __version__
from clismo_exp.wording import counted, shortened

_LONGEST_SOURCE = 300_000
_LONGEST_OPTION = 500
_SHORT_SOURCE = 60


def provenance(subject: Subject) -> Iterator[Part]:
    manifest, defaults = subject.manifest, asdict(Options())
    libraries = {"NumPy": np, "pyarrow": pa}
    versions = [f"clismo-exp {__version__}", f"Python {platform.python_version()}"]
    versions += [f"{name} {module.__version__}" for name, module in libraries.items()]
    rows = [
        ("seed", str(manifest.seed)),
        *(
            (f"--{name.replace('_', '-')}", shortened(_option(value), _LONGEST_OPTION))
            for name, value in asdict(manifest.options).items()
            if value != defaults[name] and name != "seed"
        ),
        ("started", manifest.started),
        ("run on", f"{counted(manifest.workers, 'worker')} ({manifest.executor or 'none yet'})"),
        ("run by", f"clismo-exp {manifest.version}, engine {manifest.engine[:12]}"),
        ("reported by", ", ".join(versions)),
        *((name, f"SHA-256 {digest[:16]}…") for name, digest in manifest.inputs.items()),
    ]
    yield Listing((), rows, labels=2)
    path = subject.results.folder / manifest.source
    if not path.is_file():
        return  # the section on the flow has said so
    text = path.read_text(encoding="utf-8", errors="replace")
    lines = text[:_LONGEST_SOURCE].splitlines()
    parts: list[Part] = [Code(lines)]
    if len(text) > _LONGEST_SOURCE:
        parts.append(Line(f"The rest is in {manifest.source}.", "aside"))
    yield Fold(manifest.study, parts, counted(len(lines), "line"), len(lines) <= _SHORT_SOURCE)


def _option(value: object) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{key}={_option(each)}" for key, each in value.items())
    return ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
