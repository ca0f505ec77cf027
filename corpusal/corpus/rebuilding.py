"""Makes a salvaged database whole: facts that refer to lost ones go, and the rest is derived."""

from corpusal.corpus.indexing import index_again
from corpusal.corpus.screening import screen_all
from corpusal.settings import Settings
from corpusal.store import Connection, read_sql
from corpusal.store.checking import table_names
from corpusal.store.salvage import advance_sequences
from corpusal.store.schemas import LAYERED, SHARED, qualified, suffixed
from corpusal.store.second_copy import PARTS
from corpusal.store.states import forget

_LINES = {
    "term": ["glossary"],
    "pool_line": ["pool"],
    "translation": ["labeled"],
    "held_out_line": ["dev", "test"],
    "personal_sentence": ["pool", "labeled"],
    "person_word": ["pool", "labeled"],
}
# Tables that are of use only together, by what the user calls them.
_GROUPS = {
    "stored scores; `corpusal score` makes them again": ("score_run", "score"),
    "embeddings; `corpusal embed` makes them again": (
        "embedder", "embedding", "neighbour", "searched",
    ),
    "topics; `corpusal topics` finds them again": ("topic",),
    "the aim; set it again with `corpusal aim`": ("aim", "aim_line", "aim_member"),
    "models' translations of the pool": ("pool_hypothesis",),
    "models' scores; `corpusal evaluate` measures them again": ("test_hypothesis", "quality"),
    "the record of what each model was trained on; train again before you trust a score": (
        "trained_sentence", "forgotten_sentence",
    ),
    "the expert's batches and rankings; `corpusal oov import` takes ranked files again": (
        "oov_batch", "oov_sentence", "oov_translation", "oov_option", "oov_rank",
    ),
    "the expert's weights; `corpusal oov train` fits them again": ("oov_weights",),
}  # fmt: skip
_NOT_LINES = ("sentence", "sentence_state", "personal_sentence", "person_word")
_OF_SIMULATIONS = ("experiment", "start", "start_sentence", "simulation", "arm", "coverage")
_SHARED_WITH_SIMULATIONS = ("batch", "selection", "experiment_model")


def mend_text(db: Connection, incomplete: set[str]) -> None:
    """Mark the files to add again, and keep their sentences meanwhile. It works in any format."""
    tables = [t for t in table_names(db, with_column="origin_id") if _bare(t) not in _NOT_LINES]
    supplying = " UNION ".join(f"SELECT DISTINCT origin_id FROM {qualified(t)}" for t in tables)
    returns = "returned_row" if "returned_row" in tables else "translation WHERE copies = 0"
    db.run(f"""
        CREATE OR REPLACE TEMP TABLE supplying AS {supplying};
        CREATE OR REPLACE TEMP TABLE in_ledger AS
        SELECT sentence_id FROM every.selection WHERE experiment_id = 0
        UNION SELECT sentence_id FROM every.{returns};
        CREATE OR REPLACE TEMP TABLE cut (id INTEGER)
        """)
    for own in db.languages():
        roles = [role for table in _of(own, incomplete) for role in _LINES.get(table, ())]
        query = "INSERT INTO cut SELECT id FROM private.origin WHERE list_contains($roles, role)"
        query += " AND coalesce(language = $language, true)" * bool(own.tag)
        own.run(query, roles=roles or [""], language=own.tag)
        for table in _of(own, incomplete) & {*tables}:  # files whose records are lost too
            own.run(f"""
                INSERT INTO cut SELECT origin_id FROM private.{table}
                EXCEPT SELECT id FROM private.origin
                """)
    db.run(read_sql("recovery/mend_text"))
    for own in db.languages():
        own.run("""
            DELETE FROM private.held_out_line WHERE origin_id IN (SELECT id FROM short);
            DELETE FROM private.translation
            WHERE sentence_id NOT IN (SELECT id FROM private.sentence)
            """)


def rebuild(db: Connection, incomplete: set[str], settings: Settings, rules: str) -> list[str]:
    """After `mend_text`, in today's format. Returns what has been lost besides files and orders."""
    lost = []
    for what, tables in _GROUPS.items():
        is_shared = not SHARED.isdisjoint(tables)
        for own in db.languages():
            if ({*map(_bare, incomplete)} if is_shared else _of(own, incomplete)) & {*tables}:
                lost.append(what if is_shared else _with_language(own, what))
                own.run(";".join(f"DELETE FROM private.{table}" for table in tables))
    for own in db.languages():
        own.run(read_sql("recovery/mend_ledger"))
    forget(db)
    query = """
        SELECT id FROM private.returned_row
        WHERE status = 'accepted'
            AND id NOT IN (SELECT row_id FROM private.translation WHERE row_id IS NOT NULL)
    """
    for own in db.languages():
        own.run(read_sql("returns/accept"), accepted=own.frame(query))
    advance_sequences(db)

    query = """
        UPDATE private.project
        SET source = coalesce(source, $source), case_fold = coalesce(case_fold, $case_fold);
        UPDATE private.sentence SET topic = NULL WHERE topic NOT IN (SELECT id FROM private.topic);
        SELECT source, case_fold FROM private.project
    """
    ((source, case_fold),) = db.rows(query, source=settings.source, case_fold=settings.case_fold)
    index_again(db, source, case_fold)
    screen_all(db, rules, source)  # which settles the states and the counts too
    for own in db.languages():
        if _drop_broken_simulations(own, _of(own, incomplete)):
            lost.append(_with_language(own, "simulations; `corpusal simulate` runs them again"))
    known = {*_LINES, *_OF_SIMULATIONS, *(table for group in _GROUPS.values() for table in group)}
    known |= {part.table for part in PARTS}
    others = sorted(table for table in incomplete if _bare(table) not in known)
    return [*dict.fromkeys(lost), *(f"rows of the table {table}" for table in others)]


def _bare(table: str) -> str:
    return table.partition("@")[0]


def _of(db: Connection, tables: set[str]) -> set[str]:
    """The bare names of those that are shared, or of the connection's language."""
    return {
        name
        for name in map(_bare, tables)
        if name in SHARED | LAYERED or suffixed(name, db.further) in tables
    }


def _with_language(db: Connection, loss: str) -> str:
    return f"in {db.tag}, {loss}" if db.tag else loss


def _drop_broken_simulations(db: Connection, incomplete: set[str]) -> bool:
    """Returns whether any went."""
    query = """
        SELECT
            EXISTS (FROM private.start) OR EXISTS (FROM private.arm),
            EXISTS (FROM private.start_sentence ANTI JOIN private.sentence ON id = sentence_id)
            OR EXISTS (FROM private.simulation WHERE aim_id NOT IN (SELECT id FROM private.aim)
                AND aim_id IS NOT NULL)
    """
    ((has_any, is_broken),) = db.rows(query)
    if not is_broken and incomplete.isdisjoint((*_OF_SIMULATIONS, *_SHARED_WITH_SIMULATIONS)):
        return False
    db.run("""
        DELETE FROM private.score
        WHERE run_id IN (SELECT id FROM private.score_run WHERE experiment_id <> 0);
        DELETE FROM private.experiment WHERE id <> 0
        """)
    for table in _of(db, {*table_names(db, with_column="experiment_id")}):
        db.run(f"DELETE FROM private.{table} WHERE experiment_id <> 0")
    db.run(read_sql("simulation/delete"), names=[""])  # what only they needed
    return bool(has_any)
