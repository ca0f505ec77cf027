"""What the default buys from a mixed pool, whose domains share their grammar and few nouns."""

import json
import random
from collections import Counter

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpusal import Project
from corpusal.demo.sample import generate_pairs
from corpusal.errors import EmptyPoolError, InputError, UsageError
from corpusal.selection import separator
from corpusal.selection.bags import bags_of
from corpusal.selection.bayes import _log_ratios
from corpusal.selection.shapes import shapes_of
from corpusal.selection.templates import find_templates
from corpusal.text.display import percent
from corpusal.text.idlists import IdLists

pytestmark = pytest.mark.slow

HELD_BACK = "flag LIKE 'private:%'"  # as lines with names are

SOFTWARE, HEALTH, BUSINESS, KITCHEN, TRAVEL = range(5)


def lines_of(domain, count, seed=0):
    return generate_pairs(count, seed, [domain])["source"].to_list()


@pytest.fixture(scope="module")
def domains():
    """By domain: 400 lines for the pool, and 60 others."""
    return {domain: lines_of(domain, 460, seed=domain) for domain in range(5)}


@pytest.fixture
def mixed(project, write, domains, once):
    def make():
        pool = [line for domain in range(4) for line in domains[domain][:400]]
        random.Random(0).shuffle(pool)
        project.add_pool(write("pool.txt", pool))

    return once(make)


@pytest.fixture
def sample(write, domains):
    return lambda *wanted: write(
        f"sample{''.join(map(str, wanted))}.txt", [x for d in wanted for x in domains[d][400:]]
    )


@pytest.fixture
def bought(domains):
    """Each domain's share of a batch's pending words."""

    def bought(project, batch=None, **which):
        words = Counter()
        rows = project.selections(batch, **which).filter(pl.col("state") != "rejected")
        for source, count in rows["source", "words"].rows():
            words[next((d for d in domains if source in domains[d]), None)] += count
        return Counter({domain: count / words.total() for domain, count in words.items()})

    return bought


def test_the_aim_is_like_then_the_stored_one_then_the_dev_sets(mixed, sample, bought, cli):
    def main_domain(**options):
        batch = mixed.select(words=300, **options)
        ((domain, share),) = bought(mixed).most_common(1)
        mixed.cancel(batch.batch)
        return domain if share > 0.95 else None

    mixed.add_test(sample(BUSINESS), sample(BUSINESS))
    assert mixed.status().aim.kind == "pool" and mixed.status().aim_question
    mixed.add_dev(sample(HEALTH), sample(HEALTH), name="clinic")
    assert main_domain() == HEALTH
    assert "Aim: text like the dev set clinic." in cli("status").stdout
    mixed.aim(sample(KITCHEN))
    assert main_domain() == KITCHEN
    assert main_domain(like=sample(SOFTWARE)) == SOFTWARE
    assert main_domain(aim=False) is None
    assert main_domain(strategy="dwds") is None
    assert mixed.clear_aim().kind == "dev"
    said = cli("select", "--words", 100).stdout
    assert f"An estimated {percent(mixed.batch().on_aim)} of the words are on aim" in said
    assert 0.7 < mixed.batch().on_aim < bought(mixed)[HEALTH]


def test_a_held_out_dev_set_and_test_text_are_no_aim(mixed, sample, write, domains):
    mixed.add_labeled(sample(HEALTH), sample(HEALTH))
    mixed.holdout(dev=40)
    assert mixed.status().aim.kind == "pool"
    mixed.add_test(sample(KITCHEN), sample(KITCHEN))
    with pytest.raises(UsageError, match="is empty: its text is in a test set"):
        mixed.select(words=50, like=sample(KITCHEN))
    with pytest.raises(UsageError, match="is empty"):
        mixed.aim(where="state = 'test'")


def test_an_aim_may_span_two_domains(mixed, sample, bought):
    mixed.select(words=600, like=sample(HEALTH, KITCHEN))
    shares = bought(mixed)
    assert shares[HEALTH] + shares[KITCHEN] > 0.95
    assert min(shares[HEALTH], shares[KITCHEN]) > 0.3


def test_a_condition_finds_its_kind_in_other_files(mixed, sample, bought):
    mixed.add_labeled(sample(HEALTH), sample(HEALTH))
    mixed.aim(where="origin = 'sample1.txt'")
    mixed.select(words=300)
    assert bought(mixed)[HEALTH] > 0.95


def test_a_condition_that_has_all_of_its_kind_is_not_diluted(mixed, write, bought, domains, notes):
    mixed.add_pool(write("travel.txt", domains[TRAVEL][:200]))
    mixed.aim(where="origin = 'travel.txt'")
    mixed.select(words=5000)
    assert bought(mixed) == {TRAVEL: 1}
    assert "Little in the pool" not in notes.text


def test_topics_show_the_domains_and_can_be_bought_from(mixed, sample, bought, cli, write, domains):
    mixed.add_dev(sample(HEALTH), sample(HEALTH))
    topics = mixed.topics()
    assert sum(each.pool for each in topics) == pytest.approx(1)
    assert "doctor" in max(topics, key=lambda each: each.aim).words
    kitchen = next(each for each in topics if "cook" in each.words)
    assert set(kitchen.examples) <= set(domains[KITCHEN])
    assert all(any(word in each.examples[0].lower() for word in each.words) for each in topics)
    in_sql = "SELECT pool_share, sentences FROM topics WHERE topic = ?"
    assert mixed.sql(in_sql, [kitchen.topic]).row(0) == (kitchen.pool, kitchen.sentences)

    assert kitchen.words[0] in cli("aim", "--topics", kitchen.topic).stdout
    mixed.add_pool(write("later.txt", lines_of(TRAVEL, 300) + lines_of(KITCHEN, 100, seed=9)))
    mixed.select(words=1500)  # about all of the topic
    assert set(mixed.selections()["origin"]) == {"pool.txt", "later.txt"}
    assert mixed.selections()["source"].is_in(lines_of(TRAVEL, 300)).mean() < 0.01
    shown = json.loads(cli("batch", "show", "--json").stdout)
    assert sum(part["share"] for part in shown["make_up"]["origins"]) == pytest.approx(1)
    assert shown["make_up"]["topics"][0]["share"] > 0.3
    assert "There is no topic 99" in cli("aim", "--topics", 99, code=1).stderr


def test_a_named_aim_stops_short_and_a_dev_set_goes_on(mixed, sample, bought, notes):
    short = mixed.select(words=5000, like=sample(HEALTH))
    assert "stops short" in notes.text
    assert short.words < 3500
    assert bought(mixed)[HEALTH] > 0.95
    with pytest.raises(EmptyPoolError, match="no more text on the aim"):
        mixed.select(words=100, like=sample(HEALTH))
    mixed.cancel(1)

    mixed.add_dev(sample(HEALTH), sample(HEALTH))
    full = mixed.select(words=5000)
    assert "goes on with the nearest" in notes.text
    assert 4990 < full.words <= 5000
    assert 0 < bought(mixed)[HEALTH] - full.on_aim < 0.25


def test_an_unfit_aim_is_named(mixed, write, notes, sample):
    with pytest.raises(InputError, match="no text to aim at"):
        mixed.aim(write("empty.txt", ["", "12"]))
    spanish = write("es.txt", generate_pairs(60, 1, [HEALTH])["target"].to_list())
    with pytest.raises(UsageError, match="wrong language: it reads as es"):
        mixed.aim(spanish)
    added = mixed.add_dev(spanish, spanish)
    assert mixed.select(words=50).aim is None
    assert "wrong language" in notes.text
    mixed.undo(added.action)

    mixed.add_dev(sample(TRAVEL), sample(TRAVEL))
    assert mixed.select(words=50).on_aim is None
    assert "Little in the pool is clearly like the aim" in notes.text


def test_in_a_pool_of_one_domain_all_is_on_aim(project, write, domains, sample):
    project.add_pool(write("pool.txt", domains[HEALTH][:400]))
    assert project.select(words=10**5, like=sample(HEALTH)).sentences > 390


def test_the_same_signature_gives_the_same_batch_with_or_without_the_cache(mixed, sample):
    def batch():
        made = mixed.select(words=300, like=sample(HEALTH))
        picks = mixed.selections()["sentence_id", "score"].rows()
        mixed.cancel(made.batch)
        return made.signature, picks

    first, cached = batch(), batch()
    for file in mixed.folder.glob("cache/selection/*"):
        file.write_bytes(b"damaged")
    assert first == cached == batch()


def test_a_simulation_aims_as_select_does_and_keeps_its_aim(mixed, sample, bought):
    mixed.add_dev(sample(HEALTH), sample(HEALTH))
    mixed.add_test(sample(BUSINESS), sample(BUSINESS))
    arms = {"strategies": "coverage,coverage:aim=false", "words": 200, "train": False, "name": "s"}
    mixed.simulate(rounds=1, **arms)
    mixed.select(words=200)
    live, arm = mixed.selections(), mixed.selections(1, experiment="s/coverage/1")
    assert arm["sentence_id"].to_list() == live["sentence_id"].to_list()
    assert bought(mixed, 1, experiment="s/coverage:aim=false/1")[HEALTH] < 0.6
    mixed.aim(sample(KITCHEN))
    mixed.simulate(rounds=2, **arms)
    assert bought(mixed, 2, experiment="s/coverage/1")[HEALTH] > 0.95


@pytest.mark.parametrize("share_rejected", [1, 0.3])
def test_a_refill_and_later_batches_avoid_the_rejected_kind(mixed, domains, bought, share_rejected):
    mixed.aim(pool=True)
    mixed.select(words=1500)
    before = mixed.selections()
    kitchen = before.filter(pl.col("source").is_in(domains[KITCHEN]))["sentence_id"]
    assert mixed.reject(1, kitchen[: int(share_rejected * len(kitchen))]).words > 1490
    assert mixed.selections()["source"][before.height :].is_in(domains[KITCHEN]).mean() < 0.1
    mixed.select(words=1000)
    assert bought(mixed)[KITCHEN] < (0.05 if share_rejected == 1 else 0.1)  # of the pool's 0.25
    mixed.restore("flag = 'rejected'")
    mixed.select(words=1000)
    assert bought(mixed)[KITCHEN] > 0.15


def test_bad_lines_of_the_wanted_kind_do_not_turn_the_batch_away(mixed, sample, bought, notes):
    mixed.select(words=800, like=sample(HEALTH))
    assert mixed.reject(1, mixed.selections()["sentence_id"].sample(25, seed=1)).words > 790
    assert "Avoiding" not in notes.text


def test_rejecting_and_excluding_by_a_condition_refill_the_draft(mixed, cli):
    def pending(word):
        return mixed.selections().filter(state="pending")["source"].str.contains(word).sum()

    mixed.select(words=400, aim=False)
    assert pending("doctor") > 0 < pending("server")
    cli("batch", "reject", 1, "--where", "source LIKE '%doctor%'")
    assert (pending("doctor"), mixed.batch().words > 395) == (0, True)
    assert (
        "other sentences in their place"
        in cli("exclude", "--where", "source LIKE '%server%'").stderr
    )
    assert (pending("server"), mixed.batch().words > 395) == (0, True)
    assert "meets the condition" in cli("batch", "reject", 1, "--where", "false", code=1).stderr


def test_a_batch_that_a_template_keeps_short_says_so(project, write, notes):
    names = [first + second for first in ("Ka", "Lo", "Mi", "Nu") for second in "bcdfghjklm"]
    project.add_pool(write("t.txt", [f"Your parcel for {name} has now shipped." for name in names]))
    project.restore(HELD_BACK)
    assert project.select(sentences=10).sentences == 1
    assert "leaves out 39 lines" in notes.text


def test_one_line_of_a_template_is_bought_at_most(mixed, write):
    draw = random.Random(1)

    def name():
        return "".join(draw.choices("bdgklmnprst", k=2)).join(draw.choices("aeiou", k=2)).title()

    templates = (
        "Order {n} for {a} {b} has shipped to {c}.",
        "{a} commented on your review of the {b} {c}.",
        "Hi {a}, thanks for contacting support about {b}. We will reply within {n} hours.",
    )
    mails = [
        draw.choice(templates).format(n=draw.randrange(9999), a=name(), b=name(), c=name())
        for _ in range(900)
    ]
    mixed.add_pool(write("mails.txt", mails))
    mixed.add_pool(write("buttons.txt", ["Save changes", "Undo"] * 200))
    mixed.restore(HELD_BACK)
    for _ in range(2):
        mixed.select(words=4000, aim=False)
    origins = mixed.sql("SELECT origin, source FROM selections")
    assert origins.filter(origin="mails.txt").height <= len(templates)
    assert set(mixed.selections(1)["source"][:10]) >= {"Save changes", "Undo"}
    mixed.select(words=100, where="origin = 'mails.txt'", near_copies=True)
    assert mixed.batch().sentences > len(templates)


PEOPLE = ["Anna Weber", "Tom", "Li Wei"]


@pytest.mark.parametrize(
    ("source", "same", "different"),
    [
        (
            "en",
            [
                "Best regards, {}",
                "How do I reset a password for {}?",
                "How do I close an account for {}?",
                "{} has joined the meeting.",
            ],
            ["Delete Invoice", "Delete Customer", "Delete the page", "Publish the page"],
        ),
        ("en", ["Ticket AB{n}23 is closed"], ["H1N1 is a virus", "H5N1 is a virus"]),
        ("en", [], ["Settings", "Reports", "Go to Settings", "Go to Reports"]),
        ("de", ["Viele Grüße, {}"], ["Ich kaufe heute Brot", "Ich kaufe heute Milch"]),
    ],
)
def test_lines_that_differ_only_in_a_name_or_value_are_one(
    tmp_path, write, source, same, different
):
    project = Project.create(tmp_path / "p", source=source, target="es")
    forms = {form.format(name, n=n + 4): form for form in same for n, name in enumerate(PEOPLE)}
    project.add_pool(write("u.txt", [*forms, *different]))
    project.restore(HELD_BACK)
    project.select(words=1000)
    picks = project.selections()["source"]
    assert sorted(forms.get(line, line) for line in picks) == sorted(same + different)
    if same:  # a rejected line does not come back under another name
        project.reject(1, project.selections().filter(picks.is_in(list(forms)))["sentence_id"])
        assert project.batch().sentences == len(different)


def test_the_reasons_for_a_pick_are_words(project, write):
    things = ["file", "page", "user", "form"]
    project.add_pool(write("u.txt", [f"Delete 2 {thing}(s) now, or not?" for thing in things]))
    project.select(sentences=1)
    reasons = {each["ngram"] for each in project.selections()["new_ngrams"][0]}
    assert reasons == {"delete", "now", "or", "not", "or not"}


def test_a_rare_kind_is_bought_before_any_other(project, write, domains, sample):
    others = [line for domain in (0, 2, 3, 4) for line in lines_of(domain, 1500, seed=domain)]
    rare = set(domains[HEALTH][:40])
    project.add_pool(write("pool.txt", sorted({*others, *rare})))
    project.add_dev(sample(HEALTH), sample(HEALTH))
    batch = project.select(sentences=100)
    picks = project.selections()
    assert picks["source"][:50].is_in(rare).sum() >= 30
    true = picks.filter(pl.col("source").is_in(rare))["words"].sum() / batch.words
    assert true - 0.2 < batch.on_aim < true + 0.05


def test_strings_are_told_from_sentences_of_the_same_words_by_their_shape(project, write, domains):
    def string(line):
        return line.rstrip(".?!").title()

    lines = [line for domain in range(5) for line in domains[domain]]
    random.Random(0).shuffle(lines)
    project.add_pool(write("pool.txt", sorted([*map(string, lines[:200]), *lines[260:]])))
    project.select(words=600, like=write("strings.txt", map(string, lines[200:260])))
    assert project.selections()["source"].is_in([*map(string, lines)]).mean() > 0.9


def test_the_separator_is_the_squared_hinge_machine_of_each_fold():
    draw = np.random.default_rng(0)
    has = draw.random((60, 8)) < np.where(np.arange(60)[:, None] < 44, 0.3, np.linspace(0, 1, 8))
    offsets = np.concatenate([[0], has.sum(axis=1).cumsum()])
    lines = IdLists(offsets, np.nonzero(has)[1].astype(np.int32))
    pool, sample = lines.take(np.arange(44)), lines.take(np.arange(44, 60))
    stems = np.array([0, 0, 0, 0, 0, 0, 1, 2], np.int32)
    found = separator.Separator.fit(pool, sample, stems, np.arange(44))

    has = np.c_[has, has[:, 6:]]
    rows = has * (1 + np.log(61 / (1 + has.sum(axis=0))))
    rows = np.c_[rows / np.sqrt((rows**2).sum(axis=1, keepdims=True) + 1e-9), np.ones(60)]
    signs, folds = np.where(np.arange(60) < 44, -1, 1), np.r_[0:44, 0:16] % 8
    costs = np.where(signs < 0, 1.5 * 16 / 44, 1.5) * (folds != 3)
    weights = np.zeros(11)
    for _ in range(2000):  # gradient descent on the primal
        errors = np.maximum(1 - signs * (rows @ weights), 0)
        weights -= 0.005 * (weights - 2 * (costs * errors * signs) @ rows)
    scores = np.r_[found.score(pool), found.score(sample)]
    assert scores[folds == 3] == pytest.approx((rows @ weights)[folds == 3], abs=0.01)


def test_a_word_of_the_sample_speaks_for_others_of_its_stem():
    def lines(*words):
        return IdLists(np.arange(len(words) + 1), np.array(words, np.int32))

    pool, stems = lines(*[0, 1] * 40, 2, 3), np.array([0, 0, 0, 1, 1], np.int32)
    scores = separator.Separator.fit(pool, lines(*[4] * 16), stems, np.arange(82)).score(pool)
    assert scores[-1] > scores[:-1].max() + 0.3


def test_numbers_and_placeholders_create_no_demand(tmp_path, write):
    project = Project.create(tmp_path / "p", source="en", target="es")
    words = ["alpha", "beta", "gamma", "delta"]
    project.add_pool(write("u.txt", [f"{word} 4711 x86 { {} } 12:30" for word in words]))
    project.score()
    assert project.sql("SELECT max(score) FROM scores").item() == 0


def test_naive_bayes_leaves_each_sentence_out_of_its_own_counts():
    draw = np.random.default_rng(0)
    has, inside = draw.random((12, 6)) < 0.5, draw.random(12)
    offsets = np.concatenate([[0], has.sum(axis=1).cumsum()])
    bags, weights = IdLists(offsets, np.nonzero(has)[1].astype(np.int32)), (inside, 1 - inside)
    scores, _ = _log_ratios(bags, has.T @ np.transpose(weights), *weights, 2.0)
    totals = np.array([inside @ has.sum(axis=1), (1 - inside) @ has.sum(axis=1)]) + 1
    for x in range(12):
        others = np.arange(12) != x
        counts = np.array([inside[others], 1 - inside[others]]) @ has[others]
        rates = (counts + 2 * totals[:, None] / totals.sum()) / totals[:, None]
        assert scores[x] == pytest.approx(np.log(rates[0] / rates[1])[has[x]].sum(), abs=1e-5)


@given(st.lists(st.lists(st.integers(0, 5), max_size=6), max_size=8))
def test_a_bag_has_each_wanted_word_once(lines):
    ids = np.array([word for line in lines for word in line], np.int32)
    bags = bags_of(IdLists(np.cumsum([0, *map(len, lines)]), ids), np.arange(6) != 2)
    assert bags.to_arrow().to_pylist() == [sorted(set(line) - {2}) for line in lines]


def test_lines_have_the_same_shape_only_if_their_capitals_and_signs_agree():
    lines = [
        "Delete %(title)s?",
        "",
        "Öffne %(x)s?",
        "delete %(title)s?",
        "Delete\t%(title)s.",
        "😀",
    ]
    found = shapes_of(pl.Series(lines * 1000)).to_arrow().to_pylist()
    assert found == found[:6] * 1000
    assert [found.index(each) for each in found[:6]] == [0, 1, 0, 3, 4, 5]


@pytest.mark.parametrize("seed", range(5))
def test_a_template_is_one_whatever_its_slots_share_with_its_fixed_words(seed):
    draw = random.Random(seed)
    fixed = {1: [1, 2, 3, 4, None, None, 5, 6, 7], 2: [8, 9, None, None, 10, 11, 12, 4, None]}
    values = [*range(1, 13), *range(100, 140)]  # few, so that many lines share one
    kinds = [draw.choice([1, 2]) for _ in range(3000)]
    lines = [[token or draw.choice(values) for token in fixed[kind]] for kind in kinds]
    lists = IdLists(offsets=np.arange(3001) * 9, ids=np.array(lines, np.int32).ravel())
    found = find_templates(lists, np.ones(140, np.bool_))
    assert found.min() >= 0 and len(set(zip(kinds, found, strict=True))) == len(set(found)) == 2
