import csv
import io
import json
import subprocess
import sys

import pytest
import typer.main

from corpusal.cli import app

MARKUP = ["He said [sic] no", "Close [/b] it", "Use <script> here", "Red\x1b[31m :smile: text"]


def test_the_loop_from_the_command_line(cli, write, tmp_path):
    def result(*arguments):
        return json.loads(cli(*arguments, "--json").stdout)

    words = [first + second for first in "bdklmnpr" for second in "aeiou"]
    corpus = write("all.tsv", [f"Line {w} here\tLínea {w} aquí" for w in words])
    added = result("add", "corpus", corpus, "--labeled", "25%", "--dev", 2, "--test", 3)
    assert added["files"][0]["parts"] == {"labeled": 10, "pool": 25, "dev": 2, "test": 3}
    assert result("score", "--strategy", "dwds", "--set", "k=2")["sentences"] == 25
    assert "3 sentences, 9 words, costs 0.90" in cli("select", "--money", "1").stdout
    first = result("batch", "show")["selections"][0]
    assert f"new: {first['new_ngrams'][0]['ngram']}" in cli("batch", "show", 1).stdout
    cli("batch", "reject", 1, first["sentence_id"])
    assert "9 words × 0.10 = 0.90" in cli("export", "-o", tmp_path / "b.csv").stdout
    cli("batch", "fill", "-o", tmp_path / "back.xlsx")
    assert "accepted 3 (9 words)" in cli("import", tmp_path / "back.xlsx").stdout
    assert "nothing changed" in cli("import", tmp_path / "back.xlsx").stdout
    assert "nothing changed" in cli("add", "corpus", corpus).stdout
    assert "0.90" in cli("batch", "invoice").stdout
    assert "closed" in cli("batch", "list").stdout
    status = result("status")
    assert (status["labeled"]["sentences"], status["spent"]) == (13, 0.9)
    assert result("undo", 5)["kind"] == "import"
    kinds = [action["kind"] for action in result("history")]
    assert kinds == ["add corpus", "select", "reject", "export", "import"]
    assert result("restore", "--where", "flag = 'rejected'") == {"restored": 1}


def test_text_stays_text(cli, write):
    cli("add", "pool", write("[b]odd.txt", MARKUP))
    cli("select", "--words", 99)
    for command in (["batch", "show"], ["sql", "FROM sentences"]):
        shown = cli(*command).stdout
        assert all(text.replace("\x1b[31m", "") in shown for text in MARKUP)
    assert "[b]odd.txt" in cli("history").stdout
    assert "\\x1b[2J" in cli("sql", "SELECT chr(27) || '[2J'").stdout


def test_sql_formats(cli):
    query = "SELECT 1.5e-8::DOUBLE AS score, sum(2) AS n, 'a,\"b' AS text, NULL AS nothing"
    row = {"score": 1.5e-8, "n": 2, "text": 'a,"b', "nothing": None}
    assert json.loads(cli("sql", query, "--format", "json").stdout) == [row]
    table = list(csv.reader(io.StringIO(cli("sql", query, "--format", "csv").stdout)))
    assert table == [list(row), ["1.5e-08", "2", 'a,"b', ""]]
    assert "1.5e-08" in cli("sql", query).stdout
    assert cli("sql", query, "--format", "text").stdout == '1.5e-08\t2\ta,"b\t\n'
    refused = cli("sql", "SELECT 'a' || chr(10) || 'b'", "--format", "text", code=1)
    assert "line break" in refused.stderr


def test_a_test_set_comes_out_as_the_file_that_went_in(cli, write):
    sources = write("test.en", ['He said, "go".', "", "Café, please.", 'He said, "go".'])
    cli("add", "test", sources, write("test.es", ["Dijo: «ve».", "", "Café.", "Dijo: «ve»."]))
    query = "SELECT source FROM test_sets WHERE name = 'test' ORDER BY position"
    assert cli("sql", query, "--format", "text").stdout_bytes == sources.read_bytes()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["select", "--words", 5], "corpusal add pool"),
        (["export", "-o", "x.tsv"], "corpusal select"),
        (["export", "--batch", "3-1", "-o", "x.tsv"], "--batch takes"),
        (["add", "pool", "absent.txt"], "absent.txt"),
        (["exclude", "--where", "wrds > 3"], "wrds"),
        (["undo"], "no add"),
        (["init", "--source", "en", "--target", "es"], "holds a project already"),
        (["init", "new", "--source", "English", "--target", "es"], "not a language code"),
    ],
)
def test_a_mistake_gets_a_message(cli, arguments, message):
    result = cli(*arguments, code=1)
    assert result.stdout == ""
    assert message in result.stderr


def test_every_command_has_help(cli):
    def paths(command, path):
        yield path
        for name, inner in getattr(command, "commands", {}).items():
            assert inner.help, name
            yield from paths(inner, [*path, name])

    for path in paths(typer.main.get_command(app), []):
        assert "Usage" in cli(*path, "--help").stdout


def test_status_loads_nothing_heavy(project):
    command = [sys.executable, "-X", "importtime", "-m", "corpusal", "status", "-C", project.folder]
    run = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert "duckdb" in loaded
    assert not loaded & {"torch", "numba", "polars", "textual", "sacremoses", "matplotlib"}


def test_what_a_buyer_reads_is_short_and_plain(project, cli, write, tmp_path):
    lines = [f"{'Open the gate and then shut it ' * 8}{word}" for word in map(chr, range(97, 123))]
    assert cli("add", "pool", write("a.txt", lines)).output.count("about people") == 1
    assert "people" not in cli("add", "test", write("t.tsv", ["en\tes", "Wait\tEspera"])).output
    project.select("random", sentences=26, near_copies=True)
    assert "`match` is how alike" in cli("batch", "show").output
    assert max(map(len, cli("export", "-o", tmp_path / "b.csv").stdout.splitlines()[1:])) < 100
    assert f" {project.batch().words:,} " in cli("batch", "invoice").stdout
    assert project.batch().words > 999
