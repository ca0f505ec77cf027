"""The third-party engine that docs/python.md shows, installed and used."""

import re
from pathlib import Path

import pytest

from corpusal import Project
from corpusal.engines import Training, make_engine, open_model, train, translate
from corpusal.errors import EngineError, UsageError
from corpusal.runtime.local import LocalExecutor


@pytest.fixture
def installed(monkeypatch, tmp_path):
    page = (Path(__file__).parents[2] / "docs/python.md").read_text(encoding="utf-8")
    [code] = re.findall(r"```python\n(# lookup_engine.py.*?)```", page, re.DOTALL)
    (tmp_path / "lookup_engine.py").write_text(code)
    (info := tmp_path / "lookup_engine-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Name: lookup-engine\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(
        "[corpusal.engines]\nlookup = lookup_engine:LookupEngine\n"
        "broken = lookup_engine:Absent\nother = json:JSONDecoder\n"
    )
    monkeypatch.syspath_prepend(tmp_path)


def test_a_plug_in_trains_and_translates_on_the_workers(installed, toy, tmp_path):
    data = toy.data(10)
    training = Training(make_engine({"name": "lookup"}, "en", "fr"), data, tmp_path / "model")
    with LocalExecutor(1) as executor:
        train([training], executor)
        found = translate(open_model(training.folder), data.pairs["source"], executor)
    assert found == data.pairs["target"].to_list()


def test_a_score_that_a_plug_in_lacks_is_refused(installed, project, write):
    with (project.folder / "corpusal.toml").open("a") as settings:
        settings.write('\n[engine]\nname = "lookup"\n')
    project = Project(project.folder)
    project.add_labeled(write("l.en", ["A dog runs."]), write("l.es", ["Un perro corre."]))
    project.add_pool(write("u.en", ["A cat sleeps."]))
    with pytest.raises(UsageError, match="cannot give nse"):
        project.iterate("nse", sentences=1)
    assert project.models() == []
    project.train()
    with pytest.raises(UsageError, match="cannot give nse"):
        project.select("nse", sentences=1)


@pytest.mark.parametrize(("name", "message"), [("broken", "not be loaded"), ("other", "subclass")])
def test_a_faulty_plug_in_is_named(installed, name, message):
    with pytest.raises(EngineError, match=message):
        make_engine({"name": name}, "en", "fr")
