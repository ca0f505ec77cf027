"""Transformer encoders: a mean-pooled masked language model, or a sentence encoder as saved."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import torch
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.modules import Pooling, Transformer
from transformers.utils import logging

from corpusal.embeddings.vectors import Vectors, unit_rows
from corpusal.errors import EngineError

MAX_TOKENS = 256  # the length of the paper's streams; a longer sentence is cut
# Spelt out, because a folder's sentence_bert_config.json may set whichever option is left out.
NO_CODE = {"weights_only": True, "allow_all_kernels": False, "trust_remote_code": False}


@contextmanager
def loading(folder: Path) -> Iterator[None]:
    """Silences transformers' reports on unused heads, and explains a model that does not load."""
    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    except Exception as error:  # every weights and tokenizer format raises errors of its own
        cause = str(error).strip().partition("\n")[0]
        raise EngineError(
            f"The model in {folder} cannot be loaded ({cause}). Copy or download it again, "
            "or name another."
        ) from error
    finally:
        logging.set_verbosity(verbosity)


def load_encoder(folder: Path, *, mean_pooled: bool) -> SentenceTransformer:
    """Load onto a GPU where there is one. A folder with no pooling of its own is mean-pooled."""
    # Half-precision weights are slow on a CPU, and would make vectors depend on the device.
    options = {"dtype": torch.float32, **NO_CODE}
    with loading(folder):
        if mean_pooled or not (folder / "modules.json").is_file():
            tokens = Transformer(str(folder), model_kwargs=options)
            encoder = SentenceTransformer(
                modules=[tokens, Pooling(tokens.get_embedding_dimension(), "mean")]
            )
        else:
            encoder = SentenceTransformer(str(folder), local_files_only=True, model_kwargs=options)
    encoder.max_seq_length = min(encoder.max_seq_length or MAX_TOKENS, MAX_TOKENS)
    return encoder


def encode(encoder: SentenceTransformer, texts: Sequence[str]) -> Vectors:
    batch_size = 32 if encoder.device.type == "cpu" else 256
    return unit_rows(encoder.encode(list(texts), batch_size=batch_size, show_progress_bar=False))
