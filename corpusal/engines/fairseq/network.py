"""The Transformer and its files: `model.pt` and one dictionary a language, as fairseq has them."""

import re
from argparse import Namespace
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

from corpusal.engines.batching import is_out_of_memory
from corpusal.engines.checkpoints import load_checkpoint, save_checkpoint
from corpusal.engines.fairseq.compat import fairseq, without_modules
from corpusal.engines.fairseq.files import (
    CHECKPOINT_FILE,
    CTRANSLATE2_FOLDER,
    POSITIONS,
    dictionary_file,
)
from corpusal.engines.fairseq.settings import FairseqSettings
from corpusal.errors import InputError

PAD, EOS, UNKNOWN = 1, 2, 3  # in every fairseq dictionary

Weights = dict[str, torch.Tensor]

# All that is taken from a checkpoint's arguments. Others name code to import, or files to read.
# transformer.py must be able to run whatever is added here.
_SHAPE = re.compile(
    r"(en|de)coder_(embed_dim|ffn_embed_dim|layers|attention_heads|normalize_before|learned_pos"
    r"|input_dim|output_dim)|share_(all_embeddings|decoder_input_output_embed)|activation_fn"
    r"|layernorm_embedding|no_(scale_embedding|token_positional_embeddings|decoder_final_norm)"
    r"|max_(source|target)_positions"
)

# How numpy 1 and 2 pickle arrays and numbers. Training with --eval-bleu leaves some in its metrics.
_NUMPY_NAMES = (
    "numpy.ndarray",
    "numpy.dtype",
    *(f"numpy.{core}.multiarray._reconstruct" for core in ("core", "_core")),
    *(f"numpy.{core}.multiarray.scalar" for core in ("core", "_core")),
)


class _Unread:
    """Takes the place of a pickled object that is not needed, and drops its content."""

    def __init__(self, *_: object) -> None:
        pass

    def __setstate__(self, _: object) -> None:
        pass


@dataclass(frozen=True)
class Network:
    args: Namespace
    task: Any  # fairseq's TranslationTask, which holds the dictionaries
    model: Any


def new_shape(settings: FairseqSettings) -> dict[str, Any]:
    sizes = {
        "embed_dim": settings.width,
        "ffn_embed_dim": settings.ffn_width,
        "layers": settings.layers,
        "attention_heads": settings.heads,
        "normalize_before": settings.pre_norm,
    }
    halves = {f"{half}_{key}": sizes[key] for half in ("encoder", "decoder") for key in sizes}
    return halves | {"share_all_embeddings": True}


def read_checkpoint(path: Path) -> tuple[dict[str, Any], Weights]:
    """The shape and weights of a Transformer. No code in the file is run."""
    try:
        with torch.serialization.safe_globals([(_Unread, name) for name in _NUMPY_NAMES]):
            state = load_checkpoint(path)
        given = state.get("args") or state["cfg"]["model"]
        args, weights = dict(vars(given) if isinstance(given, Namespace) else given), state["model"]
    except Exception as error:  # a file of another kind can fail in any way
        if is_out_of_memory(error):
            raise
        if foreign := re.search(r"GLOBAL (\S+)", str(error)):
            raise InputError(
                f"it holds {foreign[1]} besides weights and settings, and loading that could run"
                " code. If you trust it, save its `cfg` as plain dictionaries and its `model` to a"
                " new file.",
                path,
            ) from None
        raise InputError("it is not a fairseq checkpoint, or is damaged.", path) from None
    arch = args.get("arch") or args.get("_name")
    if fairseq.models.ARCH_MODEL_NAME_REGISTRY.get(arch) != "transformer":
        raise InputError(f"its architecture is {arch}; only a transformer can be used.", path)
    for half in ("encoder", "decoder"):  # checkpoints made through Hydra nest these
        if isinstance(args.get(half), Mapping):
            args |= {f"{half}_{key}": value for key, value in args[half].items()}
    shape = {k: v for k, v in args.items() if _SHAPE.fullmatch(k) and v is not None}
    return shape | {"arch": arch}, weights


def build_network(
    folder: Path,
    source: str,
    target: str,
    shape: Mapping[str, Any],
    weights: Weights | None = None,
    dropout: float = 0.0,
) -> Network:
    args = Namespace(**{"arch": "transformer", **shape})
    vars(args).update(task="translation", data=str(folder), source_lang=source, target_lang=target)
    args.dropout = dropout
    fairseq.models.ARCH_CONFIG_REGISTRY[args.arch](args)
    for side in ("source", "target"):
        vars(args).setdefault(f"max_{side}_positions", POSITIONS)
    dictionaries = [read_dictionary(dictionary_file(folder, each)) for each in (source, target)]
    translation = fairseq.tasks.translation
    task = translation.TranslationTask(translation.TranslationConfig(), *dictionaries)
    model = fairseq.models.transformer.TransformerModel.build_model(args, task)
    if weights is not None:
        model.load_state_dict(dict(weights), strict=True, model_cfg=args)
    return Network(args, task, model)


def load_network(folder: Path, source: str, target: str, dropout: float = 0.0) -> Network:
    shape, weights = read_checkpoint(folder / CHECKPOINT_FILE)
    return build_network(folder, source, target, shape, weights, dropout)


def read_dictionary(path: Path) -> Any:
    try:
        with path.open(encoding="utf-8-sig") as file:
            return fairseq.data.Dictionary.load(file)
    except (ValueError, RuntimeError) as error:
        raise InputError(f"it is not a fairseq dictionary: {error}", path) from None


def save_network(network: Network, folder: Path) -> None:
    """Write the checkpoint and, where its converter takes the architecture, CTranslate2's model."""
    args = Namespace(**vars(network.args) | {"data": "."})
    history = {"criterion_name": "", "optimizer_name": "", "lr_scheduler_state": {}}
    state = {
        "args": args,
        "model": network.model.float().cpu().state_dict(),
        # fairseq's own loader insists on these.
        "optimizer_history": [history | {"num_updates": 0}],
        "extra_state": {"train_iterator": {"epoch": 1, "iterations_in_epoch": 0}},
    }
    save_checkpoint(state, folder / CHECKPOINT_FILE)
    with without_modules("transformers"):
        from ctranslate2.converters import FairseqConverter
    converter = FairseqConverter(str(folder / CHECKPOINT_FILE), str(folder))
    try:
        converter.convert(str(folder / CTRANSLATE2_FOLDER), force=True)
    except ValueError as error:
        if "not supported by CTranslate2" not in str(error):
            raise
