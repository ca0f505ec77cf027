"""No dev or test text reaches a batch or the training pairs."""

import os
import random
import re
import unicodedata
from contextlib import suppress

import polars as pl
import pytest

from corpusal import Project
from corpusal.errors import EmptyPoolError, UsageError
from corpusal.text.keys import loose_key
from corpusal.text.quotations import QuotationFinder

pytestmark = pytest.mark.slow

LONG = "The northern bridge was painted green before the winter came."


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("DIE STRASSE IST GROSS.", "Die Straße ist groß.", True),
        ("istanbul çok güzel", "İstanbul çok güzel.", True),
        ("IŞIK YANIYOR", "Işık yanıyor.", True),
        ("ISTANBUL", "İstanbul", True),
        ("Ο ΔΡΟΜΟΣ ΕΙΝΑΙ ΚΛΕΙΣΤΟΣ", "Ο δρόμος είναι κλειστός.", True),
        ("The ﬁnal oﬀer", "THE FINAL OFFER", True),
        ("Ｏｐｅｎ ｉｔ！", "open it", True),
        ("It´s here", "it’s here", True),
        ("ọkọ́", "oko", False),
        ("Es schön", "Es schon", False),
    ],
)
def test_case_is_folded_fully(first, second, same):
    keys = pl.select(loose_key(pl.lit(pl.Series([first, second])))).to_series()
    assert (keys[0] == keys[1]) == same


def test_every_letter_has_the_key_of_its_python_case_folding():
    letters = [c for c in map(chr, range(0x1E950)) if c.casefold() != c or c.upper() != c]
    assert len(letters) > 2000

    def keys(texts):
        texts = [unicodedata.normalize("NFC", f"a{text}a") for text in texts]
        return pl.select(loose_key(pl.lit(pl.Series(texts)))).to_series()

    folded = keys(letter.casefold() for letter in letters)
    assert [c for c, a, b in zip(letters, keys(letters), folded, strict=True) if a != b] == []


@pytest.mark.parametrize(
    ("guarded", "segment", "found"),
    [
        (LONG, f"We were told this. {LONG} Nobody objected.", True),
        (LONG, "He says THE NORTHERN BRIDGE was painted green, before the winter came again", True),
        (f"It rained all week. {LONG} Nobody objected.", LONG, True),
        (f"It rained all week. {LONG}", "It rained all week. We stayed in.", True),
        ("The door is open.", "She said: “The door is open!” and left.", True),
        ("The door is open.", "Come in. The door is open", True),
        ("The door is open.", "Call me when the door is open.", False),
        ("The door is open.", "The door is open to all comers.", False),
        ("Thank you.", "Thank you. That will be all.", False),
        ("Thank you. That will be all for today.", "Thank you.", False),
        (LONG, "The northern bridge was painted green before the summer came.", False),
        ("我今天想喝茶。", "他说，我今天想喝茶。然后他走了。", True),
    ],
)
def test_what_counts_as_a_quotation(guarded, segment, found):
    finder = QuotationFinder(pl.DataFrame({"guarded_id": [1], "source": [guarded]}), "en")
    segments = pl.DataFrame({"sentence_id": [2], "source": [segment]})
    rows = finder.find(segments.with_columns(loose_key=loose_key(pl.col("source")))).rows()
    assert rows == [(2, 1)] * found


def test_a_quoting_paragraph_is_released_with_the_set(project, write):
    project.add_pool(write("u.txt", [f"We were told this. {LONG}"]))
    added = project.add_test(write("t.tsv", [f"{LONG}\tEl puente."]))
    assert project.status().flags == {"matches a dev or test sentence": 1}
    project.undo(added.action)
    assert project.status().pool.sentences == 1


def test_near_copies_of_a_bought_test_set_are_not_bought_for_training(project, write):
    project.add_pool(write("u.txt", ["Take 2 pills a day.", "Take 3 pills a day.", "Rest well."]))
    project.select(sentences=1, purpose="test", where="id = 1")
    project.select(words=99)
    assert project.selections()["source"].to_list() == ["Rest well."]


def test_an_export_leaves_out_what_has_become_test_or_labeled_text(project, write, tmp_path):
    lines = ["Close the valve first.", "Drain the tank next.", "Replace the filter last."]
    project.add_pool(write("u.txt", lines))
    project.select(words=99)
    project.export(tmp_path / "first.tsv")
    project.add_test(write("t.tsv", [f"{lines[0]}\tCierre la válvula."]))
    project.add_labeled(write("l.tsv", [f"{lines[1]}\tVacíe el depósito."]))
    exported = project.export(tmp_path / "rest.tsv", pending_only=True, with_context=True)
    assert (exported.sentences, exported.quotes[0].words) == (1, 4)
    assert "valve" not in (tmp_path / "rest.tsv").read_text()


def made_up_sentences(draw, count):
    syllables = ["".join((a, b)) for a in "bdklmnrst" for b in "aeiou"]

    def word():
        return "".join(draw.choices(syllables, k=3))

    return [f"The {word()} and the {word()} of {word()} were {word()}." for _ in range(count)]


def sentences_in(segment):
    """Each made-up sentence is known by its four words, in whatever case and punctuation."""
    words = [word for word in re.findall("[a-z]+", segment.lower()) if len(word) == 6]
    return {tuple(words[at : at + 4]) for at in range(0, len(words), 4)}


@pytest.mark.parametrize("seed", range(int(os.environ.get("CORPUSAL_TEST_RUNS", 3))))
def test_no_order_of_actions_lets_test_text_through(tmp_path, write, seed):
    draw = random.Random(seed)
    sentences = made_up_sentences(draw, 45)
    project = Project.create(tmp_path / "project", source="en", target="es")

    def files(step, count):
        disguises = (str, str, str.upper, lambda text: f"“{text[:-1]}!”")
        lines = [
            " ".join(
                draw.choice(disguises)(x) for x in draw.sample(sentences, draw.choice((1, 1, 2)))
            )
            for _ in range(count)
        ]
        targets = [f"La frase dice lo que sigue, y nada más que eso: {line}" for line in lines]
        return write(f"{step}.en", lines), write(f"{step}.es", targets)

    def send(step):
        with suppress(UsageError):  # nothing is left to send
            exported = project.export(
                tmp_path / f"{step}.tsv", pending_only=True, with_context=True
            )
            if project.batch().test_set is None:
                assert not sentences_in(exported.files[0].read_text().partition("\n")[2]) & held()

    def take_back(step):
        project.import_translations(project.fill(tmp_path / f"{step}-back.tsv").files[0])

    def held():
        query = """SELECT source FROM test_sets UNION ALL
            SELECT source FROM selections JOIN batches USING (batch)
            WHERE test_set IS NOT NULL AND selections.state = 'pending'"""
        return set().union(*map(sentences_in, project.sql(query)["source"]))

    actions = [
        *[lambda step: project.add_pool(*files(step, 12))] * 3,
        *[lambda step: project.add_labeled(*files(step, 5))] * 2,
        *[lambda step: project.select(sentences=4)] * 3,
        *[take_back, send] * 2,
        lambda step: project.add_test(*files(step, 3)),
        lambda step: project.add_dev(*files(step, 2)),
        lambda step: project.holdout(test=2, seed=step),
        lambda step: project.select(sentences=2, purpose="test"),
    ]
    checked = 0
    for step, action in enumerate(draw.sample(actions, len(actions))):
        with suppress(UsageError, EmptyPoolError):
            action(step)
        unsent = """SELECT source FROM private.ledger l JOIN sentences ON id = sentence_id
            JOIN batches USING (batch)
            WHERE l.state = 'pending' AND sent_at IS NULL AND test_set IS NULL"""
        usable = project.sql(unsent)["source"].to_list()
        if project.status().labeled.sentences:
            project.export(tmp_path / "train.parquet", labeled=True)
            usable += pl.read_parquet(tmp_path / "train.parquet")["source"].to_list()
        assert not set().union(*map(sentences_in, usable)) & held()
        checked += bool(usable and held())
    assert checked


@pytest.mark.parametrize("test_comes_first", [True, False])
def test_a_pair_whose_target_is_a_reference_is_not_trained_on(project, write, test_comes_first):
    memory = ["en\tes", "Shut the window.\tcierra la ventana", "Wait for me.\tEspérame."]
    steps = [
        lambda: project.add_test(write("test.tsv", ["en\tes", "Close it.\t¡Cierra la ventana!"])),
        lambda: project.add_labeled(write("memory.tsv", memory)),
    ]
    added = [step() for step in steps[:: 1 if test_comes_first else -1]]
    assert project.export(write("empty", "").with_name("l.tsv"), labeled=True).sentences == 1
    project.undo(added[0 if test_comes_first else 1].action)
    assert project.status().labeled.sentences == 2
