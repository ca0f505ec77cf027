"""Long-lived worker processes on this machine: one for each GPU, or else for each core.

They are plain subprocesses. `multiprocessing` would run the caller's script again in each of them,
and its pools can neither stop one call nor pin a worker to a GPU. Calls that share a GPU get
further processes on it.
"""

import os
import pickle
import signal
import subprocess
import sys
import tempfile
import threading
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from corpusal.errors import CancelledError, EngineError, UsageError
from corpusal.runtime.executor import Claim, Executor, Message, Post
from corpusal.runtime.hardware import Allowance, count_cores, find_gpus, measure_gpus
from corpusal.runtime.subprocesses import python_command
from corpusal.runtime.worker import send

WORKERS_VARIABLE = "CORPUSAL_WORKERS"

_MOST_CPU_WORKERS = 16  # each holds a copy of the model; further cores become threads
_LOG_TAIL_BYTES = 1500
# Without these, glibc hands every large tensor back to the kernel: CPU training slows by a sixth.
_KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(32 << 20), "MALLOC_TRIM_THRESHOLD_": str(256 << 20)}
# oneDNN compiles a bfloat16 kernel for each shape of batch. Its usual cache is too small for them.
_KEEP_KERNELS = {"ONEDNN_PRIMITIVE_CACHE_CAPACITY": "8192"}
# On a busy machine, OpenMP threads that spin while they wait starve the thread that they wait for.
_SLEEP_IN_WAITS = {"OMP_WAIT_POLICY": "PASSIVE"}


class WorkerDiedError(EngineError):
    """A worker process ended in the middle of a call."""


class LocalExecutor(Executor):
    def __init__(
        self,
        workers: int | None = None,
        *,
        threads: int | None = None,
        gpus: Sequence[str] | None = None,
    ) -> None:
        gpus = find_gpus() if gpus is None else gpus
        cores = count_cores()
        if workers is None:
            workers = _from_environment(WORKERS_VARIABLE)
        self.room = measure_gpus(gpus[:workers], workers or cores)
        if workers is None:
            workers = len(gpus) or min(cores, _MOST_CPU_WORKERS)
        if workers < 1:
            raise UsageError(f"The number of workers must be at least 1, not {workers}.")
        self.workers = self.widest = min(workers, len(gpus) or workers)
        self.gpus = min(len(gpus), self.workers)
        self._most_threads = _from_environment("OMP_NUM_THREADS", lenient=True) or sys.maxsize
        threads = threads or min(max(1, cores // self.workers), self._most_threads)
        self._places = [
            _Place(Allowance(threads, tuple(gpus[n : n + 1]))) for n in range(self.workers)
        ]
        self._waiting: deque[_Call] = deque()
        self._running: dict[_Call, tuple[threading.Thread, _Worker]] = {}
        self._lock = threading.RLock()
        self._closed = False

    def start(self, call: bytes, claim: Claim, post: Post) -> Callable[[], None]:
        queued = _Call(call, min(claim.width, self.widest), claim.sharing, post)
        with self._lock:
            if self._closed:
                raise CancelledError("The workers were stopped.")
            self._waiting.append(queued)
            self._dispatch()
        return partial(self._stop, queued)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            calls = [*self._waiting, *self._running]
        for call in calls:
            self._stop(call)
        with self._lock:
            for place in self._places:
                place.end_idle()

    def _dispatch(self) -> None:
        while not self._closed and self._waiting:
            call = self._waiting[0]
            # The least busy, and of those the ones with a process: starting one takes seconds.
            places = sorted(self._places, key=lambda each: (each.load, not each.is_warm))
            call.places = places[: call.width]
            if any(place.load + 1 / call.sharing > 1 for place in call.places):
                return
            self._waiting.popleft()
            for place in call.places:
                place.calls.add(call)
            worker = call.places[0].take()
            thread = threading.Thread(target=self._run, args=(call, worker), daemon=True)
            self._running[call] = thread, worker
            thread.start()

    def _run(self, call: "_Call", worker: "_Worker") -> None:
        own, *lenders = call.places
        threads = max(1, own.allowance.threads * call.width // call.sharing)
        threads = min(threads, self._most_threads)
        gpus = tuple(gpu for each in call.places for gpu in each.allowance.gpus)
        try:
            with self._lock:
                if call.stopped:
                    raise EOFError
                for lender in lenders if gpus else ():
                    lender.end_idle()  # frees its GPU's memory
                worker.start()
            answer = worker.ask(call.payload, Allowance(threads, gpus), call.post)
        except (EOFError, OSError, pickle.UnpicklingError) as error:
            answer = (
                _STOPPED if call.stopped else _raised(WorkerDiedError(worker.exit_message(error)))
            )
            worker.end()
        with self._lock:
            if call.stopped:
                worker.end()
            del self._running[call]
            own.idle.append(worker)
            for place in call.places:
                place.calls.remove(call)
            self._dispatch()
        call.post(answer)

    def _stop(self, call: "_Call") -> None:
        with self._lock:
            thread, worker = self._running.get(call, (None, None))
            if worker is not None:
                call.stopped = True
                worker.kill()
            elif call in self._waiting:
                self._waiting.remove(call)
                call.post(_STOPPED)
                self._dispatch()
        if thread is not None and thread is not threading.current_thread():
            thread.join(timeout=30)


@dataclass(eq=False)
class _Call:
    payload: bytes
    width: int
    sharing: int
    post: Post
    places: list["_Place"] = field(default_factory=list)
    stopped: bool = False


@dataclass(eq=False)
class _Place:
    """One GPU, or some cores, with the calls that claim it and the workers that wait there."""

    allowance: Allowance
    calls: set[_Call] = field(default_factory=set)
    idle: list["_Worker"] = field(default_factory=list)

    @property
    def load(self) -> float:
        return sum(1 / call.sharing for call in self.calls)

    @property
    def is_warm(self) -> bool:
        return any(worker.alive for worker in self.idle)

    def take(self) -> "_Worker":
        """The live worker that was busy last, which may still hold the wanted model."""
        self.idle.sort(key=lambda worker: worker.alive)
        return self.idle.pop() if self.idle else _Worker(self.allowance)

    def end_idle(self) -> None:
        while self.idle:
            self.idle.pop().end()


class _Worker:
    """One process, which is started when first needed and again after it died."""

    def __init__(self, allowance: Allowance) -> None:
        self.allowance = allowance
        self._process: subprocess.Popen[bytes] | None = None

    @property
    def alive(self) -> bool:
        return self._process is not None and self._process.poll() is None

    def start(self) -> None:
        if self.alive:
            return
        self.end()
        pools = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS")
        threads = dict.fromkeys(pools, str(self.allowance.threads))
        environment = _KEEP_MEMORY | _KEEP_KERNELS | _SLEEP_IN_WAITS | os.environ | threads
        environment["CUDA_VISIBLE_DEVICES"] = ",".join(self.allowance.gpus)
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 (it lives as long as the process)
        self._process = subprocess.Popen(
            python_command("from corpusal.runtime.worker import serve; serve()"),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            env=environment,
            start_new_session=True,  # Ctrl-C is the parent's to handle
        )

    def ask(self, payload: bytes, allowance: Allowance, post: Post) -> Message:
        assert self._process and self._process.stdin and self._process.stdout
        send(self._process.stdin, (payload, allowance))
        while True:
            message: Message = pickle.load(self._process.stdout)
            if message[0] in ("returned", "raised"):
                return message
            post(message)

    def kill(self) -> None:
        if (process := self._process) is None:
            return
        with suppress(ProcessLookupError, PermissionError):
            if sys.platform == "win32":
                process.kill()
            else:
                os.killpg(process.pid, signal.SIGKILL)

    def end(self) -> None:
        self.kill()
        process, self._process = self._process, None
        if process is not None:
            with suppress(OSError), process, self._log:
                pass  # leaving closes the pipes and the log, and reaps the process

    def exit_message(self, error: Exception) -> str:
        if self._process is None:
            return f"A worker process could not be started: {error}"
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(timeout=5)
        code = self._process.returncode
        cause = f"exit code {code}"
        if code is not None and code < 0:
            cause = f"signal {-code}, {signal.strsignal(-code)}"
        if code == -9:
            cause += f"; if memory ran out, set {WORKERS_VARIABLE} to fewer workers"
        self._log.seek(max(0, self._log.seek(0, os.SEEK_END) - _LOG_TAIL_BYTES))
        output = self._log.read().decode(errors="replace").strip()
        return (
            f"A worker process died ({cause}). Finished work is kept: run the command again to go"
            " on." + (f"\nIts last output:\n{output}" if output else "")
        )


def _raised(error: Exception) -> Message:
    return "raised", pickle.dumps(error)


_STOPPED = _raised(CancelledError("The workers were stopped."))


def _from_environment(name: str, *, lenient: bool = False) -> int | None:
    value = os.environ.get(name, "").strip()
    if value.isdecimal():
        return int(value)
    if value and not lenient:
        raise UsageError(f"{name} must be a whole number, not {value!r}.")
    return None
