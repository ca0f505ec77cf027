"""`corpusal embed train-mlm` and `train-paraphrase`, and the strategies on what they train."""

import json
import pickle
import sys

import numpy as np
import pytest

from corpusal.embeddings.embedder import open_embedder
from corpusal.runtime.executor import Executor

pytestmark = pytest.mark.slow

TINY = ["layers=1", "width=16", "heads=2", "vocabulary=120", "stream_tokens=32", "epochs=1"]


class SameProcess(Executor):
    """Spares each command the seconds that a new worker takes to import torch."""

    workers = widest = 1
    gpus = 0

    def __init__(self, *_):
        pass

    def start(self, call, claim, post):
        function, item = pickle.loads(call)
        post(("returned", pickle.dumps(function(item))))
        return lambda: None

    def close(self):
        pass


@pytest.fixture(autouse=True)
def same_process(monkeypatch):
    monkeypatch.setattr("corpusal.runtime.local.LocalExecutor", SameProcess)


@pytest.fixture
def texts(project, write, paraphrases):
    labeled, pool = paraphrases[:16], [pair[0] for pair in paraphrases[16:]]
    project.add_labeled(write("memory.tsv", [f"{one}\t{other.upper()}" for one, other in labeled]))
    project.add_pool(write("pool.txt", pool))
    return [pair[0] for pair in labeled], pool


def assert_scored_with(folder, kind, project, texts):
    labeled, pool = map(open_embedder(kind, folder, "en").embed, texts)
    project.score(f"ss-{kind}")
    query = "SELECT score FROM scores WHERE strategy = ? ORDER BY sentence_id"
    scores = project.sql(query, [f"ss-{kind}"])["score"]
    np.testing.assert_allclose(scores, 1 - (pool @ labeled.T).max(axis=1), atol=1e-5)


def test_a_project_trains_and_then_uses_its_own_encoders(project, cli, write, texts, paraphrases):
    more = write("more.txt", ["Zebras zigzag.", ""] * 9)
    printed = cli("embed", "train-mlm", more, "--json", *(f"--set={each}" for each in TINY))
    masked = project.folder / "models/embedders/mlm-1"
    assert json.loads(printed.stdout) == {"model": str(masked)}
    assert "Z" in json.loads((masked / "tokenizer.json").read_bytes())["model"]["vocab"]
    assert_scored_with(masked, "ce", project, texts)

    rows = [*map("\t".join, paraphrases), "\t".join(paraphrases[0]), "Same.\tSame.", "Alone.\t"]
    told = cli("embed", "train-paraphrase", write("pairs.tsv", rows)).stderr
    assert "Tuning models/embedders/mlm-1 on 64 pairs; left out 2 " in told
    assert "skipped 1 blank or unusable of 67" in told
    assert_scored_with(masked.with_name("paraphrase-1"), "pe", project, texts)

    batch = project.select("coreset", sentences=3, options={"embedding": "pe"})
    assert [each.width for each in project.embeddings()] == [16, 16]
    assert f"embedder:{project.embeddings()[1].embedder}|" in batch.signature


def test_from_labeled_pairs_each_source_with_its_back_translation(
    project, cli, write, texts, paraphrases, tiny_model, tmp_path
):
    program = (
        "import sys\nassert sys.argv[1] == 'es'\nfor s in sys.stdin: print(s[:-1].capitalize())"
    )
    command = json.dumps([sys.executable, "-c", program, "{source_language}"])
    with (project.folder / "corpusal.toml").open("a") as file:
        file.write(f'[engine]\nname = "command"\ntrain = {command}\ntranslate = {command}\n')
        file.write(f"[strategies.ss-ce]\nmodel = {json.dumps(str(tiny_model))}\n")
    cli("embed", "train-paraphrase", "--from-labeled", "-o", tmp_path / "back")

    sides = [
        write(f"side{n}.txt", side) for n, side in enumerate(zip(*paraphrases[:16], strict=True))
    ]
    project.train_paraphrase(*sides, start=tiny_model, output=tmp_path / "given")
    assert len({open_embedder("pe", tmp_path / name, "en").key for name in ("back", "given")}) == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["compute"], "no text to embed"),
        (["train-mlm"], "no text to train on"),
        (["train-mlm", "--set", "epochs=many"], "epochs must be a valid integer"),
        (["train-paraphrase"], "either a file of paraphrases or --from-labeled"),
        (["train-paraphrase", "absent.tsv"], "absent.tsv"),
        (["train-paraphrase", "--from-labeled"], "no labeled pairs"),
    ],
)
def test_mistakes_are_explained_before_anything_is_fetched(cli, arguments, message, monkeypatch):
    monkeypatch.setattr("corpusal.embeddings.hub._download", pytest.fail)
    assert message in cli("embed", *arguments, code=1).stderr
