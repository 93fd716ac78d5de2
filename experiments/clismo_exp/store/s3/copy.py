"""The local copy of a result folder in a bucket, and bringing either up to date with the other."""

import json
import os
import time
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from clismo import cache
from clismo_exp.errors import InputError
from clismo_exp.places import ADDRESS, COPY
from clismo_exp.store.atomic import UNFINISHED, remove, replacing
from clismo_exp.store.lock import REMOTE_DRIVER, has_local_driver
from clismo_exp.store.manifest import LOCK, MANIFEST, Manifest
from clismo_exp.store.s3.bucket import Bucket, Stored, endpoint

# A store tells times in seconds, so a young object may change and keep its time and size.
_SETTLED_NS = 60 * 10**9


class Copy:
    """It is kept in the cache, so that a second look downloads only what has changed."""

    def __init__(self, address: Path) -> None:
        self.bucket = Bucket(address)
        home = cache.folder() / "s3" / cache.digest(f"{endpoint()} {self.bucket.address}".encode())
        self.folder = home / COPY
        self.token_file = home / "token"  # of the claim under which the copy got ahead of the store
        self.updating = FileLock(home / "updating.lock")
        self._sent: dict[str, object] = {}  # each file that the store has, as it was here
        cache.folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        self.folder.mkdir(parents=True, exist_ok=True)
        with replacing(home / ADDRESS) as temporary:
            temporary.write_text(self.bucket.address, "utf-8")

    def fetched(self) -> Path:
        """The folder to read."""
        with self.updating:
            if not has_local_driver(self.folder):
                self.pull()
                while self._was_handed_over():
                    self.pull()
        return self.folder

    def is_ahead(self) -> bool:
        """Whether the last driver was here, and could not send all that it had done."""
        if not (self.token_file.is_file() and (self.folder / MANIFEST).is_file()):
            return False
        claim = self.bucket.read(REMOTE_DRIVER) or b""
        return claim.split()[:1] == [self.token_file.read_bytes()]

    def pull(self) -> None:
        # The manifest is read first, so that the tables are at least as far on as it says.
        is_ahead, manifest = self.is_ahead(), self.bucket.read(MANIFEST)
        stored, here = self.bucket.listing(), self._files()
        if is_ahead:
            self._sent = dict.fromkeys(stored.keys() - {REMOTE_DRIVER})
            (self.folder / REMOTE_DRIVER).unlink(missing_ok=True)
            for name in self._sent.keys() - here.keys():
                self._download(name, stored[name])
            return
        if manifest is None:
            raise InputError(f"{self.bucket.address} is not a result folder: it has no {MANIFEST}")
        for name in stored.keys() - {MANIFEST, REMOTE_DRIVER}:
            if here.get(name, ())[:2] != stored[name]:
                self._download(name, stored[name])
        for name in here.keys() - stored.keys():
            remove(self.folder / name)
        with replacing(self.folder / MANIFEST) as temporary:
            temporary.write_bytes(manifest)
        self._note_driver(stored.get(REMOTE_DRIVER))
        self._sent = dict(self._files())

    def push(self) -> None:
        """Stopped at any point, this leaves a folder that can be resumed.

        An unfinished manifest goes after the inputs but before the tables, since it says how to
        replay them. A finished one goes last, since it says that the rest is there.
        """
        manifest = self.folder / MANIFEST
        if not manifest.is_file():
            return
        while True:
            text, here = manifest.read_bytes(), self._files()
            state = Manifest.read(self.folder)
            if manifest.read_bytes() == text:
                break
        if state.status != "done":
            self._upload({name: here[name] for name in state.inputs if name in here})
            self._send_manifest(text)
        self._upload(here)
        for name in self._sent.keys() - here.keys() - {MANIFEST}:
            with suppress(FileNotFoundError):
                self.bucket.remove(name)
            del self._sent[name]
        self._send_manifest(text)

    def _was_handed_over(self) -> bool:
        """Since the manifest was pulled, so that the tables may be another search's."""
        here = Manifest.read(self.folder)
        if here.kind != "search" or self.is_ahead():
            return False
        stored = json.loads(self.bucket.read(MANIFEST) or b"{}")
        return len(stored.get("handovers", ())) > len(here.handovers)

    def _upload(self, files: dict[str, tuple[int, ...]]) -> None:
        for name in sorted(files.keys() - {MANIFEST}):
            if self._sent.get(name) != files[name]:
                self._sent[name] = None  # an upload that fails may still have arrived
                with suppress(FileNotFoundError):
                    self.bucket.upload(self.folder / name, name)
                    self._sent[name] = files[name]

    def _send_manifest(self, text: bytes) -> None:
        if self._sent.get(MANIFEST) != text:
            self.bucket.write(MANIFEST, text)
            self._sent[MANIFEST] = text

    def _download(self, name: str, stored: Stored) -> None:
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileNotFoundError), replacing(self.folder / name) as temporary:
            self.bucket.download(name, temporary)
            if time.time_ns() - stored.mtime_ns > _SETTLED_NS:
                os.utime(temporary, ns=(stored.mtime_ns, stored.mtime_ns))

    def _note_driver(self, claim: Stored | None) -> None:
        note = self.folder / REMOTE_DRIVER
        note.unlink(missing_ok=True)
        if claim:
            note.touch()
            os.utime(note, ns=(claim.mtime_ns, claim.mtime_ns))

    def _files(self) -> dict[str, tuple[int, ...]]:
        """Without the locks and what is half written."""
        found: dict[str, tuple[int, ...]] = {}
        for parent, _, names in os.walk(self.folder):
            for path in (Path(parent, name) for name in names):
                name = path.relative_to(self.folder).as_posix()
                if not name.startswith(LOCK) and not path.match(f".*{UNFINISHED}"):
                    with suppress(FileNotFoundError):
                        status = path.stat()
                        found[name] = status.st_size, status.st_mtime_ns, status.st_ino
        return found
