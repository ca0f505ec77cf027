"""The n-gram strategies against their equations, written out plainly."""

import math
import random
from collections import Counter
from fractions import Fraction
from itertools import product
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from corpusal import Project
from corpusal.corpus.indexing import index_some_again
from corpusal.selection import Basket, Budget
from corpusal.selection.candidates import Candidates, Context
from corpusal.selection.gain import Gain
from corpusal.selection.greedy import Greedy, Terms
from corpusal.selection.request import Request
from corpusal.selection.stored_ngrams import debris_ngrams
from corpusal.store import Database, find_experiment
from corpusal.store.states import settle
from corpusal.text.idlists import IdLists

WORDS = "a b c d e f g h ab cd ef gh abc def".split()  # noqa: SIM905


def ngrams(sentence):
    tokens = sentence.split()
    return [tuple(tokens[i : i + n]) for n in (1, 2, 3) for i in range(len(tokens) - n + 1)]


def count(sentences):
    return Counter(s for sentence in sentences for s in ngrams(sentence))


def dwds(x, pool, labeled, k=1.0, decay=1.0):
    size = len(ngrams(x))
    alpha = sum(pool[s] * math.exp(-decay * labeled[s]) for s in ngrams(x)) / (size * pool.total())
    beta = sum(labeled[s] == 0 for s in ngrams(x)) / size
    return alpha * beta / (k * alpha + beta) if beta else 0.0


def sss(x, pool, labeled):
    return sum(pool[s] for s in ngrams(x) if labeled[s] == 0) / len(x.split())


def gain(x, pool, labeled):
    terms = (Fraction(pool[s] - 1, (1 + labeled[s]) ** 2) for s in set(ngrams(x)))
    return sum(terms) / len(x.split())


def sentences(generator, how_many):
    weights = [1 / rank for rank in range(1, len(WORDS) + 1)]
    return [
        " ".join(generator.choices(WORDS, weights, k=generator.randint(1, 9)))
        for _ in range(how_many)
    ]


def fill(project, write, seed, size=150):
    generator = random.Random(seed)
    labeled, pool = sentences(generator, size // 5), sentences(generator, size)
    pool += generator.choices(pool, k=size // 3) + labeled[:3]
    project.add_labeled(write("l.en", labeled), write("l.es", [f"la {s}" for s in labeled]))
    project.add_pool(write("u.en", pool), write("u.es", [f"la {s}" for s in pool]))
    return labeled, [s for s in pool if s not in labeled]


def stored_scores(project, strategy, iteration):
    query = """SELECT source, score FROM scores JOIN sentences ON id = sentence_id
               WHERE strategy = ? AND iteration = ?"""
    return dict(project.sql(query, [strategy, iteration]).rows())


@pytest.mark.parametrize("seed", [1, 2])
def test_scores_equal_the_equations_as_batches_move(project, write, tmp_path, seed):
    labeled, pool = fill(project, write, seed)

    def check():
        counts = count(pool), count(labeled)
        cases = [
            ("dwds", {}, lambda x: dwds(x, *counts)),
            ("dwds", {"k": 900, "lambda": 0.25}, lambda x: dwds(x, *counts, 900, 0.25)),
            ("sss", {}, lambda x: sss(x, *counts)),
            ("coverage", {}, lambda x: float(gain(x, *counts))),
        ]
        for name, options, equation in cases:
            iteration = project.score(name, options=options).iteration
            expected = {x: equation(x) for x in pool}
            assert stored_scores(project, name, iteration) == pytest.approx(expected, 1e-6, abs=0)

    def buy(strategy):
        nonlocal labeled, pool
        bought = project.selections(project.select(strategy, words=60).batch)["source"].to_list()
        labeled, pool = labeled + bought, [x for x in pool if x not in bought]

    check()
    buy("sss")
    project.import_translations(project.fill(tmp_path / "back.tsv").files[0])
    before = labeled, pool
    buy("random")  # pending text counts in L
    check()
    project.cancel(2)
    labeled, pool = before
    check()


def test_a_ranking_takes_the_top_of_the_list_and_skips_what_does_not_fit(
    project, write, monkeypatch
):
    monkeypatch.setattr("corpusal.selection.strategy._FIRST_RANKED", 2)
    labeled, pool = fill(project, write, seed=3)
    counts = count(pool), count(labeled)
    expected, left = [], 47
    for x in sorted(dict.fromkeys(pool), key=lambda x: -sss(x, *counts)):  # ties: the lower id
        if len(x.split()) <= left:
            expected.append(x)
            left -= len(x.split())
    project.select("sss", words=47, near_copies=True)
    assert project.selections()["source"].to_list() == expected


def brute_force(pool, pool_counts, labeled, costs, budget):
    labeled, left, picks = Counter(labeled), dict(enumerate(pool)), []
    while fitting := [i for i in left if costs[i] <= budget]:
        best = max(fitting, key=lambda i: (gain(pool[i], pool_counts, labeled), -i))
        picks.append((best, float(gain(pool[best], pool_counts, labeled))))
        labeled.update(ngrams(left.pop(best)))
        budget -= costs[best]
    return picks


sentence = st.lists(st.sampled_from(WORDS[:5]), min_size=1, max_size=6).map(" ".join)


@settings(max_examples=150)
@given(
    st.lists(sentence, min_size=1, max_size=14),
    st.lists(sentence, max_size=4),
    st.integers(1, 40),
    st.booleans(),
    st.sampled_from([1, 3, 48]),
)
def test_lazy_greedy_equals_brute_force(pool, labeled, budget, by_words, few):
    pool_counts, labeled_counts = count(pool), count(labeled)
    ids = {s: i for i, s in enumerate(pool_counts)}
    words = np.array([len(x.split()) for x in pool], np.int32)
    lists = IdLists(
        np.cumsum([0] + [len(ngrams(x)) for x in pool]),
        np.array([ids[s] for x in pool for s in ngrams(x)], np.int32),
    )
    terms = Terms(
        np.array([pool_counts[s] - 1.0 for s in ids]),
        np.array([labeled_counts[s] for s in ids], np.int32),
    )
    rows = np.arange(len(pool))
    candidates = Candidates(None, rows, words, rows, rows < 0, np.ones_like(words))
    basket = Basket(candidates, Budget(budget, "words" if by_words else "sentences"))
    terms.mark_repeats(lists)
    with patch.multiple("corpusal.selection.greedy", _FEW=few, _NARROWING=2):
        Greedy(terms, basket, rows, lists, words, terms.gains(lists, words)).pick(rows)
    picks, scores, costs = basket.positions, basket.scores, words if by_words else [1] * len(pool)
    expected = brute_force(pool, pool_counts, labeled_counts, costs, budget)
    assert picks == [pick for pick, _ in expected]
    assert scores == pytest.approx([score for _, score in expected], rel=1e-9)


def test_a_coverage_batch_is_the_brute_force_one_and_says_what_is_new(project, write):
    labeled, pool = fill(project, write, seed=4, size=80)
    distinct = list(dict.fromkeys(pool))
    costs = [len(x.split()) for x in distinct]
    expected = brute_force(distinct, count(pool), count(labeled), costs, 50)
    project.select(words=50, near_copies=True)
    batch = project.selections()
    assert batch["source"].to_list() == [distinct[i] for i, _ in expected]
    assert batch["score"].to_list() == pytest.approx([score for _, score in expected])

    seen = set(count(labeled))
    for source, reasons in batch.select("source", "new_ngrams").rows():
        new = {" ".join(s): count(pool)[s] for s in ngrams(source) if s not in seen}
        assert all(new[reason["ngram"]] == reason["pool"] for reason in reasons or [])
        assert [reason["pool"] for reason in reasons or []] == sorted(new.values())[::-1][:5]
        seen |= set(ngrams(source))


def test_a_sentence_without_tokens_has_no_gain():
    terms = Terms(np.array([3.0, 5.0]), np.zeros(2, np.int32))
    for offsets, ids, expected in (
        ([0, 0, 3, 3, 4, 4], [1, 0, 1, 1], [0, 8, 0, 5, 0]),
        ([0, 0], [], [0]),
    ):
        lists = IdLists(np.array(offsets), np.array(ids, np.int32))
        terms.mark_repeats(lists)
        assert terms.gains(lists, np.ones(len(lists))).tolist() == expected


def test_debris_is_every_ngram_with_a_number_or_without_a_letter(project, write):
    lines = [f"we pay {' '.join(middle)} today" for middle in product(["it", ",", "7"], repeat=3)]
    project.add_pool(write("u.en", lines))
    query = """
        SELECT g.id, concat_ws(' ', a.text, b.text, c.text) FROM private.ngram g
        JOIN private.token a ON a.id = g.first
        LEFT JOIN private.token b ON b.id = g.second
        LEFT JOIN private.token c ON c.id = g.third
    """
    with Database(project.folder, project.settings).reading() as db:
        spelling = dict(db.rows(query))
        found = {tuple(spelling[id].split()) for id in debris_ngrams(db).tolist()}
    assert found == {s for s in count(lines) if "7" in s or set(s) == {","}}


@pytest.mark.parametrize(
    ("read", "heaviest", "budget"), [(1, 1, 30), (7, 10, 61), (40, 5, 12), (3, 9999, 10_000)]
)
def test_reading_only_the_best_sentences_changes_no_pick(
    project, write, monkeypatch, read, heaviest, budget
):
    monkeypatch.setattr("corpusal.selection.gain._FEWEST_READ", read)
    monkeypatch.setattr("corpusal.selection.gain._READ_A_PICK", 0)
    monkeypatch.setattr("corpusal.selection.gain._HEAVIEST", heaviest)
    monkeypatch.setattr("corpusal.selection.greedy._FEW", 2)
    monkeypatch.setattr("corpusal.selection.ragged._AT_A_TIME", 40)
    monkeypatch.setattr("corpusal.selection.stored_ngrams._BLOCK", 16)
    labeled, pool = fill(project, write, seed=read, size=60)
    distinct = list(dict.fromkeys(pool))
    costs = [len(x.split()) for x in distinct]
    expected = brute_force(distinct, count(pool), count(labeled), costs, budget)
    project.select(words=budget, near_copies=True)
    assert project.selections()["source"].to_list() == [distinct[i] for i, _ in expected]


@pytest.mark.parametrize("heaviest", [4, 9999])
def test_estimates_from_the_heaviest_ngrams_are_never_below_the_gains(
    project, write, monkeypatch, heaviest
):
    monkeypatch.setattr("corpusal.selection.gain._HEAVIEST", heaviest)
    labeled, pool = fill(project, write, seed=6, size=60)
    database = Database(project.folder, project.settings)
    with database.reading() as db:
        candidates = Candidates.load(Context(database, find_experiment(db), Request()))
    counts, sizes = candidates.counts, candidates.words.astype(float)
    greedy, everything = Gain(counts.pool - 1.0, counts.labeled), sizes > 0
    estimate, first = (
        greedy._estimator(candidates, everything, sizes),
        greedy.of_each(candidates, sizes),
    )
    basket = Basket(candidates, Budget(5, "sentences"))
    greedy.pick(basket, candidates, everything, sizes)
    sources = candidates.sources()
    owned = count(labeled + sources[basket.positions].to_list())
    gains = np.array([float(gain(x, count(pool), owned)) for x in sources])
    assert (estimate() >= gains).all() and estimate().sum() < first.sum()
    assert (estimate() == pytest.approx(gains, rel=1e-6)) == (heaviest > 4)


def test_sentences_that_an_upgrade_tokenised_again_keep_their_own_ngrams(project, write):
    labeled, pool = fill(project, write, seed=4, size=80)
    database = Database(project.folder, project.settings)
    with database.writing() as db:
        some = db.frame("SELECT id AS sentence_id, source FROM private.sentence WHERE id % 3 = 0")
        index_some_again(db, some, "en", True)
        settle(db)
        context = Context(database, find_experiment(db), Request())
    candidates, corpus = Candidates.load(context), context.focus.corpus
    assert candidates.ngrams.lengths().tolist() == [len(ngrams(x)) for x in candidates.sources()]
    spelling = corpus.vocabulary["text"]
    spelt = [" ".join(spelling[ids]) for ids in corpus.tokens().to_arrow().to_pylist()]
    assert spelt == candidates.sources(corpus.ids).to_list()

    distinct = list(dict.fromkeys(pool))
    costs = [len(x.split()) for x in distinct]
    expected = brute_force(distinct, count(pool), count(labeled), costs, 50)
    project.select(words=50, near_copies=True)
    assert project.selections()["source"].to_list() == [distinct[i] for i, _ in expected]


def test_scores_and_picks_do_not_depend_on_threads(tmp_path, write):
    """Large enough for DuckDB to split the n-grams between threads."""
    generator = random.Random(5)
    words = [
        "".join(letters) for letters in product("bcdfgklmnprst", "aeiou", "bdlmnrs", "aeiouyx")
    ]
    text = [" ".join(generator.choices(words, k=generator.randint(2, 3))) for _ in range(135_000)]
    project = Project.create(tmp_path / "threads", source="en", target="es")
    project.add_labeled(write("l.en", text[:2000]), write("l.es", text[:2000]))
    project.add_pool(write("u.en", text[2000:]))
    settings_file = project.folder / "corpusal.toml"
    plain = settings_file.read_text()

    def outcome(threads, strategy):
        settings_file.write_text(f"{plain}[database]\nthreads = {threads}\n")
        project = Project(settings_file.parent)
        assert project.sql("SELECT current_setting('threads')").item() == threads
        batch = project.select(strategy, words=300)
        scores = project.sql(
            "SELECT score FROM scores WHERE iteration = ? ORDER BY sentence_id", [batch.iteration]
        )
        picks = project.selections().select("sentence_id", "score").rows()
        project.cancel(batch.batch)
        return batch.signature, picks, scores.to_numpy().tobytes()

    for strategy in ("dwds", "sss", "coverage"):
        assert outcome(1, strategy) == outcome(2, strategy)
