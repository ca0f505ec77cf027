"""fairseq's dropout, rewritten for the CPU, where it slows a small model down."""

import math

import torch

from corpusal.engines.fairseq.compat import fairseq


class QuickDropout(fairseq.modules.FairseqDropout):  # type: ignore[misc]
    """Dropout that takes four decisions, of 16 bits each, from every random number."""

    def forward(self, x: torch.Tensor, inplace: bool = False) -> torch.Tensor:
        if not (self.training and self.p):
            return x
        numbers = torch.empty(math.ceil(x.numel() / 4), dtype=torch.int64).random_(-(2**63), None)
        draws = numbers.view(torch.int16)[: x.numel()].view(x.shape)
        kept = draws >= min(round(self.p * 2**16), 2**16 - 1) - 2**15
        return x * kept.to(x.dtype).div_(1 - self.p)


def use_quick_dropout(model: torch.nn.Module) -> None:
    for module in list(model.modules()):
        for name, child in module.named_children():
            if type(child) is fairseq.modules.FairseqDropout:
                setattr(module, name, QuickDropout(child.p, child.module_name))
