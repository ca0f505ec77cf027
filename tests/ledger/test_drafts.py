from decimal import Decimal

import polars as pl
import pytest

from corpusal.demo.sample import generate_pairs
from corpusal.errors import InputError

DRAFTS = {1: "Abrir la puerta", 2: "Cerrar la ventana", 3: "Espera por mí"}
SOURCES = {1: "Open the door", 2: "Close  the window", 3: "Wait for me"}


@pytest.fixture
def chosen(pooled, once):
    def make():
        project = pooled(tables="[vendors.north]\nrate = 0.2\npost_editing_rate = 0.05\n")
        project.select("random", sentences=3, where="id <= 3", vendor="north")

    return once(make)


def exported(project, drafts, tmp_path):
    project.export(tmp_path / "out.tsv", drafts=drafts)
    return dict(pl.read_csv(tmp_path / "out.tsv", separator="\t").select("id", "draft").rows())


@pytest.mark.parametrize(
    ("name", "header", "row"),
    [
        ("mt.es", [], "{draft}"),
        ("mt.tsv", ["id\tdraft"], "{id}\t{draft}"),
        ("mt.tsv", ["id\tsource\ttarget\tdraft"], "{id}\t{source}\t\t{draft}"),
        ("mt.csv", ["en;es"], "{source};{draft}"),
        ("mt.csv", ["id,source,target"], "9{id},{source},{draft}"),
        ("mt.jsonl", [], '{{"source": "{source}", "draft": "{draft}"}}'),
    ],
)
def test_drafts_come_from_a_file_and_are_billed_as_post_editing(
    name, header, row, chosen, write, tmp_path
):
    ids = chosen.selections()["sentence_id"].to_list() if name == "mt.es" else [3, 1, 2]
    rows = [row.format(id=id, source=SOURCES[id], draft=DRAFTS[id]) for id in ids]
    assert exported(chosen, write(name, [*header, *rows, ""]), tmp_path) == DRAFTS
    assert chosen.orders()[0].quoted_cost == 9 * Decimal("0.05")


@pytest.mark.parametrize(
    ("name", "lines", "message"),
    [
        ("mt.es", ["Uno", "Dos"], "2 lines, but 3 sentences"),
        (
            "mt.tsv",
            ["id\tdraft", *(f"{n}\t{s}" for n, s in SOURCES.items())],
            "copies of the source",
        ),
        ("mt.es", ["Uno", "", "Tres"], "no draft for 1 of the 3"),
        ("mt.tsv", ["id\tdraft", "1\tUno", "5\tCinco"], "no draft for 2 of the 3"),
    ],
)
def test_a_file_that_lacks_a_draft_sends_nothing(name, lines, message, chosen, write, tmp_path):
    with pytest.raises(InputError, match=message):
        exported(chosen, write(name, lines), tmp_path)
    assert (chosen.orders()[0].state, chosen.orders()[0].post_editing) == ("draft", False)


def test_lines_of_other_sentences_are_refused(project, write, tmp_path):
    pairs = dict(generate_pairs(60, seed=1).select("source", "target").rows())
    project.add_pool(write("pool.en", pairs))
    project.select("random", sentences=40)
    drafts = [pairs[source] for source in project.selections()["source"]]
    with pytest.raises(InputError, match="seem to be of other sentences"):
        exported(project, write("mt.es", drafts[:10] + drafts[11:] + ["Algo más."]), tmp_path)
    assert list(exported(project, write("mt.es", drafts), tmp_path).values()) == drafts


def test_a_draft_does_not_leak_what_its_system_was_trained_on(chosen, write, tmp_path):
    lines = ["id\tdraft", "1\tEscriba a ana@example.org", "2\tDos", "3\tTres"]
    assert exported(chosen, write("mt.tsv", lines), tmp_path) == {1: None, 2: "Dos", 3: "Tres"}


def test_a_file_with_no_room_for_drafts_is_not_billed_for_them(chosen, write, tmp_path, notes):
    chosen.export(tmp_path / "out.txt", drafts=write("mt.es", DRAFTS.values()))
    assert chosen.orders()[0].quoted_cost == 9 * Decimal("0.2")
    assert "no room for drafts" in notes.text
