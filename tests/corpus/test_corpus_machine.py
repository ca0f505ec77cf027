"""Any order of actions keeps each language's translations, test sets and counts right."""

import multiprocessing
import os
import random
from collections import Counter
from contextlib import suppress
from pathlib import Path

import polars as pl
import pytest

from corpusal import Project
from corpusal.errors import BudgetError, EmptyPoolError, UsageError

pytestmark = pytest.mark.slow

TEXTS = [f"{a} {b}{end}" for a in ("red", "big old") for b in "pqrstu" for end in ("", " !")]
KILLING = Path(__file__).parents[1] / "store" / "killing.py"


def loose(text):
    return text.removesuffix(" !")


class Corpus:
    """Beside the project, a plain record of the lines that each standing action brought."""

    def __init__(self, folder, targets):
        self.folder, self.targets = folder, targets
        self.project = Project.create(self.folder / "p", source="en", target=self.targets)
        self.actions = {}  # id: (role, file, rows of language, source and target)
        self.sent = []  # exported files' languages and rows
        self.serial = 0

    def lines(self, language, *roles):
        """`language` is None for any."""
        return [
            (source, target)
            for role, _, rows in self.actions.values()
            for own, source, target in rows
            if role in roles and (role == "pool" or language in (None, own))
        ]

    def fresh(self, start):
        self.serial += 1
        return f"{start}-{self.serial}"

    def view(self, pick):
        return self.project.in_language(self.targets[pick % len(self.targets)])

    def some_batch(self, pick):
        """A language's view, and one of its batches."""
        every = [
            (v, b.batch) for v in map(self.view, range(len(self.targets))) for b in v.batches()
        ]
        return every[pick % len(every)]

    def some_action(self, pick):
        return list(self.actions)[-1 - pick % len(self.actions)]

    def start_with_a_batch_out(self):
        self.add("pool", TEXTS[3:], 0)
        self.select("coverage", 9, "training", 3)
        self.export(0)

    def add(self, role, sources, pick):
        """One file, with a column for each of some languages."""
        languages = [] if role == "pool" else (self.targets * 2)[pick % 3 :][: 1 + pick % 2]
        columns = {code: [self.fresh(code) for _ in sources] for code in languages}
        if role != "pool" and not columns:
            columns = {self.targets[0]: [self.fresh(self.targets[0]) for _ in sources]}
        path = self.folder / f"{self.fresh('in')}.jsonl"
        pl.DataFrame({"en": sources, **columns}).write_ndjson(path)
        rows = [
            (code, source, target)
            for code, own in (columns or {None: [None] * len(sources)}).items()
            for source, target in zip(sources, own, strict=True)
        ]
        if action := getattr(self.project, f"add_{role}")(path).action:
            self.actions[action] = role, path, rows

    def select(self, strategy, words, purpose, pick):
        """For one language, or for all."""
        strategy = "random" if purpose == "test" else strategy
        options = {"purpose": purpose, "near_copies": True}
        with suppress(EmptyPoolError, BudgetError):
            if pick < 3 or len(self.targets) == 1:
                view = self.view(pick)
                batches = {view.target: view.select(strategy, words=words, **options)}
            else:
                words *= 3
                same = strategy != "coverage"
                split = self.project.select_all(strategy, words=words, same=same, **options)
                batches = {share.target: share.batch for share in split.shares if share.batch}
            assert sum(batch.words for batch in batches.values()) <= words
            for code, batch in batches.items():
                owned = {source for source, _ in self.lines(code, "labeled", "return")}
                bought = self.project.in_language(code).selections(batch.batch)["source"]
                assert not owned & set(bought)

    def reject(self, pick):
        view, batch = self.some_batch(pick)
        if ids := view.selections(batch).filter(state="pending")["sentence_id"].to_list():
            view.reject(batch, [ids[pick % len(ids)]])

    def export(self, pick):
        view, batch = self.some_batch(pick)
        with suppress(UsageError):
            view.export(self.folder / "out.parquet", batch=batch)
            rows = pl.read_parquet(self.folder / "out.parquet").select("id", "source", "order")
            self.sent.append((view, rows))

    def take_back(self, pick, rows):
        """Only the order's reference says which language it is."""
        view, back = self.sent[pick % len(self.sent)]
        back = back.head(rows)
        back = back.with_columns(target=pl.Series([self.fresh(view.target) for _ in back["id"]]))
        back.write_parquet(path := self.folder / f"{self.fresh('back')}.parquet")
        known = set(view.sql("SELECT id FROM sentences")["id"])
        imported = self.project.import_translations(path, accept_doubtful=True)
        if imported.held:  # late work; tests/ledger has a machine for what is billed
            view.refuse()
            known -= {int(query.id) for query in imported.queries if query.status == "held"}
        if taken := back.filter(pl.col("id").is_in(known)).select("source", "target").rows():
            self.actions[imported.action] = "return", path, [(view.target, *row) for row in taken]

    def cancel(self, pick):
        view, batch = self.some_batch(pick)
        with suppress(UsageError):
            view.cancel(batch)

    def undo(self, pick):
        with suppress(UsageError):
            self.project.undo(action := self.some_action(pick))
            del self.actions[action]

    def remove(self, pick):
        """What was bought for sentences that no file of its language has any more goes too."""
        with suppress(UsageError):
            action = self.some_action(pick)
            before = {code: dict(self.lines(code, "pool", "labeled")) for code in self.targets}
            self.project.remove(self.actions[action][1], with_translations=True)
            del self.actions[action]
            for code, had in before.items():
                gone = had.keys() - dict(self.lines(code, "pool", "labeled")).keys()
                for role, _, rows in self.actions.values():
                    if role == "return":
                        rows[:] = [row for row in rows if row[0] != code or row[1] not in gone]

    def lose_the_database(self):
        (self.project.folder / "corpusal.duckdb").unlink()
        recovered = Project.recover(self.project.folder)
        assert recovered.after.problems == ()
        lost = {Path(file.path) for file in recovered.after.add_again}
        for action, (role, path, rows) in [*self.actions.items()]:
            if path in lost:
                del self.actions[action]
                self.actions[getattr(self.project, f"add_{role}")(path).action] = role, path, rows

    def kill_a_purchase(self, step):
        """The promises must hold whether or not it was stored."""
        select = "select_all" if len(self.targets) > 1 else "select"
        code = f"""
import contextlib, pathlib, runpy, corpusal
project = corpusal.Project({str(self.project.folder)!r})
runpy.run_path({str(KILLING)!r})['watch'](pathlib.Path({str(self.folder / "log")!r}), {step})
with contextlib.suppress(corpusal.CorpusalError):
    project.{select}(words=9, near_copies=True)
"""
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload(["corpusal.planning.splitting", "corpusal.project"])
        (child := context.Process(target=exec, args=(code, {}))).start()
        child.join()
        assert child.exitcode in (0, -9)

    def promises_hold(self):
        query = """
            SELECT source, s.state, test_set IS NOT NULL FROM selections s
            JOIN batches USING (experiment, batch) WHERE s.state IN ('pending', 'returned')
                AND (s.state = 'pending' OR order_reference IN (
                    SELECT order_reference FROM returns r
                    WHERE r.sentence_id = s.sentence_id AND status = 'accepted'
                ))
        """
        views = [*map(self.project.in_language, self.targets)]
        bought = {view: view.sql(query).rows() for view in views}
        held = {loose(source) for source, _ in self.lines(None, "test")}
        held |= {loose(row[0]) for rows in bought.values() for row in rows if row[2]}
        for view, rows in bought.items():
            self.check_language(view, [source for source, *_ in rows], held)

    def check_language(self, view, bought, held):
        sql, code = view.sql, view.target
        assert len(set(bought)) == len(bought), "bought twice"
        stored = sql(
            "SELECT source, t.target FROM translations t JOIN sentences ON id = sentence_id"
        )
        assert set(stored.rows()) == set(self.lines(code, "labeled", "return")), "lost or mixed"
        with suppress(UsageError):
            view.export(self.folder / "train.parquet", labeled=True)
            training = pl.read_parquet(self.folder / "train.parquet")["source"]
            assert not held & set(map(loose, training)), "test text in training"

        barred = set(sql("SELECT source FROM sentences WHERE flag = 'rejected'")["source"])
        owned = Counter(source for source, _ in self.lines(code, "labeled"))
        owned |= Counter({*bought, *(source for source, _ in self.lines(code, "return"))})
        pool = Counter(source for source, _ in self.lines(code, "pool") if source not in owned)
        recount = {}
        for side, sentences in enumerate((pool, owned)):
            for source in sentences.elements():
                tokens = [] if loose(source) in held or source in barred else source.split()
                for n in (1, 2, 3):
                    for i in range(len(tokens) - n + 1):
                        recount.setdefault(" ".join(tokens[i : i + n]), [0, 0])[side] += 1
        counts = sql("SELECT ngram, [pool, labeled] FROM ngram_counts")
        assert dict(counts.rows()) == recount


def steps(draw):
    """Every action at least once, in any order, each with its arguments."""

    def pick():
        return draw.randrange(100)

    def add(role):
        return "add", role, draw.choices(TEXTS, k=draw.randint(1, 5)), pick()

    def select(purpose):
        strategy = draw.choice(["coverage", "random", "dwds"])
        return "select", strategy, draw.randint(2, 9), purpose, draw.randrange(5)

    every = [
        *map(add, ("pool", "labeled", "test")),
        *map(select, ("training", "test")),
        *((name, pick()) for name in ("reject", "export", "cancel", "undo", "remove")),
        *(("take_back", pick(), draw.randint(1, 4)) for _ in range(2)),
        ("lose_the_database",),
        ("kill_a_purchase", draw.randrange(260)),
    ]
    return draw.sample(every, len(every))


@pytest.mark.parametrize("seed", range(int(os.environ.get("CORPUSAL_TEST_RUNS", 1))))
@pytest.mark.parametrize("targets", ["es", "es,fr,pt-BR"])
def test_the_promises_hold_after_each_action(tmp_path, targets, seed):
    corpus = Corpus(tmp_path, tuple(targets.split(",")))
    draw = random.Random(f"{targets} {seed}")
    for action, *arguments in [("start_with_a_batch_out",), *steps(draw)]:
        print(action, *arguments)  # pytest shows the steps of a failure
        getattr(corpus, action)(*arguments)
        corpus.promises_hold()
    assert corpus.project.check().problems == ()
