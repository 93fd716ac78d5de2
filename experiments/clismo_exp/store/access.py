"""Getting at a result folder, wherever it is. Only an s3:// address imports what that needs."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from clismo_exp.places import address_of, is_address


class Driven(NamedTuple):
    folder: Path  # to work in
    settle: Callable[[], object]  # waits until a bucket holds all that the folder does


def readable(place: Path) -> Path:
    """The folder itself, or a fresh local copy."""
    if not is_address(place):
        return place
    from clismo_exp.store.s3.copy import Copy

    return Copy(place).fetched()


def names_in(place: Path) -> list[str]:
    if not is_address(place):
        return [path.name for path in place.iterdir()] if place.is_dir() else []
    from clismo_exp.store.s3.bucket import Bucket

    return list(Bucket(place).listing())


@contextmanager
def driven(place: Path, notify: Callable[[str], object], is_new: bool = False) -> Iterator[Driven]:
    """Be its one driver."""
    if is_address(address := address_of(place) or place):
        from clismo_exp.store.s3.mirror import mirrored

        with mirrored(address, is_new, notify) as mirror:
            yield Driven(mirror.folder, mirror.settle)
    else:
        from clismo_exp.store.lock import driving

        with driving(place, notify):
            yield Driven(place, lambda: None)


def pass_on(path: Path) -> None:
    """Send a file that was added to a local copy to its address."""
    if address := address_of(path.parent):
        from clismo_exp.store.s3.bucket import Bucket, StoreError

        try:
            Bucket(address).upload(path, path.name)
        except StoreError as error:
            raise StoreError(f"{error}\n{path.name} is only on this machine: {path}") from None
