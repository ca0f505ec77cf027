"""Flip bits in a project and bring it back; or time the ledger's second copy.

    python benchmarks/damage.py flips SOURCE TARGET --flips 100
    python benchmarks/damage.py cost SOURCE TARGET --paid 200000

SOURCE and TARGET are aligned files, in English and `--target`. Set TMPDIR to choose the disk.
Kills are tested by tests/store/test_crashes.py.
"""

import argparse
import random
import shutil
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

from corpusal import Project
from corpusal.errors import DamageError
from corpusal.ledger.review import store_accepted
from corpusal.store.actions import record_action, record_origin
from corpusal.store.copies import compact
from corpusal.store.second_copy import SecondCopy

HEADERS = 3 * 4096  # bytes, before the first block
LEDGER = (
    "FROM orders",
    "FROM returns",
    "SELECT * EXCLUDE (origin) FROM selections",
    "FROM translations WHERE batch IS NOT NULL",
)
TEXT = ("FROM sentences", "SELECT sum(hash(t))::TEXT FROM ngram_counts t")
# Buys the first $paid sentences of the pool in orders of 2,000, far sooner than `select` would.
BUY = """
    CREATE TEMP TABLE bought AS
    SELECT id, words, source, (row - 1) // 2000 + 1 AS batch, (row - 1) % 2000 + 1 AS rank, row
    FROM (SELECT *, row_number() OVER (ORDER BY id) AS row FROM sentences WHERE state = 'pool')
    WHERE row <= $paid ORDER BY row;
    INSERT INTO private.batch (experiment_id, number, strategy, signature, request)
    SELECT DISTINCT 0, batch, 'random', 'benchmark', '{}' FROM bought;
    INSERT INTO private.purchase_order (id, reference, batch, rate)
    SELECT DISTINCT batch, 'ORD' || batch || '-0000', batch, 0.1 FROM bought;
    INSERT INTO private.selection BY NAME
    SELECT
        0 AS experiment_id, batch, rank, id AS sentence_id, 0 AS score, words, batch AS order_id,
        false AS returned, [{ngram: word, pool: 1} FOR word IN split(source, ' ')[:5]] AS new_ngrams
    FROM bought;
    INSERT INTO private.returned_row (id, origin_id, sentence_id, order_id, rank, target, status)
    SELECT row, $origin, id, batch, rank, coalesce(reference, source), 'accepted'
    FROM bought LEFT JOIN private.hidden_reference ON sentence_id = id ORDER BY row;
    SELECT id FROM private.returned_row
"""


def rows(project, queries):
    return [Counter(map(repr, project.sql(query).rows())) for query in queries]


def flips(project, arguments, work):
    project.add_corpus(*arguments.files, labeled="20%", test=100)
    for number, vendor in enumerate(("north", "south")):
        project.select("sss", sentences=250, vendor=vendor)
        project.fill(work / f"{vendor}.tsv")
        project.import_translations(work / f"{vendor}.tsv")
        project.refuse(project.returns(batch=number + 1)["sentence_id"][:3])
    project.select("random", sentences=50)
    project.export(work / "pending.tsv")
    compact(project._database)  # so that the blocks are in use
    query = "SELECT used_blocks, total_blocks FROM pragma_database_size() WHERE total_blocks > 0"
    print("Blocks in use: {} of {}.".format(*project.sql(query).row(0)), project.check())
    ledger, text = rows(project, LEDGER), rows(project, TEXT)
    whole = (project.folder / "corpusal.duckdb").read_bytes()
    generator, outcomes, folder = random.Random(arguments.seed), Counter(), work / "flipped"
    for number in range(arguments.flips):
        shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(project.folder, folder)
        flipped = bytearray(whole)
        offset = generator.randrange(*((HEADERS, len(whole)) if number % 10 else (HEADERS,)))
        flipped[offset] ^= 1 << generator.randrange(8)
        (folder / "corpusal.duckdb").write_bytes(flipped)
        with suppress(DamageError):  # any other error ends the run
            assert rows(Project(folder), LEDGER) == ledger

        recovered = Project.recover(folder)
        after = Project(folder)
        assert recovered.after.is_sound, (offset, recovered)
        assert rows(after, LEDGER) == ledger, offset
        if recovered.after.add_again:
            outcome = "named and restored, with a file to add again"
        else:
            assert rows(after, TEXT) == text, offset
            outcome = "works" if recovered.before.is_sound else "named and restored, with all text"
        assert after.cancel(3).state == "cancelled"
        outcomes[outcome] += 1
        print(number + 1, offset, outcome, *recovered.lost, flush=True)
    print(dict(outcomes))


def cost(project, arguments, work):
    project.add_pool(*arguments.files)
    spent = [0.0]

    def timed(method):
        def run(*arguments, **keywords):
            started = time.process_time()
            result = method(*arguments, **keywords)
            spent[0] += time.process_time() - started
            return result

        return run

    def step(name, action):
        spent[0], started = 0.0, time.process_time()
        result = action()
        whole = time.process_time() - started
        print(f"{name:<28} {whole:6.2f} CPU s, of which the copy {spent[0]:.3f}", flush=True)
        return result

    def buy():
        with project._database.writing() as db:
            origin = record_origin(db, record_action(db, "import", ""), "return", "benchmark")
            store_accepted(db, db.frame(BUY, paid=arguments.paid, origin=origin))

    SecondCopy.prepare, SecondCopy.confirm = timed(SecondCopy.prepare), timed(SecondCopy.confirm)
    step(f"store {arguments.paid:,} paid rows", buy)
    (work / "more.txt").write_text("One more sentence for the pool.\n")
    step("add pool", lambda: project.add_pool(work / "more.txt"))
    step("score", lambda: project.score("random"))
    step("select 500", lambda: project.select("random", sentences=500))
    step("export", lambda: project.export(work / "out.tsv"))
    project.fill(work / "back.tsv")
    step("import", lambda: project.import_translations(work / "back.tsv"))
    first = project.selections(1, limit=1)["sentence_id"]
    step("refuse 1", lambda: project.refuse(first))
    step("order set", lambda: project.update_order(1, invoiced=5))
    print(step("check", project.check))
    size = sum(path.stat().st_size for path in (project.folder / "backups").rglob("*.gz"))
    print(f"The copy takes {size / 1e6:.0f} MB.")
    (project.folder / "corpusal.duckdb").unlink()
    print(step("recover from the copy alone", lambda: Project.recover(project.folder)).after)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=("flips", "cost"))
    parser.add_argument("files", nargs=2, type=Path)
    parser.add_argument("--target", default="es")
    parser.add_argument("--flips", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--paid", type=int, default=200_000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        new = Project.create(
            Path(work, "project"), source="en", target=arguments.target, rate="0.1"
        )
        {"flips": flips, "cost": cost}[arguments.what](new, arguments, Path(work))
