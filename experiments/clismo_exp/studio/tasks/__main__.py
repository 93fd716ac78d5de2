"""A worker process: a task on each line of its input, and lines of notes and answers as output."""

import gc
import io
import json
import os
import signal
import sys
import time
import traceback
from _thread import interrupt_main
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from queue import SimpleQueue
from threading import Lock, Thread
from types import ModuleType

from clismo.confinement import confine
from clismo_exp.studio.answers import ANSWER, BEGUN, NOTE, STOP, answer_of, refusal
from clismo_exp.studio.workspace import Workspace
from clismo_exp.systems import private_input

_SECONDS_TO_LEAVE = 20


class _Channel(io.TextIOBase):
    """The way to the server. What is printed to it becomes a note."""

    def __init__(self) -> None:
        self._file, self._lock = os.fdopen(os.dup(1), "wb"), Lock()
        os.dup2(2, 1)  # so that no library's output can pass for an answer

    def send(self, kind: bytes, content: bytes = b"") -> None:
        with self._lock:
            self._file.write(kind + content + b"\n")
            self._file.flush()

    def write(self, text: str) -> int:
        self.send(NOTE, json.dumps(text).encode())
        return len(text)


@cache
def _loaded(module: str) -> ModuleType:
    """What imports make is there for good, and sweeping it would delay an answer now and then."""
    loaded = import_module(f"{__package__}.{module}")
    gc.freeze()
    return loaded


class _Worker:
    def __init__(self) -> None:
        self._workspace = Workspace(Path.cwd())
        self._input, self._channel = private_input(), _Channel()
        self._requests: SimpleQueue[bytes] = SimpleQueue()
        self._can_be_interrupted = self._server_has_left = False

    def serve(self) -> None:
        confine(self._workspace.root)
        sys.stdout = sys.stderr = self._channel
        signal.signal(signal.SIGINT, self._interrupt)
        Thread(target=self._listen, daemon=True).start()
        for request in iter(self._requests.get, b""):
            self._channel.send(ANSWER, self._answer(request))
            if self._requests.empty():
                gc.collect()  # now, and not in the middle of the next task

    def _answer(self, request: bytes) -> bytes:
        task, arguments = json.loads(request)
        module, _, name = task.partition(".")
        try:
            function = getattr(_loaded(module), name)
            try:
                self._can_be_interrupted = True
                if self._server_has_left:
                    raise KeyboardInterrupt
                self._channel.send(BEGUN)
                return answer_of(partial(function, self._workspace, **arguments))
            finally:
                self._can_be_interrupted = False
        except (KeyboardInterrupt, BrokenPipeError):
            return refusal("Stopped.")
        except Exception as error:
            traceback.print_exc(file=sys.__stderr__)
            return refusal(f"error: a fault in clismo-exp; its terminal has the details: {error!r}")

    def _interrupt(self, *_: object) -> None:
        """Only once, so that a study is not disturbed while it stores what it has."""
        if self._can_be_interrupted:
            self._can_be_interrupted = False
            raise KeyboardInterrupt

    def _listen(self) -> None:
        """The input ends when the server does, even if that was killed."""
        for request in self._input:
            if request == STOP:
                interrupt_main()
            else:
                self._requests.put(request)
        self._server_has_left = True
        self._requests.put(b"")
        interrupt_main()
        time.sleep(_SECONDS_TO_LEAVE)
        os._exit(1)


if __name__ == "__main__":
    gc.set_threshold(500_000)
    try:
        _Worker().serve()
    finally:
        os._exit(0)  # the listener may be in the middle of a read, which a normal exit trips over
