"""Bringing an older project up to date: the migrations, and what they cannot do in SQL."""

from collections.abc import Collection

from corpusal.corpus.indexing import index_again
from corpusal.runtime import progress
from corpusal.store import Connection, Database
from corpusal.store.migrations import migrate
from corpusal.store.states import settle
from corpusal.text.languages import base_language


def upgrade(database: Database) -> None:
    with database.writing() as db, progress.task("Upgrading the project"):
        _complete(db, migrate(db))


def _complete(db: Connection, applied: Collection[int]) -> None:
    ((source, case_fold),) = db.rows("SELECT source, case_fold FROM private.project")
    if source is None:  # no text yet
        return
    if 5 in applied:
        if source.lower().replace("_", "-").partition("-")[0] != base_language(source):
            index_again(db, source, case_fold)  # such as `eng`, which had no rules of its own
            settle(db)
        _count_lines_trained_on(db)


def _count_lines_trained_on(db: Connection) -> None:
    query = """
        UPDATE private.quality SET trained_on = private.lines_trained_on($model, $name)
        WHERE model_id = $model AND test_set = $name
    """
    for model, name in db.rows("SELECT DISTINCT model_id, test_set FROM private.quality"):
        db.run(query, model=model, name=name)
