import json
import random
import tomllib

import numpy as np
import pytest

from corpusal import Project
from corpusal.errors import InputError, UsageError
from corpusal.oov.english import fit_article
from corpusal.oov.lsa import DIMENSIONS, Lsa
from corpusal.oov.settings import read_settings
from corpusal.oov.words import find_words


def candidates(proposer, sentence):
    [gap] = proposer.gaps([sentence])[0]
    return {each.replacement: each for each in proposer.candidates(gap)}


def configure(project, text):
    with (project.folder / "corpusal.toml").open("a") as settings:
        settings.write(f"\n[oov]\n{text}\n")
    return Project(project.folder)


@pytest.mark.parametrize(
    ("known", "sentence", "rewritten"),
    [
        ("he was strike struck strikes", "He was hit.", "He was struck."),
        ("they fight fought", "They battled.", "They fought."),
        ("she fight fights fighting", "She battles.", "She fights."),
        ("he is eat eating", "He is devouring.", "He is eating."),
        ("run child children", "Toddlers run.", "Children run."),
        ("an car", "An automobile.", "A car."),
        ("a animal", 'a "critter"', 'an "animal"'),
        ("the dog", "the mutt's", "the dog's"),
        ("the happy happier", "the gladder", "the happier"),
        ("two stringed instrument instruments", "two banjos", "two stringed instruments"),
        ("he give gave up", "he surrendered", "he gave up"),
    ],
)
def test_replacements_are_inflected_to_fit(propose, known, sentence, rewritten):
    found = candidates(propose(known), sentence)
    nearest = min(each.distance for each in found.values() if not each.identity)
    assert [c.rewritten for c in found.values() if c.distance <= nearest] == [sentence, rewritten]


def test_the_word_before_rules_out_readings(propose):
    proposer = propose("the they purchase bargain get")
    assert "get" not in candidates(proposer, "the buy")
    assert "bargain" not in candidates(proposer, "they buy")
    assert "he" not in map(str.lower, candidates(propose("he breathes"), "he breathes helium"))


@pytest.mark.parametrize(
    ("word", "article"),
    [("hour", "an"), ("house", "a"), ("uniform", "a"), ("uninvited", "an"), ("European", "a")],
)
def test_articles(word, article):
    assert fit_article("It is a ", word) == fit_article("It is an ", word) == f"It is {article} "
    assert fit_article("A banana ", word) == "A banana "


def test_features_are_the_papers(propose):
    domain = ["mutt dog bark", "dog bark loud", "canine teeth", "mongrel teeth loud", "mutt bark"]
    known = "the dog canine mongrel bark loud"
    found = candidates(propose(known, domain), "the mutt bark loud")
    flags = {r: (c.distance, c.infoloss, c.identity, c.hypernym) for r, c in found.items()}
    assert flags == {
        "mutt": (0, 0, 1, 0),
        "mongrel": (0, 0, 0, 0),
        "dog": (1, 1 / 2, 0, 1),
        "canine": (2, pytest.approx(2 / 3), 0, 1),
    }

    # With fewer sentences than dimensions, LSA keeps the cosines of the words' own rows.
    def vector(word):
        row = np.array([word in line.split() for line in (known, *domain)], float)
        return row / np.linalg.norm(row)

    context = (vector("bark") + vector("loud")) / 2
    for replacement, candidate in found.items():
        csim = vector(replacement) @ context / np.linalg.norm(context)
        assert candidate.csim == pytest.approx(csim, abs=1e-5)
        assert candidate.dsim == pytest.approx(vector(replacement) @ vector("mutt"), abs=1e-5)


def test_lsa_is_the_truncated_svd_of_tf_idf_and_is_cached(tmp_path):
    choose = random.Random(0)
    terms = [a + b for a in "bcdfghjklmnpqrst" for b in "abcdefghijklmnop"]
    lines = [choose.choices(terms, k=9) for _ in range(400)]
    counts = np.array([[line.count(term) for line in lines] for term in terms], float)
    idf = np.log((len(lines) + 1) / (counts > 0).sum(axis=1, keepdims=True))
    u, sigma, _ = np.linalg.svd(np.log1p(counts) * idf, full_matrices=False)
    expected = (u * sigma)[:, :DIMENSIONS]
    expected /= np.linalg.norm(expected, axis=1, keepdims=True)

    words = find_words([" ".join(line) for line in lines])
    for damage in (False, True, False):
        lsa = Lsa(words, tmp_path)
        vectors = np.array([lsa.vector([term]) for term in terms])
        assert vectors @ vectors.T == pytest.approx(expected @ expected.T, abs=0.01)
        [kept] = tmp_path.iterdir()
        if damage:
            kept.write_bytes(kept.read_bytes()[:200])
    assert not lsa.vector(["absent"]).any()


def test_neighbours_stand_among_the_same_words(propose):
    domain = ["un gros chien aboie fort", "un gros cabot aboie fort", "la pluie tombe ce soir"]
    known = "un gros chien aboie fort la pluie tombe ce soir"
    proposer = propose(known, domain, language="fr", lexicon=None)
    for sentence, nearest in (("le soir cabot", "chien"), ("la neige tombe ce", "pluie")):
        gap = proposer.gaps([sentence])[0][-1]
        assert next(iter(proposer.replacements(gap))) == nearest


def test_the_command_needs_labeled_text_but_no_model(wordnet, project, cli, write):
    project.add_labeled(write("l.en", ["A dog sees a car."]), write("l.es", ["Un perro ve."]))
    found = json.loads(cli("oov", "candidates", "A mutt sees an automobile.", "--json").stdout)
    assert [(each["word"], each["replacement"]) for each in found if not each["identity"]] == [
        ("mutt", "dog"),
        ("automobile", "car"),
    ]
    assert {"csim", "dsim", "infoloss", "identity", "hypernym", "clone"} <= found[0].keys()
    assert "no unknown word" in cli("oov", "candidates", "A dog.").stderr
    assert "translated as it is" in cli("oov", "candidates", "A xyzzy.").stderr
    assert "corpusal train" in cli("oov", "candidates", "A mutt.", "--translate", code=1).stderr


def test_a_table_serves_other_languages(tmp_path, write):
    project = Project.create(tmp_path / "fr", source="fr", target="en")
    project.add_labeled(write("l.fr", ["Le chien est un animal."]), write("l.en", ["A dog."]))
    with pytest.raises(UsageError, match=r"WordNet is English.*neighbours"):
        project.oov_candidates("Le cabot.")

    project = configure(project, 'table = "../table.csv"')
    rows = ["Word;Replacement;Distance", "Cabot;chien;", "cabot;animal;2", "cabot;toutou;0"]
    write("table.csv", rows)
    found = project.oov_candidates("Le cabot.")
    assert [(each.rewritten, each.distance) for each in found[1:]] == [
        ("Le chien.", 0),
        ("Le animal.", 2),
    ]
    write("table.csv", [*rows, "cabot;chien;near"])
    with pytest.raises(InputError, match=r"line 5: the distance 'near'"):
        project.oov_candidates("Le cabot.")


def test_known_words_may_be_listed(wordnet, project, write):
    write("dict.txt", ["a 120", "Dog 7"])
    found = configure(project, 'known_words = "../dict.txt"').oov_candidates("A mutt.")
    assert [each.replacement for each in found] == ["mutt", "dog"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("dept = 3", "Did you mean depth"),
        ("depth = -1", "depth must be greater than or equal to 0"),
        ("wordnet = 3", "wordnet must be a valid string"),
        ('candidates = "llm"', "'wordnet', 'table' or 'neighbours'"),
        ('candidates = "table"', "table ="),
    ],
)
def test_wrong_settings(line, message):
    with pytest.raises(UsageError, match=message):
        read_settings(tomllib.loads(line))
