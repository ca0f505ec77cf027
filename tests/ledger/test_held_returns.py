"""A doubtful row is kept, but neither billed nor trained on, until somebody decides."""

import pytest

from corpusal.errors import UsageError

GOOD = {1: "Abre la puerta", 2: "Cierra la ventana"}


def training(project):
    query = "SELECT id, target FROM sentences WHERE state = 'labeled'"
    return dict(project.sql(query).rows())


def billed(project):
    return project.order(1).accepted_words


def test_held_rows_wait_for_the_user_or_the_vendor(sent, answer):
    back = answer("out.tsv", "1.tsv", {1: GOOD[1], 2: "Cierra {0}", 3: "Wait for me", 4: "Lee {1}"})
    result = sent.import_translations(back)
    assert (result.accepted, result.held, billed(sent), training(sent)) == (1, 3, 3, {1: GOOD[1]})
    assert sent.status().next_step.command == "corpusal returns list"
    assert sent.import_translations(back).action is None

    assert sent.accept(where="problem = 'copied source'").words == 3
    assert sent.refuse([4]).words == 0
    sent.import_translations(answer("out.tsv", "2.tsv", {2: GOOD[2]}))
    assert (billed(sent), training(sent)) == (9, {**GOOD, 3: "Wait for me"})
    assert sent.import_translations(back).action is None  # neither the refused nor the mended row
    assert sent.sql("SELECT sentence_id, status FROM queries ORDER BY 1").rows() == [
        (2, "replaced"), (3, "accepted"), (4, "refused"),
    ]  # fmt: skip
    assert sent.order(1).pending_words == 3


def test_an_accepted_row_can_be_refused_and_accepted_again(sent, answer):
    sent.import_translations(answer("out.tsv", "1.tsv", GOOD))
    sent.import_translations(answer("out.tsv", "2.tsv", {1: "Abra la puerta"}))
    with pytest.raises(UsageError, match="no such held row"):
        sent.refuse(order=1)
    assert sent.refuse([1]).rows == 2
    assert (billed(sent), training(sent), sent.batch().pending) == (3, {2: GOOD[2]}, 3)
    sent.accept([1])
    assert (billed(sent), training(sent)[1]) == (6, "Abra la puerta")


def test_a_new_file_can_go_back_but_an_old_one_cannot(sent, answer):
    first = answer("out.tsv", "1.tsv", GOOD)
    sent.import_translations(first)
    sent.import_translations(answer("out.tsv", "2.tsv", {1: "Abra la puerta"}))
    assert sent.import_translations(first.rename(first.with_name("copy.tsv"))).action is None

    grown = sent.import_translations(answer("out.tsv", "3.tsv", {**GOOD, 3: "Espérame"}))
    assert (grown.accepted, [q.problem for q in grown.queries]) == (
        1,
        ["goes back to an earlier version"],
    )
    assert training(sent)[1] == "Abra la puerta"
    sent.refuse()

    assert sent.import_translations(answer("out.tsv", "4.tsv", {1: GOOD[1]})).corrected == 1
    assert (training(sent)[1], billed(sent)) == (GOOD[1], 9)


def test_comments_are_kept_and_empty_rows_are_no_queries(sent, write):
    lines = [
        "id\ttarget\tTranslator's comment",
        f"1\t{GOOD[1]}\tinformal",
        "2\t\twhich one?",
        "3\t\t",
    ]
    result = sent.import_translations(write("in.tsv", lines))
    assert (result.queries, result.comments) == ((), 2)
    assert sent.returns()["sentence_id", "status", "comment"].rows() == [
        (1, "accepted", "informal"), (2, "skipped", "which one?"),
    ]  # fmt: skip
    assert sent.import_translations(write("in.tsv", lines)).action is None


def test_held_work_goes_with_its_import_and_guards_its_pool(sent, answer):
    sent.cancel(1)
    action = sent.import_translations(answer("out.tsv", "late.tsv")).action
    with pytest.raises(UsageError, match=f"action {action} imported"):
        sent.undo(1)
    sent.undo(action)
    assert sent.returns().is_empty()


def test_a_mended_delivery_undoes_no_correction(sent, answer):
    delivery = {**GOOD, 3: "Espérame", 4: "Lee este libro"}
    sent.import_translations(answer("out.tsv", "1.tsv", delivery))
    sent.import_translations(answer("out.tsv", "2.tsv", {1: "Abra la puerta"}))
    result = sent.import_translations(answer("out.tsv", "3.tsv", delivery | {4: "Lea este libro"}))
    assert (result.corrected, result.held, training(sent)[1]) == (1, 1, "Abra la puerta")


def test_a_held_row_is_back_once_its_replacement_is_refused(sent, answer):
    sent.import_translations(answer("out.tsv", "1.tsv", {1: "Open the door"}))
    sent.import_translations(answer("out.tsv", "2.tsv", {1: "TODO"}))
    sent.refuse([1])
    sent.accept([1])
    assert training(sent) == {1: "Open the door"}
    with pytest.raises(UsageError, match="No held or refused row"):
        sent.accept([10**20])


def test_queries_quote_only_what_went_out(sent, write, tmp_path):
    back = write("in.tsv", ["id\ttarget", "1\tTODO", "5\tCanta algo"])
    sent.import_translations(back, order=1, queries=tmp_path / "q.tsv")
    written = (tmp_path / "q.tsv").read_text()
    assert "Open the door" in written and "Canta algo" in written and "Sing a song" not in written
