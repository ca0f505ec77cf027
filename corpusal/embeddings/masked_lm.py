"""Trains a masked language model: BERT's masking, on streams of text that span sentences."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors, trainers
from transformers import (
    AutoModelForMaskedLM,
    AutoTokenizer,
    BertConfig,
    BertForMaskedLM,
    DataCollatorForLanguageModeling,
    PreTrainedTokenizerBase,
    PreTrainedTokenizerFast,
    set_seed,
)

from corpusal.embeddings.encoders import NO_CODE, loading
from corpusal.embeddings.presets import MaskedTraining
from corpusal.embeddings.trainer import fit, workspace
from corpusal.errors import UsageError
from corpusal.runtime.files import replacing
from corpusal.runtime.progress import task

_SPECIAL_TOKENS = {
    f"{role}_token": f"[{role.upper()}]" for role in ("pad", "unk", "cls", "sep", "mask")
}
_BLOCK = 10_000  # sentences tokenised at a time


def train_masked_lm(
    texts: Sequence[str], output: Path, settings: MaskedTraining, start: Path | None = None
) -> None:
    """Train from scratch, or go on from the model in `start` with its shape and vocabulary."""
    with workspace(output, chain([settings, start], texts)) as folder:
        set_seed(settings.seed)
        if start is None:
            tokenizer = learn_tokenizer(texts, settings)
            model = new_model(tokenizer, settings)
        else:
            with loading(start):
                tokenizer = AutoTokenizer.from_pretrained(start, trust_remote_code=False)
                model = AutoModelForMaskedLM.from_pretrained(start, dtype="float32", **NO_CODE)
        length = min(settings.stream_tokens, tokenizer.model_max_length)
        streams = token_streams(texts, tokenizer, length)
        random = np.random.default_rng(settings.seed)
        order = np.concatenate([random.permutation(len(streams)) for _ in range(settings.epochs)])
        # BERT's shares are the defaults: 15% predicted; of those 80% masked and 10% replaced.
        mask = DataCollatorForLanguageModeling(tokenizer)

        def collate(places: list[int]) -> dict[str, Any]:
            # Seeded by the batch, so that a resumed run masks as an unbroken one would.
            mask.generator = torch.Generator().manual_seed(hash((settings.seed, places[0])))
            return dict(mask(streams[order[places]].tolist()))

        fit(
            model,
            range(len(order)),
            collate,
            settings,
            folder,
            title="Training the masked language model",
            batch_size=settings.batch_streams,
        )
        with replacing(output) as draft:
            model.save_pretrained(draft)
            tokenizer.save_pretrained(draft)


def learn_tokenizer(texts: Sequence[str], settings: MaskedTraining) -> PreTrainedTokenizerBase:
    """Cased BPE that keeps accents and vowel signs, which BERT's own normaliser strips."""
    bpe = Tokenizer(models.BPE(unk_token="[UNK]"))
    bpe.normalizer = normalizers.NFC()
    bpe.pre_tokenizer = pre_tokenizers.Sequence(
        [pre_tokenizers.Metaspace(), pre_tokenizers.Punctuation()]
    )
    with task("Learning word pieces"):
        trainer = trainers.BpeTrainer(
            vocab_size=settings.vocabulary,
            special_tokens=list(_SPECIAL_TOKENS.values()),
            show_progress=False,
        )
        bpe.train_from_iterator(texts, trainer)
    bpe.post_processor = processors.TemplateProcessing(
        single="[CLS] $A [SEP]",
        special_tokens=[(token, bpe.token_to_id(token)) for token in ("[CLS]", "[SEP]")],
    )
    return PreTrainedTokenizerFast(
        tokenizer_object=bpe, model_max_length=settings.stream_tokens, **_SPECIAL_TOKENS
    )


def new_model(tokenizer: PreTrainedTokenizerBase, settings: MaskedTraining) -> BertForMaskedLM:
    config = BertConfig(
        vocab_size=len(tokenizer),
        hidden_size=settings.width,
        intermediate_size=4 * settings.width,
        num_hidden_layers=settings.layers,
        num_attention_heads=settings.heads,
        max_position_embeddings=settings.stream_tokens,
        pad_token_id=tokenizer.pad_token_id,
    )
    return BertForMaskedLM(config)


def token_streams(
    texts: Sequence[str], tokenizer: PreTrainedTokenizerBase, length: int
) -> NDArray[np.int32]:
    """(streams, length): all sentences end to end, each between its start and end tokens."""
    blocks = [np.empty(0, np.int32)]
    with task("Tokenising", len(texts), "sentences") as work:
        for start in range(0, len(texts), _BLOCK):
            sentences = tokenizer(list(texts[start : start + _BLOCK]), verbose=False)["input_ids"]
            blocks.append(np.fromiter(chain.from_iterable(sentences), np.int32))
            work.advance(len(sentences))
    tokens = np.concatenate(blocks)
    if len(tokens) < length:
        raise UsageError(
            f"The text has {len(tokens)} tokens, too few for one stream of {length}. Add more text."
        )
    return tokens[: len(tokens) - len(tokens) % length].reshape(-1, length)
