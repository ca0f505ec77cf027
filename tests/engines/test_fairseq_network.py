"""The engine's own forward pass, search and update against fairseq's, on untrained networks."""

import copy
from argparse import Namespace
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from corpusal.engines.fairseq import loss
from corpusal.engines.fairseq.compat import fairseq
from corpusal.engines.fairseq.corpus import Bitext, Side
from corpusal.engines.fairseq.device import Device
from corpusal.engines.fairseq.dropout import QuickDropout
from corpusal.engines.fairseq.network import EOS, PAD, UNKNOWN, build_network, new_shape
from corpusal.engines.fairseq.rows import lay_out, pack
from corpusal.engines.fairseq.search import beam_search
from corpusal.engines.fairseq.settings import FairseqSettings
from corpusal.engines.fairseq.steps import Rank, Stepper
from corpusal.engines.fairseq.transformer import Transformer

SETTINGS = FairseqSettings(width=16, ffn_width=24, warmup_updates=2, batch_tokens=60)
CPU, LIKE_A_GPU = Device(), Device(memory=16 << 30)
APART = {"share_all_embeddings": False}
SHAPES = {
    "pre-norm": {},
    "post-norm": {"encoder_normalize_before": False, "decoder_normalize_before": False},
    "as BART": {"encoder_learned_pos": True, "decoder_learned_pos": True}
    | {"layernorm_embedding": True, "no_scale_embedding": True, "activation_fn": "gelu"},
    "uneven": APART
    | {"encoder_embed_dim": 24, "encoder_attention_heads": 3, "encoder_layers": 1}
    | {"decoder_output_dim": 8, "no_decoder_final_norm": True, "activation_fn": "tanh"},
    "no positions": APART
    | {"no_token_positional_embeddings": True, "share_decoder_input_output_embed": True},
}


@pytest.fixture(autouse=True)
def one_thread():
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


@pytest.fixture
def make_network(tmp_path):
    def make(shape="pre-norm", words=12):
        for language in ("en", "fr"):
            lines = (f"w{n} 1\n" for n in range(words))
            (tmp_path / f"dict.{language}.txt").write_text("".join(lines))
        torch.manual_seed(1)
        network = build_network(tmp_path, "en", "fr", new_shape(SETTINGS) | SHAPES[shape])
        for name, weight in network.model.named_parameters():
            if name.endswith("bias") or "norm" in name:  # they start out doing nothing
                weight.data += 0.3 * torch.randn_like(weight)
        return network

    return make


def side_of(lengths, words=12, seed=0):
    """Sentences of these lengths, with their end tokens."""
    starts = np.cumsum([0, *lengths])
    ids = np.random.default_rng(seed).integers(4, 4 + words, starts[-1], np.int32)
    ids[starts[1:] - 1] = EOS
    return Side(ids, starts)


def bitext(count, longest=14):
    lengths = np.random.default_rng(1).integers(1, longest, (2, count))
    return Bitext(side_of(lengths[0]), side_of(lengths[1], seed=1), np.arange(count))


def fairseq_sample(pairs, batch):
    def item(n):
        sides = {"source": pairs.source, "target": pairs.target}
        own = {name: s.ids[s.starts[n] : s.starts[n + 1]] for name, s in sides.items()}
        return {"id": n} | {name: torch.tensor(ids).long() for name, ids in own.items()}

    return fairseq.data.language_pair_dataset.collate(list(map(item, batch)), PAD, EOS)


def fairseq_criterion(network, smoothing=0.1):
    criteria = fairseq.criterions.label_smoothed_cross_entropy
    return criteria.LabelSmoothedCrossEntropyCriterion(network.task, False, smoothing)


def gradients(model):
    return torch.cat([each.grad.flatten() for each in model.parameters() if each.grad is not None])


def fairseq_gradients(network, pairs, batches, smoothing=0.1):
    """The loss a token and its gradient, summed batch by batch as `--update-freq` does."""
    model, criterion = copy.deepcopy(network.model), fairseq_criterion(network, smoothing)
    losses, sizes, _ = zip(
        *(criterion(model, fairseq_sample(pairs, batch)) for batch in batches), strict=True
    )
    (mean := sum(losses) / sum(sizes)).backward()
    return mean.item(), gradients(model)


def own_gradients(network, pairs, batches, device, settings=SETTINGS):
    model = copy.deepcopy(network.model)
    stepper = Stepper(model, settings, device, 1, Rank())
    stepper.update(pairs, batches, 0)
    return stepper.recent_loss(), gradients(model)


@pytest.mark.parametrize(
    ("shape", "beam", "words"),
    [*((shape, 5, 12) for shape in SHAPES), ("post-norm", 1, 3), ("pre-norm", 8, 20)],
)
@torch.no_grad()
def test_the_search_finds_fairseqs_hypotheses_in_its_order(make_network, shape, beam, words):
    network = make_network(shape, words)
    model, side = network.model.eval(), side_of([9, 2, 5, 1, 7, 3], words)
    limits = [12, 3, 20, 12, 3, 12]
    own = Transformer(model, torch.float32)
    source, _ = lay_out(side, [[n] for n in range(6)], CPU)
    found = beam_search(own, source, own.encode(source), torch.tensor(limits), beam)
    for row, limit in enumerate(limits):
        sample = fairseq_sample(Bitext(side, side, None), [row])
        search = fairseq.sequence_generator.SequenceGenerator(
            [model], network.task.target_dictionary, beam, max_len_b=limit, min_len=0
        )
        [expected] = search.generate([model], sample)
        ids = [
            each[:n].tolist() for each, n in zip(found.ids[row], found.lengths[row], strict=True)
        ]
        assert ids == [each["tokens"].tolist() for each in expected]
        means = found.log_probs[row] / found.lengths[row]
        scores = [float(each["score"]) for each in expected]
        assert means.tolist() == pytest.approx(scores, abs=1e-4)


@pytest.mark.parametrize(
    ("shape", "smoothing"), [*((shape, 0.1) for shape in SHAPES), ("pre-norm", 0)]
)
def test_an_update_has_fairseqs_gradient_merged_or_not(make_network, shape, smoothing, monkeypatch):
    monkeypatch.setattr(loss, "_CPU_LOGITS", 1)  # so that the loss takes several steps
    network, pairs = make_network(shape), bitext(40)
    batches, settings = pairs.batches(120), replace(SETTINGS, label_smoothing=smoothing)
    assert len(batches) > 3
    expected = fairseq_gradients(network, pairs, batches, smoothing)
    for device in (CPU, LIKE_A_GPU):
        found = own_gradients(network, pairs, batches, device, settings)
        torch.testing.assert_close(found, expected, rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize(("precision", "error"), [(torch.bfloat16, 0.05), (torch.float16, 0.02)])
def test_half_precision_stays_close_to_fairseqs_float32(make_network, precision, error):
    network, pairs = make_network(), bitext(40)
    batches = pairs.batches(120)
    full_loss, full = fairseq_gradients(network, pairs, batches)
    half_loss, half = own_gradients(
        network, pairs, batches, replace(LIKE_A_GPU, training=precision)
    )
    assert half.dtype == torch.float32
    assert half_loss == pytest.approx(full_loss, rel=1e-3)
    assert 1e-4 < (half - full).norm() / full.norm() < error


def test_an_overflow_in_float16_skips_the_update_and_lowers_the_scale(make_network):
    model, pairs = make_network().model, bitext(8)
    stepper = Stepper(model, SETTINGS, Device(training=torch.float16), 1, Rank())
    before = copy.deepcopy(stepper.state())
    stepper.restore(before | {"scaler": before["scaler"] | {"scale": 2.0**40}})
    stepper.update(pairs, pairs.batches(60), 1)
    assert stepper.state()["scaler"]["scale"] == 2.0**39
    weight = "decoder.layers.0.fc1.weight"
    assert stepper.weights()[weight].equal(before["weights"][weight])


def test_a_rank_may_have_no_batch_in_its_first_update(make_network, monkeypatch):
    monkeypatch.setattr(torch.distributed, "all_reduce", lambda total: total.add_(1))
    model, pairs = make_network().model, bitext(2)
    stepper = Stepper(model, SETTINGS, Device(training=torch.float16), 1, Rank(1, 2))
    stepper.update(pairs, [[0, 1]], 0)
    assert set(gradients(model).tolist()) == {2.0**-16}  # the other rank's, unscaled


def test_updates_and_the_dev_loss_are_those_of_fairseqs_adam_and_schedule(make_network):
    network, pairs = make_network(), bitext(40)
    theirs, criterion = copy.deepcopy(network.model), fairseq_criterion(network)
    config = Namespace(adam_betas="(0.9, 0.98)", adam_eps=1e-8, weight_decay=0, fp16_adam_stats=0)
    vars(config).update(lr=[SETTINGS.learning_rate], warmup_updates=2, warmup_init_lr=-1)
    adam = fairseq.optim.adam.FairseqAdam(config, list(theirs.parameters()))
    schedule = fairseq.optim.lr_scheduler.inverse_square_root_schedule.InverseSquareRootSchedule
    schedule = schedule(config, adam)
    stepper = Stepper(network.model, SETTINGS, CPU, 1, Rank())
    for done, batch in enumerate(pairs.batches(60)[:5]):
        stepper.update(pairs, [batch], done)
        schedule.step_update(done)
        adam.zero_grad()
        total, tokens, _ = criterion(theirs, fairseq_sample(pairs, batch))
        (total / tokens).backward()
        adam.step()
    # Softmax ignores a key's bias, so its gradient is rounding noise, which Adam magnifies.
    for name, weight in theirs.named_parameters():
        if "k_proj.bias" not in name:
            torch.testing.assert_close(stepper.weights()[name], weight.data, rtol=0, atol=1e-4)
    total, tokens, _ = criterion(theirs.eval(), fairseq_sample(pairs, range(40)))
    assert stepper.loss(pairs) == pytest.approx(total.item() / tokens, rel=1e-5)


@pytest.mark.parametrize("precision", [torch.float32, torch.bfloat16, torch.float16])
def test_an_update_never_waits_for_the_device(make_network, precision, count_waits):
    network, pairs = make_network("as BART"), bitext(20)
    stepper = Stepper(network.model, SETTINGS, replace(LIKE_A_GPU, training=precision), 1, Rank())
    stepper.update(pairs, pairs.batches(60), 0)
    assert count_waits(lambda: stepper.update(pairs, pairs.batches(60), 1)) == 0
    assert count_waits(stepper.recent_loss) == count_waits(lambda: stepper.loss(pairs)) == 1
    sample = fairseq_sample(pairs, range(20))
    assert count_waits(lambda: network.model(**sample["net_input"])) > 1  # the counter sees them


@given(st.lists(st.tuples(st.integers(1, 40), st.integers(1, 40)), min_size=1), st.integers(0, 90))
def test_packed_rows_hold_each_pair_once_and_whole(lengths, width):
    sides = [side_of(each) for each in zip(*lengths, strict=True)]
    rows = pack(Bitext(*sides, None), list(range(len(lengths))), width)
    order = [pair for row in rows for pair in row]
    assert sorted(order) == list(range(len(lengths)))
    for side in sides:
        laid, real = lay_out(side, rows, CPU)
        assert laid.ids.shape[1] <= max(width, np.max(lengths))
        expected = [side.ids[side.starts[n] : side.starts[n + 1]] for n in order]
        assert laid.ids.take(real).tolist() == np.concatenate(expected).tolist()
        assert laid.positions.take(real).tolist() == [n for e in expected for n in range(len(e))]
        assert (laid.ids != PAD).sum() == laid.sentences.count_nonzero() == len(real)


def test_merged_batches_hold_little_padding():
    random = np.random.default_rng(0)
    source = random.gamma(3, 10, 5000).astype(int) + 2
    target = (source * random.uniform(0.8, 1.3, 5000)).astype(int)
    pairs = Bitext(side_of(source), side_of(target), np.arange(5000))
    batch = [pair for each in pairs.batches(2000, (1, 0))[:8] for pair in each]

    def size(rows):
        return sum(lay_out(side, rows, CPU)[0].ids.numel() for side in (pairs.source, pairs.target))

    real = source[batch].sum() + target[batch].sum()
    assert size(pack(pairs, batch, 128)) < 1.25 * real < 0.8 * size([[pair] for pair in batch])


def test_pieces_become_fairseqs_ids(make_network):
    dictionary = make_network().task.source_dictionary
    side = Side.of([["w1", "zebra"], [], ["</s>", "<pad>", "w0"]], dictionary)
    assert side.ids.tolist() == [5, UNKNOWN, EOS, EOS, UNKNOWN, UNKNOWN, 4, EOS]
    assert side.lengths.tolist() == [3, 1, 4]
    assert Side.of([], dictionary).lengths.tolist() == []


@pytest.mark.parametrize("share", [0.1, 0.5, 0.99999])
def test_dropout_drops_its_share_in_every_lane_and_only_in_training(share):
    torch.manual_seed(1)
    dropout, ones = QuickDropout(share), torch.ones(100_001, 4)
    dropped = dropout(ones)
    assert (dropped == 0).float().mean(0).tolist() == pytest.approx([share] * 4, abs=0.005)
    assert dropped.max().item() == pytest.approx(1 / (1 - share))
    assert dropout(ones[:7, :1]).shape == (7, 1)
    assert dropout.eval()(ones) is ones
