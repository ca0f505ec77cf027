"""The executor on a Dask cluster. Each Dask worker runs its calls in local workers of its own.

So a call behaves exactly as it does without a cluster: it can be stopped, it has its GPU or its
share of one, and it never holds up the Dask worker's heartbeat or shares fairseq's global state.
"""

import asyncio
import pickle
import threading
import time
import uuid
from collections.abc import Callable
from concurrent.futures import CancelledError as FutureCancelled
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any

from corpusal.errors import CancelledError, EngineError, UsageError
from corpusal.runtime.executor import Claim, Executor, Message, Post
from corpusal.runtime.hardware import GpuRoom, find_gpus
from corpusal.runtime.install import require
from corpusal.runtime.local import LocalExecutor, WorkerDiedError
from corpusal.runtime.progress import note, task

GPU = "GPU"  # the Dask resource

_CONNECT_SECONDS = 10
_POLL_SECONDS = 0.5
_LACKS_GPUS = (
    "The Dask worker {} declares GPU={}, but can use {}. Check nvidia-smi and torch on its machine."
)


class ClusterExecutor(Executor):
    def __init__(self, address: str, *, timeout: float = _CONNECT_SECONDS) -> None:
        require("cluster", "--cluster")
        from distributed import Client

        if not address.strip():  # Dask would start a cluster of its own
            raise UsageError("--cluster needs the scheduler's address, such as tcp://host:8786.")
        self._address = address
        try:
            self._client: Any = Client(address, timeout=timeout, set_as_default=False)
        except (OSError, ValueError, RuntimeError) as error:
            cause = str(error) or "timed out"
            raise EngineError(
                f"No Dask scheduler answers at {address} ({cause}). Start one with `dask"
                " scheduler`, and give the address that it prints, such as tcp://host:8786."
            ) from None
        self._posts: dict[str, Post] = {}
        self._topic = f"corpusal-{uuid.uuid4().hex}"
        self._counted = 0.0
        self._rooms: dict[str, GpuRoom] = {}  # by the Dask worker's address
        try:
            self._client.subscribe_topic(self._topic, self._on_report)
            self._await_workers()
        except BaseException:
            self.close()
            raise

    def start(self, call: bytes, claim: Claim, post: Post) -> Callable[[], None]:
        key = f"corpusal-{uuid.uuid4().hex}"
        self._posts[key] = post
        try:
            if time.monotonic() - self._counted > 10:  # a cluster grows as its jobs start
                self._count_workers()
            resources = {GPU: claim.width / claim.sharing} if self.gpus else None
            future = self._client.submit(
                _run_call, call, claim, self._topic, key=key, resources=resources
            )
        except Exception as error:
            raise self._lost(error) from None
        future.add_done_callback(self._on_done)

        def stop() -> None:
            self._posts.pop(key, None)
            with suppress(Exception):  # the scheduler may be gone
                future.cancel()

        return stop

    def close(self) -> None:
        while self._posts:
            _, post = self._posts.popitem()
            post(("raised", pickle.dumps(CancelledError("The workers were stopped."))))
        self._client.close()

    def _count_workers(self) -> bool:
        found = self._client.scheduler_info(n_workers=-1).get("workers", {})
        self._counted = time.monotonic()
        if found:
            gpus = {
                address: min(int(each["resources"].get(GPU, 0)), each["nthreads"])
                for address, each in found.items()
            }
            self.gpus = sum(gpus.values())
            self.workers = self.gpus or sum(each["nthreads"] for each in found.values())
            self.widest = max(*gpus.values(), 1)
            if new := [each for each in gpus if gpus[each] and each not in self._rooms]:
                self._rooms |= self._client.run(_measure_room, workers=new, on_error="ignore")
            self.room = GpuRoom.least(self._rooms.get(a, GpuRoom()) for a in gpus if gpus[a])
        return bool(found)

    def _await_workers(self) -> None:
        if self._count_workers():
            return
        note(f"The cluster has no workers yet. Start some with `dask worker {self._address}`.")
        with task("Waiting for Dask workers") as waiting:
            while not self._count_workers():
                if self._client.status != "running":
                    raise self._lost(self._client.status)
                waiting.advance(0)
                time.sleep(_POLL_SECONDS)

    def _on_report(self, event: tuple[float, Any]) -> None:
        key, report = event[1]
        if post := self._posts.get(key):
            post(pickle.loads(report))

    def _on_done(self, future: Any) -> None:
        from distributed import KilledWorker

        if future.key not in self._posts:
            return
        error: Exception
        try:
            answer: Message = future.result()
        except KilledWorker:
            error = EngineError("A task killed every Dask worker that tried it: see their logs.")
        except (FutureCancelled, OSError) as cause:
            error = self._lost(cause)
        except Exception as cause:
            error = EngineError(
                f"A Dask worker could not run a task ({cause!r}). Every worker needs the same"
                " versions of Python and corpusal as this machine."
            )
        else:
            if post := self._posts.pop(future.key, None):
                post(answer)
            return
        if post := self._posts.pop(future.key, None):
            post(("raised", pickle.dumps(error)))

    def _lost(self, cause: object) -> EngineError:
        return EngineError(
            f"The Dask scheduler at {self._address} was lost ({cause}). Finished work is kept:"
            " start it and run the command again."
        )


_host_lock = threading.Lock()
_hosted: dict[str, LocalExecutor] = {}
_warned: set[tuple[str, str]] = set()  # each worker tells each coordinator once


def _run_call(call: bytes, claim: Claim, topic: str) -> Message:
    """On a Dask worker. If the process that runs the call dies, the call is tried once more."""
    kind, content = _run_locally(call, claim, topic)
    if kind == "raised" and isinstance(pickle.loads(content), WorkerDiedError):
        return _run_locally(call, claim, topic)
    return kind, content


def _run_locally(call: bytes, claim: Claim, topic: str) -> Message:
    """Give the call to a local worker, and pass its reports to the coordinator."""
    from distributed import get_worker

    worker: Any = get_worker()
    key = worker.get_current_task()
    mailbox: SimpleQueue[Message] = SimpleQueue()
    local, declared = _local_workers(worker), int(worker.state.total_resources.get(GPU, 0))
    if local.gpus < declared and (worker.id, topic) not in _warned:
        _warned.add((worker.id, topic))
        mailbox.put(("noted", _LACKS_GPUS.format(worker.address, declared, local.gpus)))
    stop = local.start(call, claim, mailbox.put)
    while True:
        with suppress(Empty):
            message = mailbox.get(timeout=_POLL_SECONDS)
            if message[0] in ("returned", "raised"):
                return message
            worker.log_event(topic, (key, pickle.dumps(message)))
        # Dask cannot interrupt a running task; it only marks it when nobody wants it any more.
        if getattr(worker.state.tasks.get(key), "state", "cancelled") == "cancelled":
            stop()


def _local_workers(worker: Any) -> LocalExecutor:
    with _host_lock:
        if worker.id not in _hosted:
            wanted = int(worker.state.total_resources.get(GPU, 0))
            gpus = find_gpus()[:wanted]
            # With GPUs, its threads are the most processes that they may have together.
            workers = max(worker.state.nthreads, wanted) if gpus or not wanted else wanted
            cores = max(1, worker.state.nthreads // len(gpus)) if gpus else 1
            _hosted[worker.id] = LocalExecutor(workers, threads=cores, gpus=gpus)
        return _hosted[worker.id]


async def _measure_room(dask_worker: Any) -> GpuRoom:
    """On a Dask worker, and beside its event loop: trying the GPUs takes seconds."""
    return (await asyncio.to_thread(_local_workers, dask_worker)).room
