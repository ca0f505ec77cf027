"""A damaged project is named as such, and comes back with all that was paid for."""

import gzip
import json
import os
import shutil
import signal
import threading
from pathlib import Path

import duckdb
import pytest

from corpusal import Project
from corpusal.demo.sample import generate_pairs
from corpusal.errors import ProjectError, QueryError
from corpusal.store.checking import unreadable_tables
from corpusal.store.second_copy import SecondCopy

pytestmark = pytest.mark.slow

FILE = "corpusal.duckdb"
LEDGER = (
    "FROM orders",
    "FROM returns",
    "FROM batches",
    "SELECT * EXCLUDE (origin) FROM selections",
    "FROM translations WHERE origin NOT LIKE '%.parquet'",
)
TEXT = (
    "SELECT source, target, state, flag, copies FROM sentences",
    "FROM ngram_counts",
    "SELECT name, position, source, target FROM test_sets",
)
CORPUS = {"labeled": 60, "test": 20}


def rows(project, queries):
    return [sorted(project.sql(query).rows(), key=repr) for query in queries]


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    """Accepted, held, refused, corrected, cancelled and pending rows; and an early snapshot."""
    folder = tmp_path_factory.mktemp("damage")
    generate_pairs(300, seed=4).write_parquet(folder / "corpus.parquet")
    project = Project.create(folder / "project", source="en", target="es", rate="0.123456")
    project.add_corpus(folder / "corpus.parquet", **CORPUS)
    project.snapshot(folder / "early.duckdb")
    project.select("sss", sentences=30, vendor="north")
    project.export(folder / "sent.tsv", due="2031-02-03")
    lines = project.selections().select("sentence_id", "source").rows()
    back = [f"{id}\t{source}" for id, source in lines[:3]]  # copies, which are held
    (folder / "copies.tsv").write_text("\n".join(["id\ttarget", *back]))
    project.import_translations(folder / "copies.tsv")
    owned = project.sql("SELECT min(id) FROM sentences WHERE state = 'labeled'").item()
    typed = {id: f'«Ñandú» "{id}" \\n \' 漢\u00a0字' for id, _ in lines[3:20]}
    project.enter_translations(typed | {owned: "Corregida."})
    project.refuse([lines[0][0], lines[3][0]])
    project.exclude(f"id = {lines[4][0]}")
    project.cancel(project.select("random", sentences=5).batch)
    return project.folder, rows(project, LEDGER), rows(project, TEXT)


@pytest.fixture
def project(sound, tmp_path):
    return Project(shutil.copytree(sound[0], tmp_path / "project"))


def flip(path, offset):
    with path.open("r+b") as file:
        file.seek(offset)
        byte = file.read(1)[0]
        file.seek(offset)
        file.write(bytes([byte ^ 4]))


def spoil(project, table):
    """Flip a bit in each block of a table. Blocks follow three headers of 4 kB."""
    query = f"SELECT DISTINCT block_id FROM pragma_storage_info('private.{table}')"
    for block in project.sql(f"{query} WHERE block_id >= 0")["block_id"]:
        flip(project.folder / FILE, 3 * 4096 + block * 262_144 + 100)


def tamper(project, statement):
    with duckdb.connect(project.folder / FILE) as duck:
        duck.execute(statement)


HARM = {
    "missing": lambda p, _: (p.folder / FILE).unlink(),
    "truncated": lambda p, _: os.truncate(p.folder / FILE, 5000),
    "an old backup": lambda p, sound: shutil.copy(sound.parent / "early.duckdb", p.folder / FILE),
    "sentence": lambda p, _: spoil(p, "sentence"),
}


@pytest.mark.parametrize("harm", HARM)
def test_the_ledger_comes_back_whole(project, sound, cli, harm):
    folder, ledger, text = sound
    HARM[harm](project, folder)
    damaged = harm != "missing" and (project.folder / FILE).read_bytes()
    assert "corpusal recover" in cli("sql", "FROM sentences", code=1).stderr
    assert "damaged" in cli("check", code=1).stdout

    recovered = Project.recover(project.folder)
    assert recovered.after.problems == ()
    assert rows(project, LEDGER) == ledger
    assert damaged == (bool(recovered.kept_aside) and (recovered.kept_aside / FILE).read_bytes())
    wanted = [(file.command, file.path) for file in recovered.after.add_again]
    if harm == "an old backup":
        assert (wanted, rows(project, TEXT)) == ([], text)
    else:
        assert wanted == [("add corpus", str(folder.parent / "corpus.parquet"))]


def test_adding_the_named_files_again_restores_the_text(project, sound, cli):
    folder, ledger, text = sound
    spoil(project, "pool_line")
    assert f"corpusal add corpus {folder.parent / 'corpus.parquet'}" in cli("recover").stdout
    project.add_corpus(folder.parent / "corpus.parquet", **CORPUS)
    assert (rows(project, LEDGER), rows(project, TEXT)) == (ledger, text)
    checked = project.check()
    assert (checked.problems, checked.add_again) == ((), ())


@pytest.mark.parametrize(
    ("statement", "problem"),
    [
        ("UPDATE private.selection SET returned = true WHERE rank = 30", "Billed lines with no"),
        ("UPDATE private.selection SET returned = false WHERE rank = 9", "are not billed: 1"),
        ("DELETE FROM private.translation WHERE row_id = 9", "without their one translation: 1"),
        ("DELETE FROM private.purchase_order WHERE id = 2", "in no order of their batch: 5"),
        ("UPDATE private.ngram_count SET pool = pool + 1 WHERE id < 3", "n-gram counts: 3"),
        ("UPDATE private.sentence SET source = 'Other'", "sentence differs from its copy"),
    ],
)
def test_check_names_what_does_not_add_up(project, statement, problem):
    tamper(project, statement)
    assert problem in " ".join(project.check().problems)


def test_wrong_sums_are_mended_even_without_the_second_copy(project, sound):
    tamper(
        project,
        """
        UPDATE private.selection SET returned = NOT returned WHERE batch = 1 AND rank IN (9, 30);
        DELETE FROM private.translation WHERE row_id = 10;
        DELETE FROM private.ngram_count WHERE id < 50
        """,
    )
    shutil.rmtree(project.folder / "backups")
    assert Project.recover(project.folder).lost == ()
    assert (rows(project, LEDGER), rows(project, TEXT)) == sound[1:]


def test_check_reads_the_index_of_a_key(project):
    """Every block that holds neither rows nor the catalogue is free, or is such an index."""
    tables = project.sql("SELECT table_name FROM duckdb_tables()")["table_name"]
    listings = [f"pragma_storage_info('private.{table}')" for table in tables]
    used = " UNION ".join(
        f"SELECT block_id FROM {each}" for each in [*listings, "pragma_metadata_info()"]
    )
    blocks = (project.folder / FILE).stat().st_size // 262_144
    others = f"FROM range({blocks}) EXCEPT ({used})"
    for (block,) in project.sql(others).rows():
        flip(project.folder / FILE, 3 * 4096 + block * 262_144 + 100)
    with project._database.reading() as db:
        assert "experiment" in unreadable_tables(db)  # of one row, which statistics would find


def test_a_damaged_second_copy_is_written_again(project, cli):
    (chunk,) = (project.folder / "backups" / "ledger").glob("returned_row-*")
    whole = chunk.read_bytes()
    flip(chunk, 50)
    assert "returned_row" in json.loads(cli("check", "--json", code=1).stdout)["problems"][0]
    assert "Nothing was lost" in cli("recover").stdout
    assert chunk.read_bytes() == whole


def test_text_that_is_edited_in_place_reaches_the_copy(project):
    with project._database.writing() as db:
        db.run("UPDATE private.returned_row SET target = 'Otra.' WHERE status = 'held'")
    (chunk,) = (project.folder / "backups" / "ledger").glob("returned_row-*")
    assert gzip.decompress(chunk.read_bytes()).count(b'"target":"Otra."') == 2


def test_an_action_rewrites_only_its_part_of_the_copy(project):
    copy = project.folder / "backups" / "ledger"
    before = {path.name for path in copy.iterdir()}
    project.update_order(1, invoiced="12.345678")
    changed = {path.name.split("-")[0] for path in copy.iterdir() if path.name not in before}
    assert changed - {"action"} == {"purchase_order"}
    assert len([*copy.iterdir()]) == len(before)


def test_removal_reaches_the_copies(project, sound, tmp_path):
    source = project.selections(1)["source"][10]
    (project.folder / "backups" / "format-4.duckdb").write_text(source)
    (project.folder / "backups" / "damaged-2030-01-01-1").mkdir()
    (project.folder / "backups" / "damaged-2030-01-01-1" / FILE).write_text(source)
    (project.folder / "backups" / "ledger" / "left-by-a-kill").write_text(source)

    def holders():
        files = [path for path in (project.folder / "backups").rglob("*") if path.is_file()]
        texts = [
            gzip.decompress(f.read_bytes()) if f.suffix == ".gz" else f.read_bytes() for f in files
        ]
        return sum(source.encode() in text or "Ñandú".encode() in text for text in texts)

    assert holders() == 6
    project.cancel(1)
    project.remove(sound[0].parent / "corpus.parquet", with_translations=True)
    assert holders() == 0
    assert project.check().problems == ()


@pytest.mark.parametrize(("cut", "seed"), [(0, 77), (5, None)])
def test_a_log_that_was_left_is_folded_in_by_reading(project, tmp_path, cut, seed):
    tamper(
        project,
        "PRAGMA disable_checkpoint_on_shutdown; UPDATE private.experiment SET seed = 77",
    )
    log = project.folder / f"{FILE}.wal"
    os.truncate(log, log.stat().st_size - cut)  # as a kill in the middle of the commit does
    project.status()
    assert not log.exists()
    with duckdb.connect(shutil.copy(project.folder / FILE, tmp_path / "alone.duckdb")) as alone:
        assert alone.sql("SELECT seed FROM experiments").fetchall() == [(seed,)]


def test_an_action_that_is_only_in_the_log_is_not_called_done(project, monkeypatch):
    confirm = SecondCopy.confirm

    def confirm_and_break_checkpoints(copy):
        confirm(copy)
        with project._database.reading() as db:  # which is the open transaction's connection
            db.run("SET debug_checkpoint_abort = 'before_header'")

    monkeypatch.setattr(SecondCopy, "confirm", confirm_and_break_checkpoints)
    with pytest.raises(ProjectError, match=r"stored, but so far only in .*\.wal"):
        project.update_order(1, invoiced=7)
    assert project.order(1).invoiced == 7
    assert not (project.folder / f"{FILE}.wal").exists()


@pytest.mark.parametrize(
    ("moment", "message", "held"),
    [("prepare", "Nothing was stored", 2), ("confirm", "(accept) had been stored", 0)],
)
def test_ctrl_c_says_whether_the_action_was_stored(
    project, cli, monkeypatch, moment, message, held
):
    real = getattr(SecondCopy, moment)

    def interrupted(*arguments, **keywords):
        signal.raise_signal(signal.SIGINT)
        return real(*arguments, **keywords)

    monkeypatch.setattr(SecondCopy, moment, interrupted)
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        assert message in cli("returns", "accept", "--all", code=130).stderr
    finally:
        signal.signal(signal.SIGINT, usual)
    assert project.status().held == held


def test_ctrl_c_during_a_statement_is_a_keyboard_interrupt(project):
    stopped = threading.Event()

    def press_until_it_stops():  # Python drops a KeyboardInterrupt that lands in a finaliser
        for delay in (0.3, 5, 5, 5):
            if not stopped.wait(delay):
                signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt), project._database.writing() as db:
            threading.Thread(target=press_until_it_stops).start()
            try:
                db.run("SELECT sum(hash(range)) FROM range(1e9::BIGINT)")  # some seconds
            finally:
                stopped.set()
    finally:
        signal.signal(signal.SIGINT, usual)


def test_a_read_only_project_gives_a_snapshot(project, tmp_path, monkeypatch):
    for name in (".corpusal.lock", ".corpusal.gate"):  # not even root can open these
        (project.folder / name).unlink()
        (project.folder / name).mkdir()
    monkeypatch.setattr(
        os, "access", lambda path, mode: not Path(path).is_relative_to(project.folder)
    )
    with duckdb.connect(Project(project.folder).snapshot(tmp_path / "copy.duckdb")) as copy:
        assert copy.sql("SELECT count(*) FROM orders").fetchall() == [(2,)]


def test_a_query_that_only_speaks_of_damage_is_not_taken_for_it(project):
    with pytest.raises(QueryError):
        project.sql("SELECT 'Corrupt database file'::INTEGER")


def test_a_lost_glossary_is_named_and_can_be_added_again(project, write):
    project.add_glossary(glossary := write("terms.csv", ["en,es", "valve,válvula"]))
    spoil(project, "term")
    lost = Project.recover(project.folder).after.add_again
    assert ("add glossary", "terms.csv") in [(file.command, file.name) for file in lost]
    project.add_glossary(glossary)
    assert project.sql("SELECT source, target FROM glossary").rows() == [("valve", "válvula")]
    assert "terms.csv" not in [file.name for file in project.check().add_again]
