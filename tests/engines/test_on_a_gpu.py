"""What users run on a GPU: `pytest -m gpu`. Without one, these are skipped."""

import warnings
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
import tomlkit

from corpusal import Project
from corpusal.embeddings.embedder import open_embedder
from corpusal.engines import Training, make_engine, open_model, score_uncertainty, train, translate
from corpusal.errors import CancelledError
from corpusal.runtime.hardware import find_gpus
from corpusal.runtime.local import LocalExecutor

pytestmark = [pytest.mark.gpu, pytest.mark.slow]

SCORES = ["lc", "nse", "cs", "rttl"]
MERGED = {"batch_tokens": 150, "batches_per_update": 2}  # or over two GPUs, if there are


@pytest.fixture(scope="module")
def gpus():
    if not find_gpus():
        pytest.skip("needs a CUDA device")
    with LocalExecutor() as workers:
        yield workers


@pytest.fixture(scope="module")
def models(gpus, toy, tmp_path_factory):
    folder = tmp_path_factory.mktemp("on a gpu")
    forward = Training(toy.engine(**MERGED), toy.data(), folder / "forward")
    return [train([each], gpus)[0] for each in (forward, forward.reversed(folder / "reverse"))]


@pytest.fixture
def project(gpus, toy, tmp_path):
    toy.pairs(3000, seed=4).unique("source", maintain_order=True).write_parquet(
        corpus := tmp_path / "corpus.parquet"
    )
    folder = Project.create(tmp_path / "project", source="en", target="fr").folder
    with (folder / "corpusal.toml").open("a") as settings:
        settings.write(tomlkit.dumps({"engine": dict(toy.engine(**MERGED).options)}))
    Project(folder).add_corpus(corpus, labeled=1200, dev=30, test=60)
    return Project(folder)


def scored(models, pool, executor, **table):
    forward, backward = (open_model(each.folder, table=table) for each in models)
    return pl.concat(score_uncertainty(forward, pool, executor, reverse=backward))


def spearman(one, other):
    return pl.select(pl.corr(one, other, method="spearman")).item()


def test_half_precision_learns_and_ranks_a_pool_as_the_cpu_does(gpus, models, toy, executor):
    test, pool = toy.pairs(60, seed=6, longest=4), toy.pairs(200, seed=5)["source"]
    assert (pl.Series(translate(models[0], test["source"], gpus)) == test["target"]).mean() > 0.6
    half, full = scored(models, pool, gpus), scored(models, pool, executor, decoder="ctranslate2")
    for name in SCORES:
        assert spearman(half[name], full[name]) >= 0.97


def test_iterate_buys_the_highest_of_each_score(gpus, project):
    for name in SCORES:
        project.iterate(name, sentences=20, cluster=gpus)
        decoded = project.sql(f"SELECT sentence_id, {name} FROM hypotheses WHERE test_set IS NULL")
        batch = project.batches()[-1].batch
        picks = decoded.join(project.selections(batch), "sentence_id", how="semi")
        assert picks.height == 20
        assert picks[name].min() > decoded[name].median()
    assert project.sql("SELECT value FROM metrics WHERE metric = 'bleu'").item() > 30


def test_a_long_pool_scores_alike_on_two_workers_a_gpu(gpus, models, toy):
    pool = toy.pairs(2048, seed=5)["source"]
    long = scored(models, pl.concat([pool] * 8), gpus)
    assert long["rttl"].to_numpy() == pytest.approx(
        np.tile(scored(models, pool, gpus)["rttl"], 8), abs=1e-4
    )


def test_small_models_share_a_gpu(gpus, toy, tmp_path):
    engine, seeds = toy.engine(**MERGED), range(2 * gpus.workers)
    trainings = [Training(engine, toy.data(), tmp_path / str(seed), seed) for seed in seeds]
    losses = [model.figures["dev_loss"] for model in train(trainings, gpus)]
    assert len(set(losses)) == len(seeds)
    assert max(losses) < 2


def test_a_cancelled_training_resumes(gpus, toy, reports, tmp_path):
    engine = toy.engine(max_updates=600, validate_every=10, patience=0, **MERGED)
    broken = Training(engine, toy.data(), tmp_path / "broken")
    reports.cancel_at = 11
    with pytest.raises(CancelledError):
        train([broken], gpus)
    [resumed], [whole] = (
        train([each], gpus) for each in (broken, replace(broken, folder=tmp_path / "whole"))
    )
    assert sum("Resuming training at update" in note for note in reports.notes) == 1
    assert resumed.figures["updates"] == 600
    assert resumed.figures["dev_loss"] == pytest.approx(whole.figures["dev_loss"], abs=0.1)


def test_work_that_does_not_fit_is_done_in_parts(gpus, models, toy, tmp_path):
    pool = toy.pairs(20_000, seed=5)["source"].to_list()
    engine = toy.engine(max_updates=2, batch_tokens=100_000, ffn_width=2048)
    data = toy.data(20_000)

    def in_little_memory(_):
        import torch

        def failures():
            return torch.cuda.memory_stats()["num_ooms"]

        translator = models[0].translator()
        roomy = translator.uncertainties(pool, ["lc"])[1]["lc"]
        torch.cuda.empty_cache()
        total = torch.cuda.get_device_properties(0).total_memory
        torch.cuda.set_per_process_memory_fraction((torch.cuda.memory_reserved() + 2e8) / total)
        tight = translator.uncertainties(pool, ["lc"])[1]["lc"]
        in_scoring = failures()
        figures = engine.train(data, tmp_path, tmp_path, 1)
        return roomy, tight, figures, in_scoring, failures()

    with LocalExecutor(1) as own:
        [(roomy, tight, figures, in_scoring, in_both)] = own.map(in_little_memory, [None])
    assert 0 < in_scoring < in_both
    assert np.median(abs(tight - roomy)) < 1e-2
    assert figures["updates"] == 2


def test_cuda_itself_counts_few_waits(gpus, models, toy, tmp_path):
    pool, data = toy.pairs(2048, seed=5, longest=16)["source"].to_list(), toy.data()
    engines = [toy.engine(max_updates=n, validate_every=1000, **MERGED) for n in (10, 110)]

    def count(_):
        import torch

        def waits(function, *arguments):
            torch.cuda.set_sync_debug_mode("warn")
            with warnings.catch_warnings(record=True, action="always") as caught:
                function(*arguments)
            torch.cuda.set_sync_debug_mode("default")
            return sum("synchronizing CUDA operation" in str(each.message) for each in caught)

        def score():
            texts, _ = forward.uncertainties(pool, SCORES)
            backward.round_trip_likelihoods(texts, pool)

        def train_in(folder, engine):
            folder.mkdir()
            engine.train(data, folder, folder, 1)

        forward, backward = (each.translator() for each in models)
        short, long = (waits(train_in, tmp_path / str(n), e) for n, e in enumerate(engines))
        return waits(score), (long - short) / 100

    [(a_shard, an_update)] = gpus.map(count, [None])
    assert 0 < a_shard <= 200
    assert an_update <= 3


@pytest.mark.parametrize("family", ["t5", "llama"], ids=["sequence to sequence", "LoRA"])
def test_hugging_face_models_learn_and_score_as_on_the_cpu(
    gpus, family, transformers_model, toy, executor, tmp_path
):
    table = {"name": "huggingface", "model": str(transformers_model(family)), "beam": 5}
    table |= {"max_epochs": 4, "learning_rate": 0.02, "batch_tokens": 300, "max_length": 40}
    table |= {"prompt": "{target_language}: {source}"} if family == "llama" else {}
    forward = Training(make_engine(table, "en", "fr"), toy.data(100), tmp_path / "forward")
    model, reverse = train([forward, forward.reversed(tmp_path / "reverse")], gpus)
    sources, targets = (side.to_list() for side in toy.pairs(20, seed=9))

    def mean_scores(forced):
        return np.concatenate(model.translator().force_score(sources, forced)).mean()

    right, untranslated = gpus.map(mean_scores, [targets, sources])
    assert right > untranslated
    assert right == pytest.approx(next(executor.map(mean_scores, [targets])), abs=0.1)
    table = pl.concat(score_uncertainty(model, sources, gpus, reverse=reverse))
    assert set(table.columns) >= {"lc", "nse", "rttl"}
    assert np.isfinite(table.select(pl.col(pl.Float64)).to_numpy()).all()


def test_the_encoders_train_and_embed(gpus, project, toy, write):
    tiny = {"layers": 1, "width": 16, "heads": 2, "vocabulary": 120, "stream_tokens": 32}
    project.train_mlm(options=tiny | {"epochs": 1}, cluster=gpus)
    rows = [f"{line}\t{line} too" for line in toy.pairs(64)["source"]]
    tuned = project.train_paraphrase(write("paraphrases.tsv", rows), cluster=gpus)
    project.score("ss-pe", cluster=gpus)
    sentences = project.sql("SELECT source, state FROM sentences ORDER BY id")
    embed = open_embedder("pe", tuned, "en").embed
    labeled, pool = (embed(list(sentences.filter(state=s)["source"])) for s in ("labeled", "pool"))
    scores = project.sql("SELECT score FROM scores ORDER BY sentence_id")["score"]
    np.testing.assert_allclose(scores, 1 - (pool @ labeled.T).max(axis=1), atol=1e-2)
