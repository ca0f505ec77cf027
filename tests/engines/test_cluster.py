import os
import socket
import time

import polars as pl
import psutil
import pytest

from corpusal.engines import Training, make_engine, score_uncertainty, train, translate
from corpusal.errors import CancelledError, EngineError, UsageError
from corpusal.runtime.cluster import ClusterExecutor
from corpusal.runtime.hardware import Allowance, find_gpus
from corpusal.runtime.worker import allowance

pytestmark = pytest.mark.slow


def test_scores_equal_local_ones_when_a_worker_is_killed(
    toy, toy_models, executor, empty_cluster, have_ended
):
    model, reverse = toy_models
    pool = toy.pairs(1000, seed=10)["source"]
    local = pl.concat(score_uncertainty(model, pool, executor, reverse=reverse))
    victim = empty_cluster.add_worker()
    empty_cluster.add_worker()
    empty_cluster.wait_for(2)
    with ClusterExecutor(empty_cluster.address) as dask:
        shards = score_uncertainty(model, pool, dask, reverse=reverse)
        first = next(shards)
        children = psutil.Process(victim.pid).children()
        victim.kill()
        assert pl.concat([first, *shards]).equals(local)
    assert children
    assert have_ended(children)


def test_models_train_side_by_side(toy, word_table, cluster, tmp_path):
    forward = Training(make_engine(word_table, "en", "fr"), toy.data(100), tmp_path / "forward")
    with ClusterExecutor(cluster.address) as dask:
        model, reverse = train([forward, forward.reversed(tmp_path / "reverse")], dask)
        assert translate(model, ["red dog"], dask) == ["rouge chien"]
        assert translate(reverse, ["chat noir"], dask) == ["cat black"]


def test_it_waits_for_workers_prefers_gpus_and_notices_a_lost_scheduler(empty_cluster, reports):
    def cancel(_):
        raise CancelledError

    reports.advanced = cancel
    with pytest.raises(CancelledError):
        ClusterExecutor(empty_cluster.address)
    assert "no workers yet" in reports.notes[0]
    del reports.advanced

    empty_cluster.add_worker()
    with_gpu = empty_cluster.add_worker("--resources=GPU=1")
    empty_cluster.wait_for(2)
    with ClusterExecutor(empty_cluster.address, timeout=2) as dask:
        assert (dask.workers, dask.gpus) == (1, 1)
        assert set(dask.map(lambda _: os.getppid(), range(6))) == {with_gpu.pid}
        if not find_gpus():
            assert sum("declares GPU=1, but can use 0" in each for each in reports.notes) == 1
        results = dask.map(time.sleep, [0, 600])
        next(results)
        empty_cluster.scheduler.kill()
        with pytest.raises(EngineError, match="was lost"):
            next(results)


def test_calls_share_the_gpu_of_a_dask_worker(empty_cluster, write, monkeypatch, tmp_path):
    """nvidia-smi and torch are stand-ins, for the Dask worker alone."""
    program = write("gpu/nvidia-smi", "#!/bin/sh\necho 15360, 15000, Default, Disabled\n")
    program.chmod(0o755)
    write("gpu/torch/__init__.py", "class ones:\n def __init__(*_, **__): ...\n sum = lambda _: 2")
    write("gpu/torch-2.13.0.dist-info/METADATA", "Name: torch\nVersion: 2.13.0\n")
    with monkeypatch.context() as patch:
        for name in ("PATH", "PYTHONPATH"):
            patch.setenv(name, str(program.parent), prepend=os.pathsep)
        patch.setenv("CUDA_VISIBLE_DEVICES", "0")
        empty_cluster.add_worker("--nthreads=2", "--resources=GPU=1")

    def meet(number):
        (tmp_path / str(number)).touch()
        while not (tmp_path / str(1 - number)).exists():
            time.sleep(0.01)
        return allowance()

    with ClusterExecutor(empty_cluster.address) as dask:
        assert (dask.workers, dask.room.sharing(1 << 30)) == (1, 2)
        assert list(dask.map(meet, [0, 1], sharing=2)) == [Allowance(1, ("0",))] * 2


def test_an_unreachable_scheduler_is_named():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(EngineError, match=f"No Dask scheduler answers at {address}"):
            ClusterExecutor(address, timeout=0.3)


@pytest.mark.parametrize("address", ["", "nonsense://127.0.0.1:1", "tcp://127.0.0.1:port"])
def test_a_malformed_address_is_refused(address):
    with pytest.raises((EngineError, UsageError), match="tcp://host:8786"):
        ClusterExecutor(address, timeout=0.3)
