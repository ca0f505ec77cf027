"""A row changes existing text only if its source or its order confirms it."""

import polars as pl
import pytest

from corpusal.demo.sample import generate_pairs

FIRST = {1: "Abre la puerta", 2: "Cierra la ventana", 3: "Espérame", 4: "Lee este libro"}


def targets(project):
    return dict(project.sql("SELECT id, target FROM sentences WHERE target IS NOT NULL").rows())


def test_row_numbers_do_not_replace_the_memory(project, write, cli):
    memory = ["Good night\tBuenas noches", "The red car\tEl coche rojo", "A cold day\tUn día frío"]
    project.add_labeled(write("memory.tsv", ["en\tes", *memory]))
    before = targets(project)
    back = write("back.csv", ["#,target", "1,Abre la puerta", "2,Cierra la ventana", "3,Espérame"])
    shown = cli("import", back, "--accept-doubtful").stdout
    assert "corrected 0 + held 3" in shown
    assert "only an id, and the ids seem to number the rows" in shown
    assert targets(project) == before


@pytest.mark.parametrize("numbers", [(2, 3, 4, 5, 6), (1, 2, 4, 5, "Total"), (4, 70, 81, 93, 99)])
def test_ids_that_only_happen_to_be_of_an_order_are_not_billed(sent, write, numbers):
    targets = ["Buenas noches", "El coche rojo", "Un día frío", "Tengo hambre", "Hasta luego"]
    rows = (f"{number},{target}" for number, target in zip(numbers, targets, strict=True))
    taken = sent.import_translations(write("back.csv", ["#,target", *rows]), order=1)
    assert (taken.accepted, taken.held > 0) == (0, True)


def test_a_mistyped_id_does_not_replace_another_vendors_work(pooled, write, answer, tmp_path):
    project = pooled(tables="[vendors]\nnorth = 0.1\nsouth = 0.2")
    project.select("random", sentences=1, where="id = 1", vendor="north")
    project.export(tmp_path / "north.tsv")
    project.import_translations(answer("north.tsv", "north-back.tsv"))
    project.select("random", sentences=3, where="id > 2", vendor="south")
    project.export(tmp_path / "south.tsv")
    back = write("back.tsv", ["id\ttarget", "4\tLee este libro", "1\tCanta algo", "3\tEspérame"])
    taken = project.import_translations(back, queries=tmp_path / "queries.tsv")
    assert (taken.accepted, taken.corrected, taken.held) == (2, 0, 1)
    assert targets(project)[1] == "Abre la puerta"
    # The answered queries would otherwise confirm the wrong id.
    queries = pl.read_csv(tmp_path / "queries.tsv", separator="\t")
    assert queries.select("id", "source", "order").rows() == [(1, None, None)]


def test_a_mistyped_id_is_not_billed_to_another_order(sent, write, tmp_path):
    sent.select("random", sentences=1, vendor="south", rate=1)
    sent.export(tmp_path / "south.tsv")
    back = write(
        "back.tsv", ["id\ttarget", "2\tCierra la ventana", "5\tLee este libro", "3\tEspérame"]
    )
    assert sent.import_translations(back).held == 1
    assert [order.accepted_words for order in sent.orders()] == [6, 0]


def test_two_rows_with_one_id_are_both_held(sent, write):
    back = write("back.tsv", ["id\ttarget", "2\tCierra la ventana", "2\tLee este libro"])
    assert sent.import_translations(back, order=1).held == 2


@pytest.mark.parametrize("sign", ["source", "order", "batch"])
def test_a_correction_is_taken_once_something_confirms_it(sent, write, answer, sign):
    sent.import_translations(answer("out.tsv", "back.tsv"))
    bare = write("bare.tsv", ["id\ttarget", "2\tCierre la ventana"])
    assert sent.import_translations(bare).held == 1
    if sign == "source":
        again = sent.import_translations(answer("out.tsv", "new.tsv", {2: "Cierre la ventana"}))
    else:
        again = sent.import_translations(bare, **{sign: 1})
    assert (again.corrected, sent.status().held) == (1, 0)


def test_a_file_that_was_undone_does_not_overwrite_its_corrections(sent, answer):
    first = sent.import_translations(back := answer("out.tsv", "back.tsv"))
    sent.import_translations(answer("out.tsv", "mended.tsv", {2: "Cierre la ventana"}))
    sent.undo(first.action)
    again = sent.import_translations(back)
    assert (again.accepted, again.corrected, again.held) == (3, 0, 1)
    assert targets(sent) == FIRST | {2: "Cierre la ventana"}


def test_a_shift_is_found_though_the_file_was_sorted_afterwards(project, tmp_path):
    pairs = generate_pairs(200, seed=3)
    pairs.write_parquet(tmp_path / "pool.parquet")
    project.add_corpus(tmp_path / "pool.parquet", labeled=0, test=0)
    project.select("random", sentences=50)
    project.fill(tmp_path / "right.jsonl")
    rows = pl.read_ndjson(tmp_path / "right.jsonl")
    right = rows["target"]
    shifted = rows.with_columns(target=pl.concat([right[:10], right[11:31], right[30:]]))
    shifted.sort("id").write_ndjson(tmp_path / "back.jsonl")
    taken = project.import_translations(tmp_path / "back.jsonl")
    assert set(rows["id"][10:30]) <= set(project.returns(status="held")["sentence_id"])
    assert taken.held <= 22
    assert max(query.sentences for query in taken.queries) >= 20
