"""Driving a study in a bucket: the work is done in the local copy, and sent on as it comes."""

import _thread
import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from threading import Event, Lock, Thread
from time import monotonic, sleep

from clismo_exp.errors import InputError, command
from clismo_exp.store.atomic import remove
from clismo_exp.store.lock import REMOTE_DRIVER, driving
from clismo_exp.store.manifest import LOCK, MANIFEST
from clismo_exp.store.s3.bucket import StoreError
from clismo_exp.store.s3.claim import RENEWAL_SECONDS, Claim
from clismo_exp.store.s3.copy import Copy

OUTAGE_SECONDS = 300  # that a finished study, or a handover, waits for the store
_SENDING_SECONDS = 2


@contextmanager
def mirrored(address: Path, is_new: bool, notify: Callable[[str], object]) -> Iterator["Mirror"]:
    """Be the address's one driver."""
    copy = Copy(address)
    with ExitStack() as stack:
        with copy.updating:  # a reader may be changing the copy, until it sees the lock
            stack.enter_context(driving(copy.folder, notify))
        mirror = Mirror(copy, notify)
        mirror.begin(is_new)
        try:
            yield mirror
        except BaseException as cause:
            try:
                mirror.end(patience=0)
            except StoreError as error:  # it must not hide why the study stopped
                if not isinstance(cause, StoreError):
                    notify(str(error))
            raise
        mirror.end(OUTAGE_SECONDS)


class Mirror:
    """The claim is renewed by a thread of its own, so that a long upload does not lose it."""

    def __init__(self, copy: Copy, notify: Callable[[str], object]) -> None:
        self.folder = copy.folder
        self._copy, self._notify = copy, notify
        self._was_ahead = copy.is_ahead()
        self._claim = Claim(copy.bucket, copy.token_file.read_bytes() if self._was_ahead else None)
        self._has_ended, self._has_sent, self._is_lost = Event(), Event(), Event()
        self._sender = Thread(target=self._keep_sending, daemon=True)
        self._renewer = Thread(target=self._keep_claim, daemon=True)
        self._sending = Lock()
        self._is_out = False

    def begin(self, is_new: bool) -> None:
        copy = self._copy
        self._claim.take(self._notify)
        self._renewer.start()
        try:
            if is_new:
                self._start_afresh()
            else:
                copy.pull()
        except BaseException:
            self._stop_renewing()
            if not self._was_ahead:
                with suppress(StoreError):
                    self._claim.release()
            raise
        (copy.folder / REMOTE_DRIVER).unlink(missing_ok=True)
        copy.token_file.write_bytes(self._claim.token)
        self._sender.start()

    def settle(self) -> None:
        self._send_within(OUTAGE_SECONDS)

    def end(self, patience: float) -> None:
        self._has_ended.set()
        try:
            self._sender.join()
            self._send_within(patience)
        finally:
            self._stop_renewing()
        self._copy.token_file.unlink()
        with suppress(StoreError):  # a claim that is left only costs the next driver a wait
            self._claim.release()

    def _send_within(self, patience: float) -> None:
        deadline = monotonic() + patience
        while (error := self._send()) and monotonic() < deadline:
            sleep(_SENDING_SECONDS)
        if self._is_lost.is_set():
            raise self._claim.refusal()
        if error:
            raise StoreError(
                f"{error}\nThe results are safe on this machine. "
                f"To send them, run here: {command('resume', self.folder)}"
            )

    def _start_afresh(self) -> None:
        copy = self._copy
        if copy.bucket.listing().keys() - {REMOTE_DRIVER}:
            raise InputError(f"--out {copy.bucket.address} is not empty; name another folder")
        for path in copy.folder.iterdir():  # of a study that has been removed from the store
            if path.is_dir():
                shutil.rmtree(path)
            elif not path.name.startswith(LOCK):
                remove(path)

    def _send(self) -> StoreError | None:
        try:
            with self._sending:
                if self._still_holds():
                    self._copy.push()
        except StoreError as error:
            if not self._is_out:
                self._notify(f"warning: {error}\nResults are kept here until the store answers.")
            self._is_out = True
            return error
        if self._is_out:
            self._notify(f"{self._copy.bucket.address} answers again.")
        self._is_out = False
        return None

    def _keep_sending(self) -> None:
        has_begun = False
        while not self._has_ended.wait(_SENDING_SECONDS if has_begun else 0.1):
            if has_begun := (self._copy.folder / MANIFEST).exists():
                self._send()

    def _keep_claim(self) -> None:
        while not self._has_sent.wait(RENEWAL_SECONDS):
            with suppress(StoreError):
                if not self._still_holds():
                    if not self._has_ended.is_set():
                        _thread.interrupt_main()
                    return
                self._claim.renew()

    def _still_holds(self) -> bool:
        """Another driver may have taken over while we could not reach the store."""
        if not self._claim.is_held():
            self._is_lost.set()
        return not self._is_lost.is_set()

    def _stop_renewing(self) -> None:
        self._has_sent.set()
        self._renewer.join()
