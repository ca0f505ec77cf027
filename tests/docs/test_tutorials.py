"""The tutorials' `console` blocks, run as a reader would type them."""

import re
import shlex
import subprocess
from pathlib import Path

import polars as pl
import pytest
from typer.testing import CliRunner

from corpusal import Project
from corpusal.cli import app
from corpusal.demo import preparation

ROOT = Path(__file__).parents[2]


def steps(page):
    """Each command of the page, with the lines of output that are shown for it."""
    blocks = re.findall(r"```console\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
    shown = [step.splitlines() for step in re.split(r"(?m)^\$ ", "".join(blocks))[1:]]
    return [(command, lines) for command, *lines in shown]


def words(text):
    """Without figures, which vary with the processor and with the picks."""
    return re.findall(r"[a-z]{2,}", re.sub(r"ORD\S+", "", text))


@pytest.fixture
def follow(tmp_path, monkeypatch, one_worker):
    """Runs a page's commands, compares how each shown line starts, and returns all the output."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")  # threads crawl beside other tests

    def follow(page):
        transcript = ""
        for command, shown in steps(page):
            if quote := re.search(r"Quote for .* = ([\d.]+)", transcript):  # as the page says
                command = re.sub(r"--invoiced \S+", f"--invoiced {quote[1]}", command)
            program, *arguments = shlex.split(command)
            if program == "cd":
                monkeypatch.chdir(*arguments)
            elif program != "corpusal":
                subprocess.run(command, shell=True, check=True)
            else:
                result = CliRunner().invoke(app, arguments, catch_exceptions=False)
                assert result.exit_code == 0, f"{command}\n{result.output}"
                transcript += result.output
                if arguments[:2] != ["batch", "show"]:  # its rows are the picks' own text
                    printed = iter(words(result.output))
                    for line in shown:
                        assert all(word in printed for word in words(line)[:5]), result.output
        return transcript

    return follow


@pytest.mark.slow
def test_the_first_purchase(follow):
    transcript = follow("docs/first-purchase.md")
    project = Project.find()
    [(state, cost, invoiced)] = project.sql(
        "SELECT state, accepted_cost, invoiced FROM orders"
    ).rows()
    assert state == "closed"
    assert 199 <= cost == invoiced <= 200
    assert project.sql("SELECT count(*) FROM sentences WHERE flag = 'rejected'").item() > 0
    assert project.sql("SELECT target FROM returns WHERE status != 'accepted'").item() == "TODO"
    for line in ("+ held 1 +", "= accepted 1 (", "which agrees"):
        assert line in transcript
    before, after = project.sql("SELECT value FROM metrics WHERE metric = 'bleu' ORDER BY model")[
        "value"
    ]
    assert after > before + 5
    assert Path("reports/live/report.html").is_file()
    assert Path("reports/live/test-bleu.png").is_file()


@pytest.mark.slow
def test_the_first_study(follow, monkeypatch):
    brief = preparation._TOY_ENGINE.replace("max_updates = 300", "max_updates = 40")
    monkeypatch.setattr(preparation, "_TOY_ENGINE", brief)
    follow("docs/first-study.md")
    summary = pl.read_csv("reports/paper/summary.csv").filter(metric="bleu")
    assert sorted(summary["strategy"]) == ["dwds", "random", "rttl"]
    assert summary["p_value"].count() == 2
    assert Path("reports/paper/report.html").is_file()


def test_the_readme_shows_a_part_of_the_first_purchase():
    tutorial = dict(steps("docs/first-purchase.md"))
    assert steps("README.md")
    for command, shown in steps("README.md"):
        assert set(shown) <= set(tutorial[command])


def test_files_only_takes_no_data(cli, tmp_path):
    result = cli("demo", tmp_path / "new", "--files-only", "--data", "a.en", "a.fr", code=1)
    assert "built-in sample" in result.stderr
    assert not (tmp_path / "new").exists()
