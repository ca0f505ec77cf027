"""fairseq's label-smoothed cross-entropy, a few tokens at a time."""

from typing import Any

import torch

from corpusal.engines.fairseq.memory import GPU_LOGITS

_CPU_LOGITS = 2**19  # 2 MB, which a core's cache holds
_FEWEST_ROWS = 128  # below which matrix products slow down


class _LogPartition(torch.autograd.Function):
    """Σ over rows of logsumexp(features · weightᵀ). The logits are never held all at once."""

    @staticmethod
    def forward(
        context: Any, features: torch.Tensor, weight: torch.Tensor, products: torch.dtype
    ) -> torch.Tensor:
        total = features.new_zeros(())
        by_features, by_weight = torch.empty_like(features), torch.zeros_like(weight)
        step = max((_CPU_LOGITS if features.is_cpu else GPU_LOGITS) // len(weight), _FEWEST_ROWS)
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


def smoothed_loss(
    features: torch.Tensor,
    vocabulary: torch.Tensor,
    target: torch.Tensor,
    smoothing: float,
    products: torch.dtype,
) -> torch.Tensor:
    """The sum over the tokens `target`, in nats. Only matrix products are in `products`."""
    features = features.to(vocabulary.dtype)
    partition: torch.Tensor = _LogPartition.apply(  # type: ignore[no-untyped-call]
        features, vocabulary if torch.is_grad_enabled() else vocabulary.detach(), products
    )
    of_target = partition - (features * torch.nn.functional.embedding(target, vocabulary)).sum()
    of_all = len(vocabulary) * partition - features.sum(0) @ vocabulary.sum(0)
    spread = smoothing / (len(vocabulary) - 1)
    return (1 - smoothing - spread) * of_target + spread * of_all
