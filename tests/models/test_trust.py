import json
import shutil

import pytest

from corpusal import Project
from corpusal.errors import UntrustedError, UsageError


@pytest.fixture
def received(project, tmp_path, calls):
    """A copy of a project with a trained model, as someone might send it."""
    project.run_job("train")
    calls("train")
    return Project(shutil.copytree(project.folder, tmp_path / "received"))


def test_a_received_project_runs_no_program_until_it_is_trusted(received, calls, tmp_path):
    for action in (
        lambda: received.train(seed=2),
        received.evaluate,
        lambda: received.translate(["A door."]),
        lambda: received.select("lc", sentences=1),
        lambda: received.iterate(sentences=1),
        lambda: received.simulate(sentences=1),
        lambda: received.oov_sample(),
    ):
        with pytest.raises(UntrustedError, match=r"(?s)spied_toolkit\.py .* translate.*trust`"):
            action()
    assert calls("train") == calls("translate") == calls("score") == []
    assert received.select(sentences=1).sentences == 1  # it needs no program

    received.trust()
    assert received.translate(["zzz"]) == ["zzz"]
    assert Project(received.folder.rename(tmp_path / "moved")).translate(["zzz"]) == ["zzz"]
    (moved := Project(tmp_path / "moved")).trust(revoke=True)
    assert not moved.is_trusted


def test_the_programs_of_a_model_count_though_the_settings_name_none(received):
    settings = received.folder / "corpusal.toml"
    settings.write_text(settings.read_text().partition("[engine]")[0])
    with pytest.raises(UntrustedError, match=r"(?s)model in models/live.*spied_toolkit"):
        Project(received.folder).translate(["A door."])


def test_a_strangers_project_in_the_place_of_mine_is_not_trusted(tmp_path, monkeypatch):
    with monkeypatch.context() as stranger:
        stranger.setenv("XDG_CONFIG_HOME", str(tmp_path / "their home"))
        theirs = Project.create(tmp_path / "theirs", source="en", target="es")
    mine = Project.create(tmp_path / "mine", source="en", target="es")
    assert mine.is_trusted
    shutil.copytree(theirs.folder, mine.folder, dirs_exist_ok=True)
    assert not mine.is_trusted


def test_a_job_that_came_with_the_project_cannot_trust_it(received):
    (record,) = received.folder.glob("logs/jobs/*/job.json")
    record.write_text(
        json.dumps(json.loads(record.read_text()) | {"action": "trust", "state": "failed"})
    )
    with pytest.raises(UsageError, match="not 'trust'"):
        received.resume_job(1, detach=False)
    assert not received.is_trusted


def test_the_command_line(project, cli):
    assert "no longer" in cli("trust", "--revoke").stdout
    assert "spied_toolkit.py" in cli("train", code=1).stderr
    cli("trust")
    cli("train")
