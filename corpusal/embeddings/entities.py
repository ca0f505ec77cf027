"""Names of people and places, as a named-entity model that the user has chosen finds them."""

from collections.abc import Sequence

from corpusal.embeddings.hub import model_folder
from corpusal.errors import EngineError
from corpusal.runtime.install import require
from corpusal.runtime.progress import task
from corpusal.text.private_spans import Span

# By how a label starts. Organisations and the like are not personal.
_KINDS = {
    **dict.fromkeys(("PER", "NAME", "GIVEN", "SUR", "FIRST", "LAST", "PATIENT"), "name"),
    **dict.fromkeys(("LOC", "GPE", "ADDRESS", "STREET", "CITY", "BUILDING", "ZIP"), "address"),
}
_OVERLAP = 32  # tokens that the windows of a long text share
_BLOCK = 16  # texts


def find_entities(model: str, texts: Sequence[str]) -> dict[int, list[Span]]:
    """The spans of each row that has any. `model` is a folder, or a name on Hugging Face."""
    require("hf", "Masking with a model")
    from transformers import AutoModelForTokenClassification, AutoTokenizer, pipeline

    from corpusal.embeddings.encoders import NO_CODE, loading

    with loading(folder := model_folder(model)):
        tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        network = AutoModelForTokenClassification.from_pretrained(folder, **NO_CODE)
    labels = network.config.id2label.values()
    if not any(map(_kind_of, labels)):
        raise EngineError(
            f"{model} finds no people or places: its labels are {', '.join([*labels][:6])}."
            " Name a model for token classification, such as dslim/bert-base-NER."
        )
    tagger = pipeline(
        "token-classification", network, tokenizer=tokenizer, aggregation_strategy="simple"
    )
    limit = getattr(network.config, "max_position_embeddings", 512) - 2
    tokenizer.model_max_length = min(tokenizer.model_max_length, limit)
    found: dict[int, list[Span]] = {}
    with task("Finding names", len(texts), "sentences") as work:
        for first in range(0, len(texts), _BLOCK):
            block = list(texts[first : first + _BLOCK])
            for at, entities in enumerate(tagger(block, batch_size=_BLOCK, stride=_OVERLAP)):
                for entity in entities:
                    if kind := _kind_of(entity["entity_group"]):
                        span = _whole_words(block[at], entity["start"], entity["end"])
                        found.setdefault(first + at, []).append(Span(*span, kind))
            work.advance(len(block))
    return found


def _kind_of(label: str) -> str | None:
    name = label.upper().removeprefix("B-").removeprefix("I-")
    return next((kind for start, kind in _KINDS.items() if name.startswith(start)), None)


def _whole_words(text: str, start: int, end: int) -> tuple[int, int]:
    """A model tags pieces of words. Scripts without spaces are left as it cut them."""

    def goes_on(at: int) -> bool:
        return 0 <= at < len(text) and text[at].isalpha() and text[at] < "\u0e00"

    start += text[start] == " "
    while goes_on(start - 1):
        start -= 1
    while goes_on(end):
        end += 1
    return start, end
