import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import duckdb
import pytest

from corpusal import Project
from corpusal.errors import BusyError, CancelledError, InputError, ProjectError, QueryError
from corpusal.runtime import progress

PROMISED_COLUMNS = {
    "sentences": "id source target state flag words copies origin",
    "translations": "sentence_id target version vendor origin imported_at",
    "experiments": "experiment strategy seed",
    "batches": "experiment batch iteration strategy state sentences words cost signature"
    " created_at",
    "selections": "experiment batch rank sentence_id source target score strategy words state",
    "scores": "experiment iteration strategy sentence_id score",
    "metrics": "experiment iteration test_set metric value low high signature sentences_bought"
    " words_bought",
    "models": "experiment",
    "hypotheses": "experiment",
    "ngram_counts": "ngram n pool labeled",
    "embeddings": "embedder sentence_id vector",
}


def test_the_public_views_have_their_columns(project):
    views = project.views()
    for view, columns in PROMISED_COLUMNS.items():
        assert set(columns.split()) <= set(views[view])


@pytest.mark.parametrize(
    "query",
    [
        "DELETE FROM private.sentence",
        "CREATE TEMP TABLE t AS SELECT 1",
        "COPY sentences TO '{folder}/out.csv'",
        "EXPLAIN ANALYZE COPY sentences TO '{folder}/out.csv'",
        "SELECT 1; COPY sentences TO '{folder}/out.csv'",
        "ATTACH '{folder}/out.db'",
        "SET enable_external_access = true",
        "FROM read_text('{folder}/corpusal.toml')",
        "SELEKT",
        "",
    ],
)
def test_sql_only_reads_the_project(project, query):
    with pytest.raises(QueryError):
        project.sql(query.format(folder=project.folder))
    assert not list(project.folder.glob("out*"))


def test_a_query_can_be_cancelled_while_other_threads_read(project):
    cancel = threading.Event()
    with ThreadPoolExecutor() as threads:
        endless = threads.submit(
            project.sql, "SELECT sum(hash(range)) FROM range(1e13::BIGINT)", cancel=cancel
        )
        assert [project.sql("SELECT 1").item() for _ in range(3)] == [1, 1, 1]
        cancel.set()
        with pytest.raises(CancelledError):
            endless.result()


def test_a_snapshot_stands_alone_in_the_old_storage_format(project, write, tmp_path):
    project.add_pool(write("u.txt", ["It's here"]))
    project.select(words=5)
    copy = project.snapshot(tmp_path / "it's a copy.duckdb")
    with duckdb.connect(copy, read_only=True) as other:
        assert other.sql("SELECT source FROM selections").fetchall() == [("It's here",)]
        tags = other.sql("SELECT tags FROM duckdb_databases() WHERE NOT internal").fetchall()[0][0]
        assert tags["storage_version"].startswith("v1.0.0")
        project.cancel(1)  # the open copy blocks nothing
    with pytest.raises(InputError, match="own files"):
        project.snapshot(project.folder / "corpusal.duckdb")


def test_a_project_can_be_moved_and_is_found_from_below(project, write, tmp_path):
    project.add_pool(write("u.txt", ["Still here"]))
    (project.folder.rename(tmp_path / "moved") / "deep").mkdir()
    assert Project.find(tmp_path / "moved" / "deep").status().pool.sentences == 1


def test_a_newer_or_damaged_project_is_refused(project):
    database = project.folder / "corpusal.duckdb"
    with duckdb.connect(database) as future:
        future.execute("INSERT INTO private.migration VALUES (999)")
    with pytest.raises(ProjectError, match="format 999, from a newer corpusal"):
        Project(project.folder)
    database.write_bytes(b"not a database" * 1000)
    with pytest.raises(ProjectError, match=r"corpusal\.duckdb"):
        Project(project.folder)


def test_dates_beyond_pythons_calendar_come_as_text(project):
    query = "SELECT DATE '9999-12-31' + 1, 'infinity'::TIMESTAMPTZ, DATE '2026-01-31', NULL::DATE"
    late, endless, usual, none = project.sql(query).row(0)
    assert (late, type(endless), usual.year, none) == ("10000-01-01", str, 2026, None)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("budgte = 5", "Did you mean budget"),
        ("budget = 'x'", "number"),
        ("x =", "line 9"),
        ("[engines]", "no table .engines.. Did you mean engine"),
    ],
)
def test_a_wrong_setting_is_named(project, line, message):
    with (project.folder / "corpusal.toml").open("a") as file:
        file.write(line + "\n")
    with pytest.raises(InputError, match=f"corpusal.toml.*{message}"):
        Project(project.folder)


def test_a_writer_names_the_program_in_its_way_and_waits(project, write):
    hold = "import duckdb, sys; c = duckdb.connect(sys.argv[1], read_only=True); print(); input()"
    command = [sys.executable, "-uc", hold, project.folder / "corpusal.duckdb"]
    text = write("u.txt", ["Some text"])
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as client:
        client.stdout.readline()
        with pytest.raises(BusyError, match=f"process {client.pid}"):
            Project(project.folder, timeout=0.1).add_pool(text)
        notes = []
        watcher = progress.Watcher()
        watcher.noted = lambda note: (notes.append(note), client.communicate(b"\n"))
        with progress.watching(watcher):
            assert project.add_pool(text).new == 1
    assert f"process {client.pid}" in notes[0]
