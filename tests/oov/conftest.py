"""A small WordNet, a real fairseq model of a toy language, and made-up options for the learner."""

import random
import re
import shutil
from collections import defaultdict
from pathlib import Path

import numpy as np
import polars as pl
import portalocker
import pytest

from corpusal import Project
from corpusal.oov.candidates import Proposer
from corpusal.oov.lexicons import WordNetLexicon
from corpusal.oov.options import Options
from corpusal.oov.records import Candidate
from corpusal.oov.wordnet import WordNet, find_wordnet
from corpusal.oov.words import Vocabulary, count_words, find_words

ENGLISH = "red blue big young dog cat bird horse car house animal building canine runs eats sees"
FRENCH = "rouge bleu grand jeune chien chat oiseau cheval voiture maison bête bâtiment loup court mange voit"  # noqa: E501
LEXICON = dict(zip(ENGLISH.split(), FRENCH.split(), strict=True))
# Words that the model never sees, and the known word that each means.
UNSEEN = {
    **dict.fromkeys(("mutt", "puppy", "hound", "pooch", "poodle", "terrier"), "dog"),
    **dict.fromkeys(("automobile", "sedan", "limousine", "jeep"), "car"),
    **dict.fromkeys(("mansion", "cottage", "farmhouse"), "house"),
    **dict.fromkeys(("pony", "racehorse"), "horse"),
    "parrot": "bird",
}
TOY_ENGINE = """
[engine]
bpe_size = 420
layers = 1
width = 32
ffn_width = 64
heads = 2
dropout = 0.0
batch_tokens = 300
learning_rate = 0.02
warmup_updates = 40
max_updates = 700
"""
IRREGULAR = {"noun": "geese goose\n", "verb": "fought fight\n", "adj": "gladder glad\n", "adv": ""}


def write_wordnet(folder):
    """small_wordnet.txt in the layout of wndb(5WN): a synset's number is its offset in bytes."""
    text = Path(__file__).with_name("small_wordnet.txt").read_text()
    for pos, body in re.findall(r"\[(\w+)\]\n([^\[]*)", text):
        letter, width = "r" if pos == "adv" else pos[0], 128
        rows = [re.sub(r"\b \b", "_", line).partition(" > ") for line in body.splitlines()]
        synsets = [(lemmas.split(", "), hypernym) for lemmas, _, hypernym in rows]
        offsets = {lemmas[0]: f"{n * width:08d}" for n, (lemmas, _) in enumerate(synsets)}
        data, senses = [], defaultdict(list)
        for lemmas, hypernym in synsets:
            words = f"{len(lemmas):02x} " + " ".join(f"{lemma} 0" for lemma in lemmas)
            pointers = f"001 @ {offsets[hypernym]} {letter} 0000" if hypernym else "000"
            line = f"{offsets[lemmas[0]]} 00 {letter} {words} {pointers} | a gloss"
            data.append(line.ljust(width - 1) + "\n")
            for lemma in lemmas:
                senses[lemma.lower()].append(offsets[lemmas[0]])
        index = (
            f"{lemma} {letter} {len(found)} 0 {len(found)} 0 {' '.join(found)}\n"
            for lemma, found in sorted(senses.items())
        )
        (folder / f"data.{pos}").write_text("".join(data))
        (folder / f"index.{pos}").write_text("".join(index))
        (folder / f"{pos}.exc").write_text(IRREGULAR[pos])


@pytest.fixture(scope="session")
def wordnet(tmp_path_factory):
    """The small WordNet, where projects look first."""
    write_wordnet(folder := tmp_path_factory.mktemp("wordnet"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WNSEARCHDIR", str(folder))
        yield folder


@pytest.fixture(scope="session", params=["small", "real"])
def either_wordnet(request):
    """The small WordNet, and then WordNet 3.0 from the folder `wordnet` under --data."""
    if request.param == "small":
        return request.getfixturevalue("wordnet")
    folder = request.getfixturevalue("shared_data") / "wordnet"
    if not folder.exists():
        pytest.skip(f"needs WordNet 3.0 in {folder}")
    return find_wordnet(folder)


@pytest.fixture(scope="session")
def propose(either_wordnet):
    """Makes a proposer that knows the words of one text, and has seen `domain` as well."""
    lexicon = WordNetLexicon(WordNet(either_wordnet), depth=2)

    def make(known, domain=(), *, language="en", lexicon=lexicon):
        text = find_words([known, *domain])
        vocabulary = Vocabulary.learn(count_words(pl.Series([known])), text, language)
        return Proposer(vocabulary, text, lexicon)

    return make


@pytest.fixture(scope="session")
def trained_folder(wordnet, executor, tmp_path_factory, worker_id):
    base = tmp_path_factory.getbasetemp()
    home = base if worker_id == "master" else base.parent
    with portalocker.Lock(home / "oov.lock", timeout=900, fail_when_locked=False):
        if not (home / "oov-ready").exists():
            shutil.rmtree(home / "oov-draft", ignore_errors=True)
            with pytest.MonkeyPatch.context() as patch:  # the same model on any number of cores
                patch.setattr("corpusal.runtime.local.LocalExecutor", lambda workers: executor)
                _build(home / "oov-draft")
            (home / "oov-draft").rename(home / "oov-ready")
    return home / "oov-ready"


def _build(folder):
    choose = random.Random(1)
    meanings = LEXICON | {word: LEXICON[known] for word, known in UNSEEN.items()}
    labeled = [choose.sample(list(LEXICON), choose.randint(2, 6)) for _ in range(1500)]
    pool = [choose.sample([*choose.sample(list(LEXICON), 3), word], 4) for word in [*UNSEEN] * 3]
    project = Project.create(folder, source="en", target="fr")
    with (folder / "corpusal.toml").open("a") as settings:
        settings.write(TOY_ENGINE)
    for name, rows in (("labeled", labeled), ("pool", pool)):
        pairs = (f"{' '.join(row)}\t{' '.join(map(meanings.get, row))}\n" for row in rows)
        (folder / f"{name}.tsv").write_text("source\ttarget\n" + "".join(pairs), encoding="utf-8")
    project.add_labeled(folder / "labeled.tsv")
    project.add_pool(folder / "pool.tsv", hide_translations=True)
    project = Project(folder)
    project.train()
    project.oov_sample(sentences=6)


@pytest.fixture
def trained(trained_folder, tmp_path, one_worker):
    """A project with a model, 48 pool sentences with an unknown word, and a batch of 6 to rank."""
    return Project(shutil.copytree(trained_folder, tmp_path / "trained"))


@pytest.fixture(scope="session")
def meaning():
    """The right translation of a word that the model never saw."""
    return {word: LEXICON[known] for word, known in UNSEEN.items()}


@pytest.fixture(scope="session")
def make_options():
    """Options with random features: the word itself and `replacements` others."""

    def make(random, replacements=12, n_best=3, word="word"):
        rows = []
        for number in range(1 + replacements):
            distance = int(random.integers(3)) if number else 0
            name = f"other{number}" if number else word
            csim, dsim = random.uniform(-0.2, 0.8, 2)
            h = csim, dsim if number else 1.0, 1 - 1 / (distance + 1), int(not number)
            score = random.normal(-8, 1.5)
            for place in range(n_best):
                model = -random.exponential(1), score - 0.4 * place, f"{name} {place}"
                rows.append(Candidate(word, name, name, distance, *h, int(distance > 0), *model))
        return Options(word, 0, len(word), tuple(rows), np.zeros(len(rows), bool))

    return make
