import json
import os
import signal

import pytest

from corpusal.errors import BusyError, UsageError

pytestmark = pytest.mark.slow

SMALLEST = {
    "preset": "tiny",
    "bpe_size": 500,
    "layers": 1,
    "width": 32,
    "ffn_width": 32,
    "heads": 2,
}


def test_a_detached_simulation_is_watched_cancelled_and_resumed(project, cli, calls, wait_until):
    (project.folder / "hold-50").touch()
    job = project.start_job("simulate", strategies=["random"], sentences=10, rounds=1)
    wait_until(lambda: (project.folder / "waiting").exists() or not project.job(1).active)
    wait_until(lambda: "Simulating sim1: 1 of 2 points" in cli("jobs", "list").stdout)
    assert project.curves().filter(metric="bleu").height == 1  # the database is free meanwhile
    with pytest.raises(BusyError, match="Another process is running sim1"):
        project.simulate("random", sentences=10, rounds=1)
    with pytest.raises(BusyError, match="Cancel it first"):
        project.delete_experiment("sim1")

    assert "cancelled" in cli("jobs", "cancel", job.number).stdout
    (project.folder / "hold-50").unlink()
    calls("train")
    assert json.loads(cli("jobs", "resume", job.number, "--json").stdout)["state"] == "done"
    assert [len(sources) for sources, _ in calls("train")] == [50]
    assert [arm.batches for arm in project.simulations()[0].arms] == [1]
    assert "Continuing sim1" in cli("jobs", "log", job.number).stdout


def test_fairseq_killed_in_training_resumes_from_its_checkpoint(project, configure, wait_until):
    project = configure(
        SMALLEST
        | {
            "batch_tokens": 100,
            "max_updates": 60,
            "validate_every": 5,
            "patience": 0,
            "average": 2,
            "warmup_updates": 10,
            "max_length": 40,
        }
    )
    project.start_job("iterate", strategy="cs", sentences=3, shortlist=10)

    def updates_done():
        job = project.job(1)
        assert job.active, job.message
        return max((each.done for each in job.progress if each.unit == "updates"), default=0)

    wait_until(lambda: updates_done() > 10)
    os.kill(project.job(1).pid, signal.SIGKILL)
    wait_until(lambda: project.job(1).state == "died")
    before = project.job_curves(1).filter(figure="loss").height
    assert project.models() == []

    assert project.resume_job(1, detach=False).state == "done"
    assert project.job_curves(1).filter(figure="loss")["done"][before:].min() >= 10
    assert project.models()[0].figures["updates"] == 60
    stored = project.sql("SELECT lc, nse, cs FROM hypotheses WHERE test_set IS NULL")
    assert stored.drop_nulls().height == 10
    assert (
        project.selections()["score"].to_list() == stored["cs"].sort(descending=True)[:3].to_list()
    )


def test_resuming_never_buys_a_batch_twice(project, monkeypatch):
    select = project.select

    def select_then_stop(*, sentences=None):
        select(sentences=sentences)
        raise KeyboardInterrupt

    monkeypatch.setattr(project, "select", select_then_stop)
    with pytest.raises(KeyboardInterrupt):
        project.run_job("select", sentences=2)
    with pytest.raises(UsageError, match="Batch 1 has been opened since"):
        project.resume_job(1)


def test_a_wrong_call_makes_no_job(project):
    with pytest.raises(UsageError, match="A job is one of"):
        project.start_job("remove", origin="corpus.parquet")
    with pytest.raises(UsageError, match="wrods"):
        project.start_job("select", wrods=5)
    assert project.jobs() == []
