"""The objects under an s3:// address. Credentials stay with the AWS SDK, which finds them."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from pyarrow import fs

from clismo_exp.errors import InputError, StudyFailed
from clismo_exp.places import place_name

_BUCKET = re.compile(r"[\w.-]+")
_PLAIN_PART = re.compile(r"(?!\.\.?$)[^\\:]+" if os.name == "nt" else r"(?!\.\.?$).+")
_SECRETS = "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"
_ANSWER_SECONDS = 10


class StoreError(StudyFailed):
    """The store cannot be reached, or refuses."""


class Stored(NamedTuple):
    size: int
    mtime_ns: int


def check_address(address: Path) -> None:
    if "@" in str(address) or "?" in str(address):  # not echoed, as it may hold a secret
        raise InputError(
            "an s3:// address cannot hold credentials or options: "
            "set AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and AWS_ENDPOINT_URL"
        )
    if len(address.parts) < 3 or not _BUCKET.fullmatch(address.parts[1]) or ".." in address.parts:
        raise InputError("an s3:// address names a bucket and a folder, as in s3://bucket/night")


def endpoint() -> str | None:
    return _setting("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL")


class Bucket:
    """Names are relative to the address. Every failure is a StoreError."""

    def __init__(self, address: Path) -> None:
        check_address(address)
        self.address = place_name(address)
        self._bucket, self._root = address.parts[1], "/".join(address.parts[1:])
        region = _setting("AWS_REGION", "AWS_DEFAULT_REGION")
        with self._asking():
            region = region or ("us-east-1" if endpoint() else fs.resolve_s3_region(self._bucket))
            self._files = fs.S3FileSystem(
                endpoint_override=endpoint(),
                region=region,
                connect_timeout=_ANSWER_SECONDS,
                request_timeout=_ANSWER_SECONDS,
                allow_delayed_open=True,  # a small file then takes one request
            )

    def listing(self) -> dict[str, Stored]:
        with self._asking():
            everything = fs.FileSelector(self._root, recursive=True, allow_not_found=True)
            found = self._files.get_file_info(everything)
            if not found and self._files.get_file_info(self._bucket).type == fs.FileType.NotFound:
                raise InputError(f"there is no bucket {self._bucket!r}")
        files = {each.path[len(self._root) + 1 :]: each for each in found if each.is_file}
        return {
            name: Stored(each.size, each.mtime_ns)
            for name, each in files.items()
            if all(map(_PLAIN_PART.fullmatch, name.split("/")))  # none leads out of the copy
        }

    def read(self, name: str) -> bytes | None:
        try:
            return self._whole(name)
        except FileNotFoundError:
            return None

    def write(self, name: str, content: bytes) -> None:
        with self._asking(), self._files.open_output_stream(self._key(name), None) as stream:
            stream.write(content)

    def download(self, name: str, path: Path) -> None:
        path.write_bytes(self._whole(name))

    def upload(self, path: Path, name: str) -> None:
        with self._asking():
            fs.copy_files(str(path.absolute()), self._key(name), fs.LocalFileSystem(), self._files)

    def remove(self, name: str) -> None:
        with self._asking():
            self._files.delete_file(self._key(name))

    def _whole(self, name: str) -> bytes:
        """Arrow asks for the size first, so it cuts short an object that is replaced just then."""
        with self._asking():
            while True:
                with self._files.open_input_file(self._key(name)) as file:
                    content: bytes = file.read_at(file.size(), 0)
                if len(content) == self._files.get_file_info(self._key(name)).size:
                    return content

    def _key(self, name: str) -> str:
        return f"{self._root}/{name}"

    @contextmanager
    def _asking(self) -> Iterator[None]:
        """A file that is not there stays a FileNotFoundError: folders change while we look."""
        try:
            yield
        except FileNotFoundError:
            raise
        except OSError as error:
            reason = str(error).rpartition("AWS Error ")[2]
            for secret in filter(None, map(os.getenv, _SECRETS)):
                reason = reason.replace(secret, "<secret>")
            if "ACCESS_DENIED" in reason:
                reason += " (check AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE)"
            raise StoreError(f"cannot use {self.address}: {reason}") from None


def _setting(*names: str) -> str | None:
    return next(filter(None, map(os.getenv, names)), None)
