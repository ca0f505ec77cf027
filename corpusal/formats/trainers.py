"""Pairs as JSON Lines in the shapes that `datasets` and TRL read."""

import json
from collections.abc import Callable, Iterable
from typing import IO, Any

import polars as pl

from corpusal.text.prompts import Prompt

Shape = Callable[[Prompt, str, str], dict[str, Any]]


def _translation(prompt: Prompt, source: str, target: str) -> dict[str, Any]:
    return {"translation": {prompt.source: source, prompt.target: target}}


def _chat(prompt: Prompt, source: str, target: str) -> dict[str, Any]:
    return {"messages": [*prompt.messages(source), {"role": "assistant", "content": target}]}


def _prompt_completion(prompt: Prompt, source: str, target: str) -> dict[str, Any]:
    return {"prompt": prompt.as_text(source), "completion": target}


SHAPES: dict[str, Shape] = {
    "hf": _translation,
    "chat": _chat,
    "prompt-completion": _prompt_completion,
}


def shape_named(format: str | None) -> Shape | None:
    return SHAPES.get((format or "").lower().replace("_", "-"))


def write(frames: Iterable[pl.DataFrame], stream: IO[bytes], shape: Shape, prompt: Prompt) -> None:
    """Columns beside `source` and `target` follow the shape's keys."""
    for frame in frames:
        records = (
            shape(prompt, row.pop("source"), row.pop("target")) | row
            for row in frame.iter_rows(named=True)
        )
        lines = (json.dumps(record, ensure_ascii=False, default=str) + "\n" for record in records)
        stream.write("".join(lines).encode())
