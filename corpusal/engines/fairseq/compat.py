"""fairseq 0.12.2, unmodified, on today's Python and torch. Import fairseq from here alone."""

import argparse
import dataclasses
import logging
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from unittest.mock import patch

import torch

__all__ = ["fairseq", "without_modules"]

_dataclass = dataclasses.dataclass


def _hashable_dataclass(cls: Any = None, /, **options: Any) -> Any:
    """Python 3.11 refuses unhashable defaults, and fairseq's configs are each other's defaults."""

    def decorate(plain: Any) -> Any:
        made = _dataclass(plain, **options)
        if made.__module__.startswith("fairseq.") and made.__hash__ is None:
            made.__hash__ = object.__hash__
        return made

    return decorate if cls is None else decorate(cls)


@contextmanager
def without_modules(*names: str) -> Iterator[None]:
    """Hide optional packages from an import that would spend seconds on them for nothing."""
    hidden = [name for name in names if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        yield
    finally:
        for name in hidden:
            del sys.modules[name]


logging.getLogger("fairseq").setLevel(logging.WARNING)

with (
    patch.object(dataclasses, "dataclass", _hashable_dataclass),
    # fairseq compiles five helpers with TorchScript, which torch 2.16 no longer offers.
    patch.object(torch.jit, "script", lambda function: function, create=True),
    without_modules("sklearn", "scipy", "pandas", "transformers", "tensorboardX"),
    warnings.catch_warnings(action="ignore"),
):
    import fairseq
    import fairseq.sequence_generator

# Checkpoints hold their arguments in a Namespace. Old ones also hold fairseq's meters, which are
# read as inert namespaces too: safe loading stays on, and builds no other class.
torch.serialization.add_safe_globals(
    [
        argparse.Namespace,
        *(
            (argparse.Namespace, f"{module}.{meter}Meter")
            for module in ("fairseq.meters", "fairseq.logging.meters")
            for meter in ("Average", "Time", "Stopwatch")
        ),
    ]
)

# Post-norm encoders would take a torch fast path that fails on left-padded batches.
fairseq.modules.transformer_layer.TransformerEncoderLayerBase.can_use_fastpath = property(
    lambda _layer: False, lambda _layer, _value: None
)
