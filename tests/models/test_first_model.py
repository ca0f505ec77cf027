"""What a project with no model yet is advised to do."""

import pytest

from corpusal import Project
from corpusal.errors import UsageError

PRETRAINED = '\n[engine]\nname = "huggingface"\nmodel = "no-such-folder"\n'


@pytest.mark.parametrize(("engine", "advice"), [("", "train`"), (PRETRAINED, "train --base`")])
def test_the_advice_fits_the_engine(engine, advice, tmp_path, write, cli):
    folder = Project.create(tmp_path / "new", source="en", target="fr").folder
    with (folder / "corpusal.toml").open("a") as settings:
        settings.write(engine)
    project = Project(folder)
    project.add_test(write("test.tsv", ["source\ttarget", "The door is red.\tLa porte est rouge."]))
    for action in (project.evaluate, lambda: project.translate(["The door."])):
        with pytest.raises(UsageError, match=f"^There is no model yet[^`]*`corpusal {advice}"):
            action()
    assert advice in project.readiness("evaluate").lacks
    assert "--base" in cli("-C", folder, "model", "list").stdout
