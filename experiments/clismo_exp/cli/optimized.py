"""`opt_FILE`, which `clismo FILE` writes. Its last line tells it from a file of the user's."""

from pathlib import Path
from zlib import crc32

from clismo_exp.errors import InputError
from clismo_exp.store.atomic import replacing


def require_replaceable(path: Path) -> None:
    if not (path.exists() or path.is_symlink()):
        return
    lines = path.read_text(encoding="utf-8", errors="replace").splitlines()
    if not lines or lines[-1] != _last_line(lines[:-1]):
        raise InputError(
            f"the best design would go to {path}, but that file was edited, or was not written by "
            "this command. Rename or delete it first"
        )


def write_optimized(path: Path, text: str) -> None:
    require_replaceable(path)
    newline = "\r\n" if "\r\n" in text else "\n"
    if not text.endswith("\n"):
        text += newline
    text += _last_line(text.splitlines()) + newline
    with replacing(path) as temporary:
        temporary.write_bytes(text.encode())


def _last_line(lines: list[str]) -> str:
    checksum = crc32("\n".join(lines).encode())
    return f"# Written by clismo, which replaces this file unless it is edited ({checksum:08x})."
