"""Any order of actions keeps the translations, the test sets and the counts right."""

import os
import shutil
import tempfile
from collections import Counter
from contextlib import suppress
from pathlib import Path

import polars as pl
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from corpusal import Project
from corpusal.errors import BudgetError, EmptyPoolError, UsageError

pytestmark = pytest.mark.slow

TEXTS = [f"{a} {b}{end}" for a in ("red", "big old") for b in "pqrstu" for end in ("", " !")]
texts = st.lists(st.sampled_from(TEXTS), min_size=1, max_size=5)
choice = st.integers(0, 99)


def loose(text):
    return text.removesuffix(" !")


class Corpus(RuleBasedStateMachine):
    """Beside the project, a plain record of the lines that each standing action brought."""

    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.project = Project.create(self.folder / "p", source="en", target="es")
        self.actions = {}  # id: (role, pairs)
        self.sent = []  # exported files' rows
        self.serial = 0

    def teardown(self):
        shutil.rmtree(self.folder)

    def lines(self, *roles):
        return [pair for role, pairs in self.actions.values() if role in roles for pair in pairs]

    def translation(self):
        self.serial += 1
        return f"texto {self.serial}"

    def some_batch(self, pick):
        batches = self.project.batches()
        return batches[pick % len(batches)].batch

    @initialize()
    def start_with_a_batch_out(self):
        self.add("pool", TEXTS[3:])
        self.select("coverage", 9, "training")
        self.export(0)

    @rule(role=st.sampled_from(["pool", "labeled", "test"]), sources=texts)
    def add(self, role, sources):
        pairs = [(source, None if role == "pool" else self.translation()) for source in sources]
        path = self.folder / "in.jsonl"
        pl.DataFrame(pairs, ["source", "target"], orient="row").write_ndjson(path)
        if action := getattr(self.project, f"add_{role}")(path).action:
            self.actions[action] = role, pairs

    @rule(
        strategy=st.sampled_from(["coverage", "random", "dwds"]),
        words=st.integers(2, 9),
        purpose=st.sampled_from(["training", "training", "test"]),
    )
    def select(self, strategy, words, purpose):
        owned = {source for source, _ in self.lines("labeled", "return")}
        strategy = "random" if purpose == "test" else strategy
        with suppress(EmptyPoolError, BudgetError):
            batch = self.project.select(strategy, words=words, purpose=purpose, near_copies=True)
            assert batch.words <= words
            assert not owned & set(self.project.selections(batch.batch)["source"])

    @rule(pick=choice)
    def reject(self, pick):
        batch = self.some_batch(pick)
        if ids := self.project.selections(batch).filter(state="pending")["sentence_id"].to_list():
            self.project.reject(batch, [ids[pick % len(ids)]])

    @rule(pick=choice)
    def export(self, pick):
        with suppress(UsageError):
            self.project.export(self.folder / "out.parquet", batch=self.some_batch(pick))
            self.sent.append(
                pl.read_parquet(self.folder / "out.parquet").select("id", "source", "order")
            )

    @precondition(lambda self: self.sent)
    @rule(pick=choice, rows=st.integers(1, 4))
    def take_back(self, pick, rows):
        back = self.sent[pick % len(self.sent)].head(rows)
        back = back.with_columns(target=pl.Series([self.translation() for _ in back["id"]]))
        back.write_parquet(self.folder / "back.parquet")
        known = set(self.project.sql("SELECT id FROM sentences")["id"])
        imported = self.project.import_translations(
            self.folder / "back.parquet", accept_doubtful=True
        )
        if imported.held:  # late work; tests/ledger has a machine for what is billed
            self.project.refuse()
            known -= {int(query.id) for query in imported.queries if query.status == "held"}
        action = imported.action
        if taken := back.filter(pl.col("id").is_in(known)).select("source", "target").rows():
            self.actions[action] = "return", taken

    @rule(pick=choice)
    def cancel(self, pick):
        with suppress(UsageError):
            self.project.cancel(self.some_batch(pick))

    @precondition(lambda self: self.actions)
    @rule(pick=choice)
    def undo(self, pick):
        action = list(self.actions)[-1 - pick % len(self.actions)]
        with suppress(UsageError):
            self.project.undo(action)
            del self.actions[action]

    @invariant()
    def promises_hold(self):
        sql = self.project.sql
        ledger = sql(
            """SELECT source, s.state, test_set IS NOT NULL FROM selections s
               JOIN batches USING (experiment, batch)"""
        ).rows()
        bought = [(s, test) for s, state, test in ledger if state in ("pending", "returned")]
        assert len({source for source, _ in bought}) == len(bought), "bought twice"

        stored = sql(
            "SELECT source, t.target FROM translations t JOIN sentences ON id = sentence_id"
        )
        assert set(stored.rows()) == set(self.lines("labeled", "return")), "a translation was lost"

        held = {loose(source) for source, _ in self.lines("test")}
        held |= {loose(source) for source, for_test in bought if for_test}
        with suppress(UsageError):
            self.project.export(self.folder / "train.parquet", labeled=True)
            training = pl.read_parquet(self.folder / "train.parquet")["source"]
            assert not held & set(map(loose, training)), "test text in training"

        barred = set(sql("SELECT source FROM sentences WHERE flag = 'rejected'")["source"])
        owned = Counter(source for source, _ in self.lines("labeled"))
        owned |= Counter({source for source, _ in bought + self.lines("return")})
        pool = Counter(source for source, _ in self.lines("pool") if source not in owned)
        recount = {}
        for side, sentences in enumerate((pool, owned)):
            for source in sentences.elements():
                tokens = [] if loose(source) in held or source in barred else source.split()
                for n in (1, 2, 3):
                    for i in range(len(tokens) - n + 1):
                        recount.setdefault(" ".join(tokens[i : i + n]), [0, 0])[side] += 1
        counts = sql("SELECT ngram, [pool, labeled] FROM ngram_counts")
        assert dict(counts.rows()) == recount


TestCorpus = Corpus.TestCase
TestCorpus.settings = settings(
    max_examples=int(os.environ.get("CORPUSAL_TEST_RUNS", "3")), stateful_step_count=14
)
