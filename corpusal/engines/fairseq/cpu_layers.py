"""fairseq's loss and dropout, rewritten for the CPU, where they slow a small model down."""

import math
from typing import Any

import torch

from corpusal.engines.fairseq.compat import fairseq

_LOGITS_AT_ONCE = 2**19  # 2 MB, which a core's cache holds
_FEWEST_ROWS = 128  # below which matrix products slow down


class _LogPartition(torch.autograd.Function):
    """Σ over rows of logsumexp(features · weightᵀ). The logits are never held all at once."""

    @staticmethod
    def forward(
        context: Any, features: torch.Tensor, weight: torch.Tensor, products: torch.dtype
    ) -> torch.Tensor:
        total = features.new_zeros(())
        by_features, by_weight = torch.empty_like(features), torch.zeros_like(weight)
        step = max(_LOGITS_AT_ONCE // len(weight), _FEWEST_ROWS)
        weight = weight.to(products)
        for start in range(0, len(features), step):
            rows, gradient = features[start : start + step], by_features[start : start + step]
            logits = (rows.to(products) @ weight.T).to(rows.dtype)
            peaks = logits.amax(1, keepdim=True)
            odds = logits.sub_(peaks).exp_()
            sums = odds.sum(1, keepdim=True)
            total += (peaks + sums.log()).sum()
            if any(context.needs_input_grad):
                odds = odds.to(products)
                torch.div(odds @ weight, sums, out=gradient)
                by_weight += odds.T @ (rows / sums).to(products)
        context.save_for_backward(by_features, by_weight)
        return total

    @staticmethod
    def backward(context: Any, *outer: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        return *(outer[0] * gradient for gradient in context.saved_tensors), None


class ChunkedCrossEntropy(
    fairseq.criterions.label_smoothed_cross_entropy.LabelSmoothedCrossEntropyCriterion  # type: ignore[misc]
):
    """The value and gradients of fairseq's label-smoothed cross-entropy, a few rows at a time."""

    bfloat16 = False  # for matrix products; weights, gradients and the loss stay in float32

    def forward(
        self, model: Any, sample: dict[str, Any], reduce: bool = True
    ) -> tuple[torch.Tensor, int, dict[str, Any]]:
        real = sample["target"] != self.padding_idx
        weight = model.decoder.output_projection.weight
        with torch.autocast("cpu", torch.bfloat16, enabled=self.bfloat16):
            features = model(**sample["net_input"], features_only=True)[0][real].to(weight.dtype)
        partition = _LogPartition.apply(  # type: ignore[no-untyped-call]
            features,
            weight if torch.is_grad_enabled() else weight.detach(),
            torch.bfloat16 if self.bfloat16 else weight.dtype,
        )
        wanted = torch.nn.functional.embedding(sample["target"][real], weight)
        of_target = partition - (features * wanted).sum()
        of_all = len(weight) * partition - features.sum(0) @ weight.sum(0)
        spread = self.eps / (len(weight) - 1)
        loss = (1 - self.eps - spread) * of_target + spread * of_all
        tokens = sample["ntokens"]
        sizes = {"ntokens": tokens, "nsentences": sample["nsentences"], "sample_size": tokens}
        return loss, tokens, {"loss": loss.detach(), "nll_loss": of_target.detach(), **sizes}


class QuickDropout(fairseq.modules.FairseqDropout):  # type: ignore[misc]
    """Dropout that takes four decisions, of 16 bits each, from every random number."""

    def forward(self, x: torch.Tensor, inplace: bool = False) -> torch.Tensor:
        if not (self.training and self.p):
            return x
        numbers = torch.empty(math.ceil(x.numel() / 4), dtype=torch.int64).random_(-(2**63), None)
        draws = numbers.view(torch.int16)[: x.numel()].view(x.shape)
        kept = draws >= min(round(self.p * 2**16), 2**16 - 1) - 2**15
        return x * kept.to(x.dtype).div_(1 - self.p)


def use_bfloat16(model: torch.nn.Module, criterion: ChunkedCrossEntropy) -> None:
    criterion.bfloat16 = True
    for module in model.modules():
        if isinstance(module, fairseq.modules.MultiheadAttention):
            # This picks fairseq's own attention. In bfloat16, torch's fused one is far slower.
            module.skip_embed_dim_check = True


def use_quick_dropout(model: torch.nn.Module) -> None:
    for module in list(model.modules()):
        for name, child in module.named_children():
            if type(child) is fairseq.modules.FairseqDropout:
                setattr(module, name, QuickDropout(child.p, child.module_name))
