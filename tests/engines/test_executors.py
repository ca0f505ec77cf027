"""What local workers and a Dask cluster must do alike, and then what is local workers' alone."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import psutil
import pytest

from corpusal.engines.batching import Batcher, counting_sentences
from corpusal.errors import CancelledError, EngineError, InputError, UsageError
from corpusal.runtime import hardware
from corpusal.runtime.hardware import Allowance, GpuRoom
from corpusal.runtime.local import LocalExecutor
from corpusal.runtime.local_or_cluster import open_executor
from corpusal.runtime.progress import note, task
from corpusal.runtime.worker import allowance

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module", params=["local", "dask"])
def workers(request):
    address = request.getfixturevalue("cluster").address if request.param == "dask" else None
    with open_executor(address, workers=2) as executor:
        yield executor


def test_results_keep_the_order_of_the_items(workers):
    def square(n):
        print("noise on stdout")
        time.sleep(0.2 if n == 0 else 0)
        return n * n

    assert workers.workers == 2
    assert list(workers.map(square, range(20))) == [n * n for n in range(20)]


def test_calls_run_side_by_side_in_long_lived_processes(workers, tmp_path):
    def meet(n):
        (tmp_path / str(n)).touch()
        while not (tmp_path / str(1 - n)).exists():
            time.sleep(0.01)
        return os.getpid()

    processes = set(workers.map(meet, [0, 1]))
    assert len(processes - {os.getpid()}) == 2
    assert set(workers.map(lambda _: os.getpid(), range(8))) <= processes


def test_items_are_drawn_only_as_needed(workers):
    numbers = count()
    results = workers.completed(abs, numbers)
    next(results)
    results.close()
    assert next(numbers) < 10


def test_threads_share_an_executor(workers):
    with ThreadPoolExecutor(3) as threads:
        sums = threads.map(lambda k: sum(workers.map(lambda n: n * k, range(10))), [1, 2, 3])
    assert list(sums) == [45, 90, 135]


def test_errors_keep_their_kind_and_say_where_they_arose(workers):
    def fail(_):
        raise InputError("it is empty.", "a.txt", 3)

    with pytest.raises(InputError, match=r"^a.txt, line 3: it is empty.$"):
        list(workers.map(fail, [0]))
    with pytest.raises(ZeroDivisionError, match="In the worker"):
        list(workers.map(lambda n: 1 / n, [1, 0]))
    with pytest.raises(EngineError, match="ended the worker's task: usage"):
        list(workers.map(sys.exit, ["usage"]))


def test_a_dead_worker_is_reported_and_replaced(workers):
    def die(_):
        print("last words", file=sys.stderr, flush=True)
        os.kill(os.getpid(), signal.SIGKILL)

    with pytest.raises(EngineError, match=r"(?s)died \(signal 9.*memory.*last words"):
        list(workers.map(die, [0]))
    assert list(workers.map(abs, [-1, -2, -3])) == [1, 2, 3]


def test_reports_reach_the_caller_who_can_cancel(workers, reports, have_ended):
    def work(_):
        note(str(os.getpid()))
        with task("Training", 10, "updates") as progress:
            progress.advance(3, loss=0.5)
            time.sleep(600)

    def cancel(progress):
        if progress.done:
            running.append(psutil.Process(int(reports.notes[0])))
            raise CancelledError

    running, reports.advanced = [], cancel
    with pytest.raises(CancelledError):
        list(workers.map(work, [0]))
    [seen] = reports.tasks
    assert (seen.title, seen.total, seen.done, seen.figures) == ("Training", 10, 3, {"loss": 0.5})
    assert have_ended(running)


def test_the_callers_task_counts_a_calls_batches_but_not_its_second_pass(workers, reports):
    def work(rows):
        def step(batch):
            time.sleep(0.25)  # quicker reports are merged
            return batch

        with counting_sentences("Translating", rows):
            Batcher(2).run(step, [1] * rows)
            Batcher(rows).run(step, [1] * rows)

    counts = set()
    reports.advanced = lambda progress: counts.add(progress.done)
    with task("Translating", 5) as whole:
        list(workers.map(work, [5], pulse=whole))
    assert (counts - {0}, reports.tasks) == ({2, 4, 5}, [whole])


SCRIPT = """
import os, subprocess, sys, time
from corpusal.runtime.local_or_cluster import open_executor
from corpusal.runtime.progress import Watcher, note, watching

print("the script runs", flush=True)

def work(_):
    child = subprocess.Popen(["sleep", "600"])
    note(f"{os.getpid()} {child.pid}")
    time.sleep(600)

class Printer(Watcher):
    def noted(self, message):
        print(message, flush=True)

with watching(Printer()), open_executor(workers=2) as executor:
    list(executor.map(work, range(5)))
"""


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_however_a_script_without_a_main_guard_ends_no_process_stays(stop, have_ended, tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    with subprocess.Popen(
        [sys.executable, tmp_path / "script.py"],
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as script:
        assert script.stdout.readline() == "the script runs\n"
        pids = [pid for _ in range(2) for pid in script.stdout.readline().split()]
        running = [psutil.Process(int(pid)) for pid in pids]
        script.send_signal(stop)
        assert script.stdout.read() == ""
    assert len(running) == 4
    assert have_ended(running)


def test_each_worker_has_one_gpu_and_a_wide_call_has_them_all(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    monkeypatch.delenv("CORPUSAL_WORKERS", raising=False)

    def look(_):
        return os.environ["CUDA_VISIBLE_DEVICES"], allowance()

    with LocalExecutor(threads=3, gpus=["4", "7"]) as executor:
        assert (executor.workers, executor.gpus) == (2, 2)
        assert set(executor.map(look, range(2))) == {(n, Allowance(3, (n,))) for n in "47"}
        [(_, wide)] = executor.map(look, [0], width=5)
    assert (wide.threads, sorted(wide.gpus)) == (6, ["4", "7"])


NVIDIA_SMI = """#!/bin/sh
case $1 in
    --query-gpu=uuid) echo GPU-a; echo GPU-b ;;
    --id=GPU-a) echo "81559, 80995, Default, Disabled" ;;
    --id=GPU-b) echo "15360, 9000, Default, [N/A]" ;;
    --id=exclusive) echo "15360, 15000, Exclusive_Process, [N/A]" ;;
    --id=divided) echo "81559, 80995, Default, Enabled" ;;
    --id=hidden) echo "[N/A], [N/A], Default, [N/A]" ;;
    *) exit 6 ;;
esac
"""


@pytest.fixture
def nvidia_smi(monkeypatch, tmp_path):
    """It lists two GPUs, and torch passes for a CUDA build."""
    (tmp_path / "nvidia-smi").write_text(NVIDIA_SMI)
    (tmp_path / "nvidia-smi").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(hardware.metadata, "version", lambda _: "2.13.0")
    for name in ("CUDA_VISIBLE_DEVICES", "CORPUSAL_WORKERS"):
        monkeypatch.delenv(name, raising=False)


STAND_IN_TORCH = """
import os

def ones(size, device):
    if os.environ["CUDA_VISIBLE_DEVICES"].split(",")[int(device[5:])] == "3":
        raise RuntimeError("CUDA error: no kernel image is available")
    return type("Tensor", (), {"sum": lambda self: 2})()
"""


@pytest.mark.parametrize(
    ("visible", "found"),
    [(None, ("GPU-a", "GPU-b")), ("1", ("1",)), ("", ()), ("-1", ()), ("3,1", ("1",))],
)
def test_gpus_are_found_through_nvidia_smi(visible, found, nvidia_smi, monkeypatch, write, reports):
    monkeypatch.syspath_prepend(write("site/torch.py", STAND_IN_TORCH).parent)
    if visible is not None:
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    assert hardware.find_gpus() == found
    assert ["no kernel image" in each for each in reports.notes] == [True] * (visible == "3,1")


def test_a_gpu_that_torch_cannot_use_is_named_and_not_counted(nvidia_smi, reports):
    with LocalExecutor() as executor:
        assert (executor.gpus, executor.workers) == (0, min(hardware.count_cores(), 16))
    [said] = reports.notes
    assert "torch cannot use 2 of the 2 GPUs" in said


@pytest.mark.parametrize(
    ("names", "processes", "gibibytes", "sharing"),
    [
        (["GPU-a"], 16, 2, 4),
        (["GPU-a"], 16, 25, 2),
        (["GPU-a"], 16, 100, 1),
        (["GPU-a"], 16, None, 1),
        (["GPU-a"], 1, 2, 1),
        (["GPU-a", "GPU-b"], 16, 4, 2),  # by what is free on the fuller one
        (["GPU-a", "GPU-b"], 5, 1, 2),
        *((["GPU-a", name], 16, 1, 1) for name in ("exclusive", "divided", "hidden", "MIG-a")),
        ([], 16, 1, 1),
    ],
)
def test_calls_share_a_gpu_only_where_they_are_known_to_fit(
    names, processes, gibibytes, sharing, nvidia_smi
):
    room = hardware.measure_gpus(names, processes)
    assert room.sharing(gibibytes and gibibytes << 30) == sharing


def test_calls_that_share_gpus_spread_over_them_and_others_have_one_alone(
    nvidia_smi, monkeypatch, tmp_path
):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)

    def meet(number):
        (tmp_path / f"{number}.here").touch()
        while len(list(tmp_path.glob("*.here"))) < 4:
            time.sleep(0.01)
        return os.getpid(), allowance()

    def hold(_):
        (busy := tmp_path / allowance().gpus[0]).touch(exist_ok=False)
        time.sleep(0.02)
        busy.unlink()
        return os.getpid()

    with LocalExecutor(4, threads=4, gpus=["GPU-a", "GPU-b"]) as executor:
        assert (executor.workers, executor.room) == (2, GpuRoom(15360 << 20, 9000 << 20, 2))
        processes, given = zip(*executor.map(meet, range(4), sharing=2), strict=True)
        assert given == (Allowance(2, ("GPU-a",)), Allowance(2, ("GPU-b",))) * 2
        assert len(set(processes)) == 4
        assert len(set(executor.map(hold, range(6))) & set(processes)) == 2


@pytest.mark.parametrize("value", ["0", "many"])
def test_a_bad_number_of_workers(value, monkeypatch):
    monkeypatch.setenv("CORPUSAL_WORKERS", value)
    with pytest.raises(UsageError, match=value):
        open_executor()
