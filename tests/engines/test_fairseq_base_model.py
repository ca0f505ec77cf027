"""Starting from a user's checkpoint, dictionaries and BPE model."""

import shutil
import zipfile
from argparse import Namespace

import numpy as np
import polars as pl
import pytest

from corpusal import Project
from corpusal.engines import Training, TrainingData, make_engine, score_uncertainty, train
from corpusal.errors import InputError, UsageError

pytestmark = pytest.mark.slow


@pytest.fixture
def theirs(toy_models, tmp_path):
    return shutil.copytree(toy_models[0].folder, tmp_path / "theirs")


@pytest.fixture
def start(toy, executor, tmp_path):
    def start(data=None, **options):
        table = {"checkpoint": "theirs/model.pt"} | options
        engine = make_engine(table, "en", "fr", root=tmp_path)
        data = data or TrainingData(toy.pairs(0))
        return train([Training(engine, data, tmp_path / "model")], executor)[0]

    return start


@pytest.fixture
def scores(toy, executor):
    pool = toy.pairs(10, seed=8)["source"]
    return lambda model, **more: pl.concat(score_uncertainty(model, pool, executor, **more))


def rewrite(folder, change):
    import torch

    from corpusal.engines.fairseq.network import load_checkpoint

    state = load_checkpoint(folder / "model.pt")
    change(state)
    torch.save(state, folder / "model.pt")


def test_with_no_pairs_it_is_the_users_model(theirs, start, scores, toy_models):
    (theirs / "dict.fr.txt").rename(theirs / "french")
    (theirs / "sentencepiece.bpe.model").rename(theirs / "pieces")
    model = start(target_dictionary="theirs/french", bpe="theirs/pieces")
    shutil.rmtree(theirs)
    assert scores(model).equals(scores(toy_models[0]))


def test_fine_tuning_starts_from_it_and_is_never_worse_on_dev(toy, theirs, start, toy_models):
    model = start(toy.data(300), max_epochs=2, warmup_updates=1, batch_tokens=300, dropout=0)
    assert model.figures["updates"] > 0
    assert model.figures["dev_loss"] < toy_models[0].figures["dev_loss"]
    spoilt = start(toy.data(30), max_epochs=2, warmup_updates=1, learning_rate=0.5)
    assert spoilt.figures["dev_loss"] == pytest.approx(toy_models[0].figures["dev_loss"], rel=1e-5)


def test_a_checkpoint_as_hydra_writes_it(theirs, start, scores, toy_models):
    def nest(state):
        flat = vars(state["args"])
        config = {"_name": "transformer", "share_all_embeddings": True}
        for half in ("encoder", "decoder"):
            config[half] = {k[8:]: v for k, v in flat.items() if k.startswith(f"{half}_")}
        state.update(args=None, cfg={"model": config})

    rewrite(theirs, nest)
    assert scores(start()).equals(scores(toy_models[0]))


def test_an_old_checkpoint_with_meters_in_it(theirs, start):
    from corpusal.engines.fairseq.compat import fairseq

    meters = {"loss": fairseq.meters.AverageMeter(), "wps": fairseq.meters.TimeMeter()}
    rewrite(theirs, lambda state: state["extra_state"].update(train_meters=meters))
    assert start().figures["updates"] == 0


@pytest.mark.parametrize("module", ["numpy.core", "numpy._core"], ids=["numpy 1", "numpy 2"])
def test_a_checkpoint_that_was_validated_by_bleu(theirs, start, scores, toy_models, module):
    from corpusal.engines.fairseq.compat import fairseq

    with fairseq.metrics.aggregate(new_root=True) as meters:  # as under --eval-bleu
        fairseq.metrics.log_scalar("_bleu_counts", np.array([9, 7, 4, 2]))
    extra = {"metrics": {"valid": meters.state_dict()}, "best": np.float64(31.5)}
    rewrite(theirs, lambda state: state["extra_state"].update(extra))
    with zipfile.ZipFile(theirs / "model.pt") as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(theirs / "model.pt", "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content.replace(b"numpy._core", module.encode()))
    assert scores(start()).equals(scores(toy_models[0]))


def test_rttl_takes_a_reverse_checkpoint_or_says_so(toy, toy_models, scores, executor, tmp_path):
    forward, backward = (str(each.folder) for each in toy_models)
    with pytest.raises(UsageError, match=r"from fr back to en.*reverse_checkpoint"):
        make_engine({"checkpoint": forward}, "en", "fr").check(["rttl"])
    engine = make_engine({"checkpoint": forward, "reverse_checkpoint": backward}, "en", "fr")
    first = Training(engine, TrainingData(toy.pairs(0)), tmp_path / "forward")
    model, reverse = train([first, first.reversed(tmp_path / "reverse")], executor)
    assert scores(model, reverse=reverse).equals(scores(toy_models[0], reverse=toy_models[1]))


def test_a_reverse_checkpoint_may_be_named_after_the_first_training(toy_models, executor, tmp_path):
    forward, backward = (each.folder.as_posix() for each in toy_models)
    folder = Project.create(tmp_path / "project", source="en", target="fr").folder

    def train_with(line, **options):
        with (folder / "corpusal.toml").open("a") as settings:
            settings.write(f"{line}\n")
        return Project(folder).train(base=True, cluster=executor, **options)

    first = train_with(f"[engine]\ncheckpoint = '{forward}'")
    second = train_with(f"reverse_checkpoint = '{backward}'", reverse=True)
    assert (second.model, first.reverse_folder) == (first.model, None)
    assert second.reverse_folder is not None
    assert train_with("", reverse=True) == second


def test_code_in_a_checkpoint_is_not_run(theirs, start, tmp_path):
    class Payload:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    rewrite(theirs, lambda state: state.update(extra_state=Payload()))
    with pytest.raises(InputError, match="could run code"):
        start()
    assert not (tmp_path / "ran").exists()


def test_a_user_dir_named_in_a_checkpoint_is_not_imported(theirs, start, tmp_path):
    (theirs / "__init__.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    rewrite(theirs, lambda state: vars(state["args"]).update(user_dir=str(theirs)))
    assert b"user_dir" not in (start().folder / "model.pt").read_bytes()
    assert not (tmp_path / "ran").exists()


def test_a_network_that_ctranslate2_cannot_run_is_decoded_by_fairseq(theirs, start, scores):
    rewrite(theirs, lambda state: vars(state["args"]).update(activation_fn="tanh"))
    model = start()
    assert not (model.folder / "ctranslate2").exists()
    assert scores(model)["lc"].min() > 0


@pytest.mark.parametrize("decoder", ["fairseq", "ctranslate2"])
def test_a_network_with_few_positions_is_never_run_past_them(theirs, start, executor, decoder):
    few = {"max_source_positions": 12, "max_target_positions": 12}
    rewrite(theirs, lambda state: vars(state["args"]).update(few))
    model = start(decoder=decoder)
    [table] = score_uncertainty(model, ["dog", "red dog " * 20], executor, reverse=model)
    assert table["too_long"].to_list() == [False, True]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda f: (f / "model.pt").write_text("weights"), "model.pt: it is not a fairseq"),
        (lambda f: (f / "model.pt").write_bytes(b""), "model.pt: it is not a fairseq"),
        (lambda f: (f / "dict.fr.txt").unlink(), "no such file. Set target_dictionary"),
        (lambda f: (f / "dict.en.txt").write_text("no counts here\n"), "not a fairseq dictionary"),
        (lambda f: (f / "dict.en.txt").write_text("dog 1\n"), "dictionaries that it was trained"),
        (lambda f: rewrite(f, lambda s: s.update(args=Namespace(arch="lstm"))), "is lstm"),
    ],
)
def test_wrong_files_are_named(theirs, start, spoil, message, tmp_path):
    spoil(theirs)
    with pytest.raises(InputError, match=message):
        start()
    assert not (tmp_path / "model/model.json").exists()
