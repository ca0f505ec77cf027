"""The Launch page's forms follow the declarations in corpusal.options."""

import inspect
import shutil
from dataclasses import dataclass, fields
from typing import Annotated

import pytest
import typer.main

from corpusal import Project
from corpusal.cli import app
from corpusal.options import JOB_OPTIONS, Option, SelectOptions, declared, takes
from corpusal.project.jobs import Jobs
from corpusal.tui.widgets.form import Field
from corpusal.tui.widgets.job_form import STRATEGY_OPTIONS

# What a command takes beside the job's options. The test below lets it take nothing else.
LAYOUT_FLAGS = {"--format", "--encoding", "--delimiter", "--header", "--sheet"}
LAYOUT_FLAGS |= {"--source-column", "--target-column", "--id-column"}
OWN_FLAGS = {
    "select": {"--same", "--json", "--vectors"},
    "iterate": {"--json", "--vectors"},
    "simulate": {"--json"},
    "score": {"--json", "--vectors", "--from", *LAYOUT_FLAGS},
    "train": {"--json"},
}


@pytest.fixture(autouse=True)
def jobs_run_in_this_process(monkeypatch):
    monkeypatch.setattr(Jobs, "launch", lambda jobs, job: (jobs.run(job), job)[1])


@pytest.mark.parametrize("action", OWN_FLAGS)
def test_the_cli_and_the_api_take_the_declared_options(action):
    options = declared(JOB_OPTIONS[action])
    assert [each.name for each in options] == [each.name for each in fields(JOB_OPTIONS[action])]
    command = typer.main.get_command(app).commands[action]
    flags = {parameter.opts[0] for parameter in command.params}
    assert flags == {each.flag for each in options} | OWN_FLAGS[action]
    _, *keywords = inspect.signature(getattr(Project, action)).parameters.values()
    assert {k.name: k.default for k in keywords} == {each.name: each.default for each in options}


@pytest.mark.slow
def test_each_form_has_the_declared_options_at_their_defaults(drive, stocked):
    async def scenario(user):
        await user.press("2")
        for action, options in JOB_OPTIONS.items():
            form, defaults = user.app.page.form, {e.name: e.default for e in declared(options)}
            assert form.action == action
            names = {field.key for field in form.query(Field)}
            if "budget" in names:
                names = names - {"budget"} | set(user.field("unit").offered)
            if user.find("#strategies").chosen:
                names |= defaults.keys() & STRATEGY_OPTIONS
            assert names == defaults.keys()
            assert (
                form.arguments().keys() - {"words"}
                == (dict(form.arguments().items() & defaults.items())).keys()
            )
            await user.press("l")

    drive(stocked.folder, scenario, size=(80, 24))


@pytest.mark.slow
def test_a_new_option_appears_in_the_form_and_reaches_the_job(drive, stocked, monkeypatch):
    @dataclass(frozen=True, kw_only=True)
    class Extended(SelectOptions):
        longest: Annotated[int, Option("Longest", "The most words a sentence.", least=3)] = 40
        tone: Annotated[str, Option("Tone", "Register.", choices=("casual", "formal"))] = "formal"
        rush: Annotated[bool, Option("Rush [job]", "Ask for it by tomorrow.")] = False

    received = []
    monkeypatch.setitem(JOB_OPTIONS, "select", Extended)
    monkeypatch.setattr(Project, "select", takes(Extended)(lambda self, it: received.append(it)))

    async def scenario(user):
        await user.press("2")
        assert (user.field("longest").value, user.field("tone").chosen) == ("40", "formal")
        await user.fill(longest=2)
        await user.until("Longest")  # scrolled into view
        assert "The most words a sentence." in user.screen
        await user.press("enter")
        assert user.told[-1] == ("error", "Longest must be a whole number from 3 up, not '2'.")
        await user.fill(budget=50, rate="0.2", options="k=2", longest=12)
        await user.press("tab", "tab", "space")
        await user.until("Rush [job]")
        await user.press("ctrl+r")

    drive(stocked.folder, scenario, size=(80, 24))
    given = {"words": 50, "rate": "0.2", "options": {"k": "2"}, "longest": 12, "rush": True}
    assert received == [Extended("coverage", **given)]


@pytest.mark.slow
def test_a_name_starts_no_job_but_a_test_set_whichever_strategy_is_highlighted(drive, stocked):
    async def scenario(user):
        await user.press("2")
        await user.fill(name="tickets")
        await user.press("enter")
        assert "goes with --for test" in user.told[-1][1]
        assert stocked.jobs() == []
        await user.press("escape", "T")  # a copy, but one that names no command
        assert "Trust" not in user.screen

        await user.press("j", "j", "j", "j")
        assert "! lc needs a model" in user.screen
        user.field("purpose").value = "test"
        await user.until("A test set is drawn at random")
        assert "Ready to start" in user.screen
        await user.fill(budget=80)
        await user.press("enter")

    drive(stocked.folder, scenario, size=(80, 24))
    assert (stocked.batch().strategy, stocked.batch().test_set) == ("random", "tickets")


@pytest.mark.slow
def test_a_project_from_elsewhere_is_trusted_after_a_look_at_its_commands(drive, stocked, tmp_path):
    with (stocked.folder / "corpusal.toml").open("a") as settings:
        settings.write(
            '\n[engine]\nname = "command"\ntrain = ["true", "[/b]", "{model}", "{source}",'
            ' "{target}"]\ntranslate = ["cp", "{source}", "{output}"]\n'
        )
    project = Project(shutil.copytree(stocked.folder, tmp_path / "received"))

    async def scenario(user):
        await user.press("2", "l")
        assert "You did not make this project here" in user.screen
        assert "T trusts the project" in user.screen
        await user.press("T", "enter")
        assert "true '[/b]' '{model}'" in user.screen
        assert "cp '{source}' '{output}'" in user.screen
        await user.press("escape")
        assert not project.is_trusted
        await user.press("T", "tab", "tab", "enter")
        assert "Ready to start" in user.screen
        assert "Trust" not in user.screen

    drive(project.folder, scenario, size=(80, 24))
    assert project.is_trusted
