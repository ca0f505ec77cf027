import re
from collections import Counter

import pytest

from corpusal.demo.sample import generate_pairs
from corpusal.demo.sample.lexicon import agree, load_lexicon, parse_noun, parse_verb


@pytest.fixture(scope="module")
def many():
    return generate_pairs(20_000, seed=1)


def test_sentences_differ_in_their_letters(many):
    assert len({re.sub("[^a-z]", "", source.lower()) for source in many["source"]}) == 20_000


def test_the_seed_decides_the_sample():
    assert generate_pairs(50, seed=1).equals(generate_pairs(50, seed=1))
    assert not generate_pairs(50, seed=1).equals(generate_pairs(50, seed=2))


def test_words_have_a_long_tail(many):
    counts = Counter(re.findall(r"\w+", " ".join(many["source"]).lower()))
    seen_early = set(re.findall(r"\w+", " ".join(many["source"][:500]).lower()))
    assert len(counts) > 1000
    assert len(seen_early) < 0.6 * len(counts)


def test_determiners_agree_with_their_nouns(many):
    forms = {}
    for domain in load_lexicon().domains:
        for noun in (thing for group in domain.groups for thing in group.things):
            for plural, phrase in enumerate((noun.singular, noun.plural)):
                article = ("el", "la", "los", "las")[2 * plural + noun.feminine]
                forms.setdefault(phrase.es, set()).add(article)
    found = re.findall(r"\b(el|la|los|las) (\w+)", " ".join(many["target"]).lower())
    checked = [article in forms[noun] for article, noun in found if noun in forms]
    assert len(checked) > 5000
    assert all(checked)


def test_contractions_and_articles(many):
    assert not many["target"].str.contains(r"\b(a|de) el\b").any()
    assert not many["source"].str.contains(r"\b[Aa] [aeio]|\ban [^aeiou]").any()


@pytest.mark.parametrize(
    ("entry", "plural"),
    [
        (("city", "la ciudad"), ("cities", "ciudades")),
        (("truck", "el camión"), ("trucks", "camiones")),
        (("speaker", "el altavoz"), ("speakers", "altavoces")),
        (("dose", "la dosis"), ("doses", "dosis")),
        (("compass", "la brújula"), ("compasses", "brújulas")),
        (("database", "la base de datos"), ("databases", "bases de datos")),
        (("knife/knives", "la imagen/imágenes"), ("knives", "imágenes")),
    ],
)
def test_plurals(entry, plural):
    assert parse_noun(*entry).plural == plural


def test_verbs_and_adjectives():
    verb = parse_verb("modify", "modificar")
    assert (verb.past, verb.command) == (("modified", "modificó"), "modifique")
    verb = parse_verb("write/wrote/written", "escribir/escriba/escrito")
    assert (verb.participle, verb.past_plural) == (("written", "escrito"), "escribieron")
    assert agree("rojo", feminine=True, plural=True) == "rojas"
    assert agree("gris", feminine=True, plural=True) == "grises"
