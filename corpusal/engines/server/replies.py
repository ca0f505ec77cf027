"""Reading a server's answer: a finished translation with its scores, or the reason for none."""

import json
import math
from dataclasses import dataclass
from enum import Enum
from itertools import accumulate
from typing import Any

from corpusal.text.prompts import without_thoughts

# What servers call the model's own end. Any other finish_reason means an unfinished text.
_FINISHED = ("stop", "eos", "eos_token", "end_turn", "stop_sequence")
_OUT_OF_ROOM = ("length", "model_length", "max_tokens")


class Fault(Enum):
    """Why a reply has no translation. The value completes "the request was"."""

    REFUSED = "refused"
    FAILED = "not completed"
    CUT_OFF = "cut off"
    RAN_ON = "cut off, far beyond the sentence's length"
    EMPTY = "answered with no text"
    MISSPELT = "answered with other tokens"


@dataclass(frozen=True)
class Reply:
    text: str = ""
    token_scores: list[float] | None = None  # of the tokens of `text`; None if there are none
    fault: Fault | None = None
    said: str = ""  # the server's words about the fault
    has_thoughts: bool = False


def read_reply(body: str, sentence: str, room: int | None) -> Reply:
    """The reply to a request for `sentence` that allowed `room` tokens.

    A ValueError says that `body` is no completion.
    """
    try:
        completion = json.loads(body)
        if completion.get("error") or not completion["choices"]:
            return Reply(fault=Fault.FAILED, said=body)
        choice = completion["choices"][0]
        reason = str(choice.get("finish_reason") or "stop").lower()
        used = (completion.get("usage") or {}).get("completion_tokens")
        if reason in _OUT_OF_ROOM or (room and used == room):  # some servers always say "stop"
            return _cut_off(choice.get("message") or {}, sentence)
        if reason not in _FINISHED or choice.get("error") or not choice.get("message"):
            said = json.dumps({"finish_reason": choice.get("finish_reason")} | choice)
            is_filtered = reason == "content_filter"
            return Reply(fault=Fault.REFUSED if is_filtered else Fault.FAILED, said=said)
        return _finished(choice, sentence)
    except (AttributeError, LookupError, TypeError) as error:
        raise ValueError(error) from None


def _cut_off(message: dict[str, Any], sentence: str) -> Reply:
    """Its text is never used: thoughts have no tag if the chat template opened them."""
    content = message.get("content") or ""
    if not content or _has_thoughts(message, sentence):
        return Reply(fault=Fault.CUT_OFF, has_thoughts=True)
    is_long = len(content.encode(errors="replace")) > 2 * len(sentence.encode())
    return Reply(fault=Fault.RAN_ON if is_long else Fault.CUT_OFF)


def _has_thoughts(message: dict[str, Any], sentence: str) -> bool:
    content = message.get("content") or ""
    is_apart = message.get("reasoning") or message.get("reasoning_content")
    return bool(is_apart) or without_thoughts(content, sentence) != content


def _finished(choice: dict[str, Any], sentence: str) -> Reply:
    message = choice["message"]
    content = (message.get("content") or "").encode(errors="replace").decode()  # lone surrogates
    answer = without_thoughts(content, sentence)
    if not (text := " ".join(answer.split())):
        return Reply(fault=Fault.EMPTY, said=message.get("refusal") or "")
    tokens = (choice.get("logprobs") or {}).get("content") or []
    own = _spelling(tokens, answer.strip())
    has_thoughts = _has_thoughts(message, sentence)
    if not own and not has_thoughts and len(tokens) <= len(content.encode()) + 1:
        own = tokens  # a server may garble the tokens that hold part of a character
    if tokens and not own:
        return Reply(fault=Fault.MISSPELT, said="those that it scored do not spell its translation")
    scores = [min(float(token["logprob"]), 0.0) for token in own]
    # llama.cpp lists the alternatives of each token that it scored, and none of a drafted token.
    unlisted = [token for token in tokens if not token.get("top_logprobs")]
    is_drafted = len(unlisted) < len(tokens) and any(token["logprob"] == 0 for token in unlisted)
    is_usable = scores and all(map(math.isfinite, scores)) and not is_drafted
    return Reply(text, scores if is_usable else None, has_thoughts=has_thoughts)


def _spelling(tokens: list[dict[str, Any]], answer: str) -> list[dict[str, Any]]:
    """The last run of tokens that spells `answer`, white space aside, or an empty list."""
    spelt = (bytes(t.get("bytes") or str(t["token"]).encode(errors="replace")) for t in tokens)
    pieces = [b"".join(piece.split()) for piece in spelt]
    whole, wanted = b"".join(pieces), b"".join(answer.encode().split())
    ends = list(accumulate(map(len, pieces)))
    for end in reversed(ends):
        if whole.endswith(wanted, 0, end):
            first = next(n for n, each in enumerate(ends) if each > end - len(wanted))
            return tokens[first : ends.index(end) + 1]
    return []
