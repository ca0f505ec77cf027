"""Dev and test sets: their names, and taking them out of L."""

from itertools import count

import numpy as np

from corpusal.corpus.parts import Share, lines_in
from corpusal.corpus.results import HeldOutSet
from corpusal.errors import UsageError
from corpusal.store import Connection, Database
from corpusal.store.actions import record_action, record_origin
from corpusal.store.states import settle


def free_set_name(db: Connection, role: str, name: str | None = None) -> str | None:
    """The name asked for, or else the first free one of dev, dev-2, dev-3 …"""
    if role not in ("dev", "test"):
        return None
    query = """
        SELECT set_name FROM private.origin
        WHERE set_name IS NOT NULL AND id NOT IN (FROM private.foreign_origin)
        UNION
        SELECT test_set FROM private.batch WHERE test_set IS NOT NULL AND cancelled_at IS NULL
        UNION
        SELECT name FROM private.held_out
    """
    taken = {taken for (taken,) in db.rows(query)}
    if name is None:
        names = (role if number == 1 else f"{role}-{number}" for number in count(1))
        return next(free for free in names if free not in taken)
    if not name.strip() or not name.isprintable():
        raise UsageError(f"{name!r} cannot name a set; use a word such as news.")
    if name in taken:
        raise UsageError(f"There is a set named {name} already. Choose another --name.")
    return name


def hold_out(database: Database, dev: Share, test: Share, seed: int) -> list[HeldOutSet]:
    if seed < 0:
        raise UsageError(f"The seed must be a whole number from 0 up, not {seed}.")
    with database.writing() as db:
        labeled = db.frame("""
            -- One pair for each group of loosely equal labeled sentences.
            SELECT min(id) AS sentence_id
            FROM private.sentence
            WHERE state = 'labeled' AND junk IS NULL
            GROUP BY loose_key
            ORDER BY sentence_id
            """)
        sizes = {"dev": lines_in(dev, len(labeled), "dev")}
        sizes["test"] = lines_in(test, len(labeled), "test")
        if not any(sizes.values()):
            raise UsageError("Say how many sentences to hold out, with --dev N, --test N or both.")
        if sum(sizes.values()) >= len(labeled):
            raise UsageError(
                f"There are {len(labeled):,} distinct labeled sentences: too few to hold out"
                f" {sum(sizes.values()):,} and still train."
            )
        summary = ", ".join(f"{size:,} {role}" for role, size in sizes.items() if size)
        action = record_action(db, "holdout", summary)
        shuffled = labeled[np.random.default_rng(seed).permutation(len(labeled))]
        sets = []
        for role, size in sizes.items():
            if size:
                name = free_set_name(db, role) or role
                origin = record_origin(db, action, role, "holdout", set_name=name)
                chosen, shuffled = shuffled[:size].with_row_index("position", 1), shuffled[size:]
                query = """
                    INSERT INTO private.held_out_line (origin_id, position, sentence_id, reference)
                    SELECT $origin, position, sentence_id, target
                    FROM chosen JOIN private.latest_translation USING (sentence_id)
                    ORDER BY position
                """
                db.run(query, origin=origin, chosen=chosen)
                sets.append(HeldOutSet(name, role, size))
        settle(db)
    return sets
