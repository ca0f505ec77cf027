import pytest
import torch

from corpusal.engines.fairseq import cpu_layers
from corpusal.engines.fairseq.compat import fairseq
from corpusal.engines.fairseq.network import EOS, build_network, collate, new_shape
from corpusal.engines.fairseq.settings import FairseqSettings

FairseqLoss = fairseq.criterions.label_smoothed_cross_entropy.LabelSmoothedCrossEntropyCriterion


@pytest.fixture
def network(tmp_path):
    for language in ("en", "fr"):
        (tmp_path / f"dict.{language}.txt").write_text("".join(f"w{n} 1\n" for n in range(60)))
    torch.manual_seed(1)
    return build_network(tmp_path, "en", "fr", new_shape(FairseqSettings(width=16, ffn_width=16)))


@pytest.fixture
def sample(network):
    rows = [torch.tensor([*torch.randint(4, 64, (n,)), EOS]) for n in range(40)]
    return collate(rows[::-1], rows)


def loss_and_gradients(criterion, network, sample):
    loss, size, logged = criterion(network.model, sample)
    weights = list(network.model.parameters())
    gradients = torch.autograd.grad(loss / size, weights, materialize_grads=True)
    return loss, logged, torch.cat([each.flatten() for each in gradients])


@pytest.mark.parametrize("smoothing", [0, 0.1])
def test_the_loss_and_its_gradients_are_fairseqs(network, sample, smoothing, monkeypatch):
    monkeypatch.setattr(cpu_layers, "_LOGITS_AT_ONCE", 1)
    results = [
        loss_and_gradients(kind(network.task, False, smoothing), network, sample)
        for kind in (FairseqLoss, cpu_layers.ChunkedCrossEntropy)
    ]
    torch.testing.assert_close(*results, rtol=1e-4, atol=1e-5)


def test_bfloat16_stays_close_to_fairseqs_float32(network, sample):
    loss, _, gradients = loss_and_gradients(FairseqLoss(network.task, False, 0.1), network, sample)
    criterion = cpu_layers.ChunkedCrossEntropy(network.task, False, 0.1)
    cpu_layers.use_bfloat16(network.model, criterion)
    half_loss, _, half_gradients = loss_and_gradients(criterion, network, sample)
    assert half_loss.dtype == half_gradients.dtype == torch.float32
    assert half_loss.item() == pytest.approx(loss.item(), rel=1e-3)
    assert 1e-4 < (half_gradients - gradients).norm() / gradients.norm() < 0.03


@pytest.mark.parametrize("share", [0.1, 0.5, 0.99999])
def test_dropout_drops_its_share_in_every_lane_and_only_in_training(share):
    torch.manual_seed(1)
    dropout, ones = cpu_layers.QuickDropout(share), torch.ones(100_001, 4)
    dropped = dropout(ones)
    assert (dropped == 0).float().mean(0).tolist() == pytest.approx([share] * 4, abs=0.005)
    assert dropped.max().item() == pytest.approx(1 / (1 - share))
    assert dropout(ones[:7, :1]).shape == (7, 1)
    assert dropout.eval()(ones) is ones
