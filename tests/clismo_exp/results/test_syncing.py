"""A power cut keeps only what was synced, so these follow the calls that reach the system."""

import os
from pathlib import Path

import clismo_exp


def test_content_is_synced_before_its_name_and_the_name_after(shop, monkeypatch):
    synced, names = set(), set()
    replace = os.replace

    def note_sync(descriptor):
        synced.add(inode := os.fstat(descriptor).st_ino)
        for folder in Path(), *Path().rglob("*"):
            if folder.is_dir() and folder.stat().st_ino == inode:
                names.update((path, path.stat().st_ino) for path in folder.iterdir())

    def checked_replace(source, target):
        if Path(target).is_relative_to("studies"):
            synced.remove(os.stat(source).st_ino)
        replace(source, target)

    monkeypatch.setattr(os, "fsync", note_sync)
    monkeypatch.setattr(os, "replace", checked_replace)
    clismo_exp.sweep(shop, {"Desk.servers": "3,4"}, out="studies/a", log_clients=True)
    written = {(path, path.stat().st_ino) for path in [Path("studies"), *Path().glob("*/**/[!.]*")]}
    assert len(written) > 10
    assert written <= names
