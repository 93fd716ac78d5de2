"""Opening and saving models so that no edit is lost.

A revision names what a file holds. An edit knows the revision that it began from, and is saved only
over that one. Until then it is a draft on the disk. A text that gives way to another is kept.
"""

import json
import os
import shutil
import time
from contextlib import suppress
from difflib import unified_diff
from hashlib import sha256
from itertools import count
from pathlib import Path
from typing import Any

from clismo.syntax.diagnostics import ModelError
from clismo.syntax.source import Source, check_size, read_source
from clismo_exp.bundled import files_of, write_new
from clismo_exp.errors import InputError
from clismo_exp.store.atomic import make_folder, replacing
from clismo_exp.store.manifest import MANIFEST
from clismo_exp.studio.workspace import PRIVATE, Workspace
from clismo_exp.systems import NOT_IN_NAMES

MISSING = ""  # the revision of a file that does not exist
_KEPT_LISTED = 10


def names(workspace: Workspace) -> dict[str, list[str]]:
    """The models, with those that are only drafts so far, and the latest texts that were kept."""
    drafted = [draft["file"] for draft in _drafts(workspace, "*")]
    kept = sorted(_own_files(workspace, "kept", "*.csm"), reverse=True)[:_KEPT_LISTED]
    return {
        "models": list(dict.fromkeys([*workspace.models(), *drafted])),
        "kept": list(map(workspace.name_of, kept)),
    }


def create(workspace: Workspace, name: str, original: str) -> str:
    """A new model: empty, or a copy of the starter or a bundled study, with its data."""
    file = name.strip().removesuffix(".csm") + ".csm"
    if any(part.startswith(".") for part in file.split("/")) or NOT_IN_NAMES.search(file):
        raise InputError(f"{name!r} cannot be a model's name; try one like 'clinic'")
    path = workspace.model(file)
    files = files_of(original, path) if original else {path: b""}
    for each in files:
        workspace.path(each)
    write_new(files)
    return workspace.name_of(path)


def look(workspace: Workspace, file: str) -> dict[str, Any]:
    """What the file holds now, and the drafts that differ from that, the latest first."""
    path = workspace.model(file)
    text, revision = _read(path)
    drafts = [
        draft
        for draft in _drafts(workspace, _key(workspace.name_of(path)))
        if draft["text"] != text
    ]
    return {"text": text, "revision": revision, "drafts": drafts, "fixed": _is_read_only(path)}


def keep_draft(workspace: Workspace, file: str, tab: str, text: str, base: str) -> None:
    path = workspace.model(file)
    draft = _draft_path(workspace, path, tab)
    with suppress(ModelError):  # whatever has become of the file, the edit is kept
        if text == _read(path)[0]:
            draft.unlink(missing_ok=True)
            return
    workspace.private("drafts")
    fields = {"file": file, "tab": tab, "text": text, "base": base, "time": time.time()}
    with replacing(draft) as temporary:
        temporary.write_text(json.dumps(fields))


def drop_draft(workspace: Workspace, file: str, tab: str) -> None:
    path = workspace.model(file)
    for draft in _drafts(workspace, _key(workspace.name_of(path))):
        if draft["tab"] == tab:
            set_aside(workspace, file, draft["text"])
            _draft_path(workspace, path, tab).unlink(missing_ok=True)


def save(
    workspace: Workspace, file: str, tab: str, text: str, base: str, overrule: bool = False
) -> dict[str, Any]:
    """Unless the file has changed since `base`. With `overrule`, that change is set aside."""
    path = workspace.model(file)
    if _is_read_only(path):
        raise InputError(f"{file} is read-only")
    present, revision = _read(path)
    kept = None
    if revision not in (base, MISSING) and present != text:
        if not overrule:
            return {"saved": False}
        kept = set_aside(workspace, file, present)
    is_crlf = revision != MISSING and "\r\n" in read_source(path).text
    content = text.replace("\n", "\r\n") if is_crlf else text
    check_size(Source(file, ""), len(content.encode()))  # or it could not be opened again
    make_folder(path.parent)
    with replacing(path) as temporary:
        temporary.write_bytes(content.encode())
        if revision != MISSING:
            shutil.copymode(path, temporary)
    _draft_path(workspace, path, tab).unlink(missing_ok=True)
    return {"saved": True, "revision": _revision(text), "kept": kept}


def set_aside(workspace: Workspace, file: str, text: str) -> str:
    """Keep a text that is about to be replaced, and give the name under which it is kept."""
    folder, stem = workspace.private("kept"), workspace.model(file).stem
    stamp = time.strftime("%Y%m%d-%H%M%S")
    candidates = (folder / f"{stamp}-{number}-{stem[:50]}.csm" for number in count(1))
    path = next(each for each in candidates if not os.path.lexists(each))
    with replacing(path) as temporary:
        temporary.write_bytes(text.encode())
    return workspace.name_of(path)


def differences(workspace: Workspace, file: str, text: str) -> str:
    present = _read(workspace.model(file))[0]
    sides = present.split("\n"), text.split("\n")
    return "\n".join(unified_diff(*sides, "on the disk", "in the editor", n=1, lineterm=""))


def _read(path: Path) -> tuple[str, str]:
    if not path.exists():
        return "", MISSING
    text = "\n".join(line.rstrip("\r") for line in read_source(path).lines)
    return text, _revision(text)


def _revision(text: str) -> str:
    return sha256(text.encode()).hexdigest()


def _is_read_only(path: Path) -> bool:
    """A study whose copy of the model has changed can no longer be resumed or animated."""
    belongs_to_a_study = path.name == "study.csm" and path.with_name(MANIFEST).exists()
    return belongs_to_a_study or (path.exists() and not os.access(path, os.W_OK))


def _key(name: str) -> str:
    return sha256(os.fsencode(name)).hexdigest()[:16]


def _draft_path(workspace: Workspace, model: Path, tab: str) -> Path:
    return workspace.path(f"{PRIVATE}/drafts/{_key(workspace.name_of(model))}-{_key(tab)}.json")


def _drafts(workspace: Workspace, key: str) -> list[dict[str, Any]]:
    drafts = []
    for path in _own_files(workspace, "drafts", f"{key}-*.json"):
        with suppress(OSError, ValueError):  # one that is damaged, or another's, hides no other
            drafts.append(json.loads(path.read_bytes()))
    return sorted(drafts, key=lambda draft: -draft["time"])


def _own_files(workspace: Workspace, folder: str, pattern: str) -> list[Path]:
    found = workspace.path(f"{PRIVATE}/{folder}").glob(pattern)
    return [path for path in found if path.is_file() and not path.is_symlink()]
