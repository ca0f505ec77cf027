import json

import openpyxl
import pytest

from corpusal.errors import InputError, UsageError

pytestmark = pytest.mark.slow


@pytest.fixture
def project(trained):
    return trained


def ranks(project):
    found = project.sql("SELECT ranker, translation_id, rank FROM oov_rankings")
    return {(ranker, number): rank for ranker, number, rank in found.iter_rows()}


def test_a_workbook_goes_out_and_comes_back(project, cli, tmp_path):
    path = tmp_path / "ranking.xlsx"
    cli("oov", "export", "-o", path)
    book = openpyxl.load_workbook(path)
    header, *rows = book.active.rows
    assert (
        " ".join(cell.value for cell in header) == "id sentence source word translation rank ranker"
    )
    assert all(f"«{row[3].value}»" in row[2].value for row in rows)
    for row, rank in zip(rows, [1, 2.0, " 3 ", "X", "discard"], strict=False):
        row[5].value = rank
    rows[0][6].value = "Ann"
    book.save(path)

    done = json.loads(cli("oov", "import", path, "--json").stdout)
    assert (done["read"], done["new"], done["blank"]) == (len(rows), 5, len(rows) - 5)
    assert ranks(project) == {("Ann", rows[at][0].value): r for at, r in enumerate([1, 2, 3, 5, 5])}
    assert "0 new ranks, 0 changed, 5 as before" in cli("oov", "import", path).stdout
    assert "has changed since" in cli("oov", "export", "-o", path, code=1).stderr

    cli("oov", "export", "-o", tmp_path / "ann.tsv", "--ranker", "Ann")
    assert project.oov_import(tmp_path / "ann.tsv").unchanged == 5
    assert project.oov_import(tmp_path / "ann.tsv", ranker="Bo").new == 5


def test_a_damaged_file_changes_nothing(project, write):
    project.oov_rank({1: 1, 2: 2}, ranker="ann")
    second = project.oov_tasks()[0].translations[1].text
    for row, message in [
        ("2\tgood\t\t", "line 3: 'good' is no rank"),
        ("2\t0\t\t", "line 3: '0' is no rank"),
        ("2\t1.5\t\t", "line 3: '1.5' is no rank"),
        ("9999\t1\t\t", "line 3: this project has no translation with the id '9999'"),
        ("\t1\t\t", "line 3: this project has no translation"),
        ("1\t4\t\t", "line 3: line 2 gives translation 1 another rank"),
        ("2\t1\tsomething else\t", f"line 3: translation 2 is {second!r}"),
    ]:
        path = write("r.tsv", ["id\trank\ttranslation\tranker", "1\t3\t\t", row])
        with pytest.raises(InputError, match=message):
            project.oov_import(path, ranker="ann")
    for name, content, message in [
        ("r.tsv", "id\tscore\n1\t1\n", "no column is named rank"),
        ("r.tsv", "id\trank\n1\t\n", "it has no ranks"),
        ("r.tsv", "id\trank\tranker\n1\t1\tann\n1\t1\tbo\n2\t1\t\n", "line 4: .*column ranker"),
        ("r.tsv", "", "empty"),
        ("r.xlsx", b"PK\x03\x04 cut off", "r.xlsx"),
    ]:
        with pytest.raises(InputError, match=message):
            project.oov_import(write(name, content))
    assert ranks(project) == {("ann", 1): 1, ("ann", 2): 2}


def test_a_file_without_a_name_cannot_replace_somebody_elses_ranks(project, write):
    assert project.oov_import(write("ann/r.csv", "id;rank\n1;1\n")).rankers == ("r",)
    other = write("bo/r.csv", "id;rank\n1;2\n")
    with pytest.raises(InputError, match="--ranker"):
        project.oov_import(other)
    assert project.oov_import(other, ranker="r").changed == 1
    assert ranks(project) == {("r", 1): 2}


def test_an_export_spares_a_file_that_it_cannot_read(project, write):
    path = write("ranking.tsv", ["id\trank (1-4)", "1\t2"])
    before = path.read_bytes()
    with pytest.raises(InputError, match="somebody's work"):
        project.oov_export(path)
    assert path.read_bytes() == before


def test_ranks_can_be_changed_and_taken_back(project):
    project.oov_rank({1: 1, 2: 5}, ranker="ann")
    project.oov_rank({1: 3}, ranker="bo")
    project.oov_rank({1: None, 2: 4}, ranker=" ann ")
    for wrong, ranker in (({1: 6}, "ann"), ({1: 1, 9999: 1}, "ann"), ({1: 1}, " ")):
        with pytest.raises(UsageError):
            project.oov_rank(wrong, ranker=ranker)
    assert ranks(project) == {("ann", 2): 4, ("bo", 1): 3}
    assert [each.rank for each in project.oov_tasks(ranker="bo")[0].translations[:2]] == [3, None]
    with pytest.raises(UsageError, match="no batch 2"):
        project.oov_tasks(2)


def test_removed_text_leaves_nothing_behind(project, cli):
    project.oov_rank({1: 1}, ranker="ann")
    assert "People have ranked" in cli("remove", "--origin", "pool.tsv", code=1).stderr
    added = next(each for each in project.history() if each.kind == "add pool")
    assert "People have ranked" in cli("undo", added.id, code=1).stderr
    assert ranks(project) == {("ann", 1): 1}
    cli("remove", "--origin", "pool.tsv", "--with-translations")
    for table in ("sentence", "translation", "option", "rank"):
        assert project.sql(f"FROM private.oov_{table}").is_empty()
    assert project.oov_batches()[0].sentences == 0
