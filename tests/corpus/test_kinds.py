"""No word that a user chose steers the logic, and no list of tables falls behind the catalogue."""

import re

import pytest

from corpusal.corpus import rebuilding
from corpusal.selection.corpus_words import CorpusWords
from corpusal.store import find_experiment, read_sql, salvage
from corpusal.store.checking import table_names
from corpusal.store.second_copy import PARTS


def flags(project):
    return project.sql("SELECT flag FROM sentences ORDER BY id")["flag"].to_list()


def test_a_reason_that_reads_like_a_private_flag_releases_nothing(project, write):
    project.add_pool(write("pool.txt", ["Write to ana@example.org today.", "Open the door."]))
    project.exclude("true", reason="private: x")
    assert project.mask() == 0
    project.restore("true")
    assert flags(project) == ["private: email", None]


def test_a_reason_that_reads_rejected_bars_no_near_copy(project, write):
    project.add_pool(write("pool.txt", ["Take 2 of the tablets.", "Take 3 of the tablets."]))
    project.exclude("id = 1", reason="rejected")
    assert project.select("random", sentences=1).sentences == 1


def test_cached_selection_data_goes_with_the_ngram_index(project, write):
    from corpusal.corpus.indexing import index_again

    project.add_pool(write("pool.txt", ["Open the door.", "Close the window."]))
    database, keys = project._database, []
    for _ in range(2):
        with database.writing() as db:
            index_again(db, "en", True)
            live = find_experiment(db)
        keys.append(CorpusWords(database, live).key)
    assert keys[0] != keys[1]


@pytest.mark.parametrize(
    ("column", "script", "elsewhere"),
    [
        (
            "sentence_id",
            "states/forget",
            # Lines are what supplies a sentence; the others outlive it or bar its removal.
            "pool_line held_out_line translation trained_sentence start_sentence",
        ),
        ("origin_id", "history/drop_origins", "sentence"),
        ("experiment_id", "simulation/delete", ""),
        ("model_id", "simulation/delete", "batch oov_batch oov_weights"),
    ],
)
def test_each_table_with_a_key_is_cleared_with_it(project, column, script, elsewhere):
    with project._database.reading() as db:
        tables = set(table_names(db, with_column=column))
    cleared = re.findall(r"(?:DELETE FROM|UPDATE) private\.(\w+)", read_sql(script))
    assert tables - set(cleared) - set(elsewhere.split()) == set()


def test_recovery_knows_every_table(project):
    with project._database.reading() as db:
        tables = set(table_names(db))
    known = {
        *(part.table for part in PARTS),
        *salvage._REBUILT,
        *rebuilding._LINES,
        *rebuilding._OF_SIMULATIONS,
        *(table for group in rebuilding._GROUPS.values() for table in group),
    }
    assert known == tables | {"sentence_state"}  # which only a further language has
