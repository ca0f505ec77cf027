"""The inside of a worker process: takes calls on stdin and answers on stdout."""

import errno
import os
import pickle
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from functools import partial
from queue import SimpleQueue
from typing import IO, Any

import cloudpickle

from corpusal.errors import CorpusalError, EngineError
from corpusal.runtime.hardware import Allowance
from corpusal.runtime.progress import Task, Watcher, watching

_REPORT_SECONDS = 0.2

_allowance = Allowance()


def allowance() -> Allowance:
    """The threads and GPUs of the call in progress. Outside a worker: one thread."""
    return _allowance


def send(pipe: IO[bytes], message: object) -> None:
    pickle.dump(message, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()


def serve() -> None:
    global _allowance
    calls, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # Whatever a library prints or reads must not touch the two pipes.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    inbox: SimpleQueue[tuple[bytes, Allowance]] = SimpleQueue()
    threading.Thread(target=_listen, args=(calls, inbox.put), daemon=True).start()
    while True:
        call, _allowance = inbox.get()
        try:
            function, item = pickle.loads(call)
            with watching(_Relay(partial(send, answers))):
                answer = "returned", cloudpickle.dumps(function(item))
            _release_gpu_memory()
        except (Exception, SystemExit) as error:
            answer = "raised", _pickle_error(error)
        send(answers, answer)


def _release_gpu_memory() -> None:
    """torch keeps what it has freed, where the other workers of this GPU could not use it."""
    if torch := sys.modules.get("torch"):
        torch.cuda.empty_cache()  # does nothing unless CUDA is in use


def _listen(calls: IO[bytes], put: Callable[[Any], None]) -> None:
    """The pipe closes however the parent ends, SIGKILL included: then end, children and all."""
    try:
        while True:
            put(pickle.load(calls))
    finally:
        if sys.platform != "win32":
            os.killpg(os.getpid(), signal.SIGKILL)
        os._exit(1)


def _pickle_error(error: BaseException) -> bytes:
    trace = "".join(traceback.format_exception(error))
    if _is_full_disk(error):
        error = EngineError(
            "The disk is full. Free some space and run the command again: finished work is kept."
        )
    elif isinstance(error, SystemExit):
        error = EngineError(f"A library ended the worker's task: {error}")
    elif not isinstance(error, CorpusalError):
        error.add_note(f"In the worker:\n{trace}")
    try:
        pickled: bytes = cloudpickle.dumps(error)
        pickle.loads(pickled)
    except Exception:
        return pickle.dumps(EngineError(f"A worker failed:\n{trace}"))
    return pickled


def _is_full_disk(error: BaseException | None) -> bool:
    """Libraries wrap the system's error in their own, or only quote it."""
    while error is not None:
        full = isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)
        if full or os.strerror(errno.ENOSPC) in str(error):
            return True
        error = error.__cause__ or error.__context__
    return False


class _Relay(Watcher):
    def __init__(self, post: Callable[[object], None]) -> None:
        self._post = post
        self._numbers: dict[Task, int] = {}
        self._last = 0.0

    def started(self, task: Task) -> None:
        self._numbers[task] = len(self._numbers)
        self._report("started", task)

    def advanced(self, task: Task) -> None:
        if time.monotonic() - self._last >= _REPORT_SECONDS:
            self._last = time.monotonic()
            self._report("advanced", task)

    def finished(self, task: Task) -> None:
        self._report("finished", task)

    def noted(self, message: str) -> None:
        self._post(("noted", message))

    def _report(self, kind: str, task: Task) -> None:
        figures = {name: float(value) for name, value in task.figures.items()}
        state = self._numbers[task], task.title, task.total, task.unit, task.done, figures
        self._post((kind, state))
