"""Requests to the server: a few at a time, retried, and never paid for twice.

A status code does not say whether a fault lies with one sentence or with the server: 400 may be
a filtered sentence or a spent credit. So after a fault the client asks for a harmless sentence of
its own, the probe. If that fails too, the run stops.
"""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from multiprocessing import TimeoutError as StillWaitingError
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Any

import openai

from corpusal.engines.server.connection import connect, explained, quote, status_and_body, stopped
from corpusal.engines.server.replies import Fault, Reply, read_reply
from corpusal.engines.server.reply_cache import ReplyCache
from corpusal.engines.server.settings import ServerSettings
from corpusal.errors import EngineError
from corpusal.runtime.progress import note, task
from corpusal.text.prompts import Message, Prompt

PROBE = "She got over it, though it took quite a while."  # no model is certain of its translation

_SPARE_TOKENS = 16  # beyond one for each byte of the sentence, which is enough in any script
_THINKING_TOKENS = 4000  # not given at first, as a server refuses more than the context holds
_REFUSALS = (400, 403, 413, 422)  # which may be of one request alone: too long, or filtered
_MOST_FAULTS = 10  # of a model that has translated nothing yet
_LONGEST_WAIT = 8  # seconds


@dataclass(frozen=True)
class Question:
    sentence: str
    messages: list[Message]


@dataclass(frozen=True)
class _Dialect:
    """How a server wants to be asked. Ollama ignores `max_completion_tokens`; OpenAI's reasoning
    models take no other limit, and no temperature.
    """

    limit_name: str = "max_tokens"
    takes_temperature: bool = True

    def after(self, refusal: str) -> "_Dialect":
        """The dialect without what the server's refusal names."""
        if "max_completion_tokens" in refusal and self.limit_name == "max_tokens":
            return replace(self, limit_name="max_completion_tokens")
        return replace(self, takes_temperature=False) if "temperature" in refusal else self


class Client:
    def __init__(self, settings: ServerSettings, prompt: Prompt, folder: Path) -> None:
        self._settings, self._prompt, self._cache = settings, prompt, ReplyCache(settings, folder)
        self._dialect, self._thinks = _Dialect(), False

    def ask(self, questions: Sequence[Question], *, scores: bool) -> list[Reply]:
        """A reply for each question. One with a fault has no text, and is not kept."""
        known = {q.sentence: self._cache.find(q.messages, scores=scores) for q in questions}
        replies = {sentence: reply for sentence, reply in known.items() if reply}
        if wanted := {each.sentence: each for each in questions if each.sentence not in replies}:
            took_temperature = self._dialect.takes_temperature
            replies |= self._ask_all(list(wanted.values()), scores)
            if took_temperature and not self._dialect.takes_temperature:
                note("The model takes no temperature, so its translations are sampled.")
        return [replies[each.sentence] for each in questions]

    def describe(self, reply: Reply) -> str:
        """A reply's fault, with the server's words or the cure."""
        assert reply.fault is not None
        if reply.said:
            return f"{reply.fault.value}: {quote(self._settings, reply.said)}"
        return (
            f"{reply.fault.value}. If the model thinks before it answers, turn that off or raise"
            " max_tokens, with request under [engine]."
        )

    def _ask_all(self, questions: list[Question], scores: bool) -> dict[str, Reply]:
        """After a failure, no new request starts; those under way are waited for and kept."""
        settings = self._settings
        replies: dict[str, Reply] = {}
        failures: list[Exception] = []

        def answer(question: Question) -> None:
            if failures:
                return
            try:
                replies[question.sentence] = reply = self._answer(client, question, scores)
                if not reply.fault:
                    self._cache.keep(question.messages, reply)
                elif not self._cache and len(replies) >= _MOST_FAULTS:
                    raise self._translates_nothing(reply)
            except Exception as error:
                failures.append(error)

        with (
            connect(settings) as client,
            ThreadPool(settings.concurrency) as pool,  # whose threads do not hold up a Ctrl-C
            task(f"Asking {settings.url}", len(questions), "requests") as work,
        ):
            answers = pool.imap_unordered(answer, questions)
            while work.done < len(questions):
                try:
                    answers.next(timeout=0.5)
                    work.advance()
                except StillWaitingError:
                    work.advance(0)  # where a job can be cancelled
        if failures:
            raise explained(settings, failures[0]) from None
        return replies

    def _answer(self, client: openai.OpenAI, question: Question, scores: bool) -> Reply:
        dialect, thinks = self._dialect, self._thinks
        reply = self._complete(client, question, scores, dialect)
        if reply.fault:
            self._probe(client, scores)
            if (dialect, thinks) != (self._dialect, self._thinks):
                reply = self._complete(client, question, scores, self._dialect)
        *earlier, last = question.messages
        bare = [*(message for message in earlier if message["role"] == "system"), last]
        if reply.fault is Fault.REFUSED and bare != question.messages:  # an example may be at fault
            reply = self._complete(client, replace(question, messages=bare), scores, self._dialect)
        if not scores or reply.fault:
            return reply
        if not reply.token_scores or (
            _is_certain(reply) and _is_certain(self._probe(client, True))
        ):
            raise EngineError(
                f"{self._settings.url} returns no log-probabilities, which lc needs, or gives 0.0"
                " in their place, as llama.cpp does with speculative decoding. Choose --strategy"
                " coverage, or a server that returns them, such as vLLM or plain llama.cpp."
            )
        return reply

    def _probe(self, client: openai.OpenAI, scores: bool) -> Reply:
        """Stop the run unless the server translates the probe, in some dialect, which is kept."""
        question, dialect = Question(PROBE, self._prompt.messages(PROBE)), self._dialect
        while (reply := self._complete(client, question, scores, dialect)).fault:
            if reply.fault is not Fault.REFUSED or dialect.after(reply.said) == dialect:
                raise self._translates_nothing(reply)
            dialect = dialect.after(reply.said)
        if dialect != _Dialect():
            self._dialect = dialect
        return reply

    def _translates_nothing(self, reply: Reply) -> EngineError:
        cause = f"gives no translations. The last request was {self.describe(reply)}"
        return stopped(self._settings, cause)

    def _complete(
        self, client: openai.OpenAI, question: Question, scores: bool, dialect: _Dialect
    ) -> Reply:
        """Ask, and once more with room to think if the reply is cut off or empty.

        One that runs on may be thoughts with no tag, or a loop that would fill any room. The
        probe tells which, as it alone gets the room regardless.
        """
        fields: dict[str, Any] = {"temperature": 0} if dialect.takes_temperature else {}
        fields |= {"logprobs": True} if scores else {}
        if self._settings.request.keys() & {"max_tokens", "max_completion_tokens"}:
            return self._send(client, question, fields)
        room = _SPARE_TOKENS + len(question.sentence.encode())
        ample = fields | {dialect.limit_name: room + _THINKING_TOKENS}
        if self._thinks or dialect.limit_name != "max_tokens":
            return self._send(client, question, ample)
        first = reply = self._send(client, question, fields | {"max_tokens": room})
        is_probe = question.sentence == PROBE
        if reply.fault in (Fault.CUT_OFF, Fault.EMPTY) or (
            reply.fault is Fault.RAN_ON and is_probe
        ):
            reply = self._send(client, question, ample)
        needed_room = reply is not first and (first.has_thoughts or reply.has_thoughts)
        if not reply.fault and (needed_room or (is_probe and reply.has_thoughts)):
            self._thinks = True  # which saves the other sentences their first try
        return reply

    def _send(self, client: openai.OpenAI, question: Question, fields: dict[str, Any]) -> Reply:
        """The library retries errors of HTTP, but not a failure that comes with status 200."""
        settings = self._settings
        body = {
            **fields,
            **settings.request,
            "model": settings.model,
            "messages": question.messages,
        }
        room = body.get("max_tokens") or body.get("max_completion_tokens")
        for attempt in range(settings.retries + 1):
            time.sleep(min((2**attempt - 1) / 8, _LONGEST_WAIT))
            try:
                answer = client.post("/chat/completions", body=body, cast_to=str)
            except openai.APIStatusError as error:
                if error.status_code not in _REFUSALS:
                    raise
                return Reply(fault=Fault.REFUSED, said=status_and_body(error))
            reply = read_reply(answer, question.sentence, room)
            if reply.fault is not Fault.FAILED:
                break
        return reply


def _is_certain(reply: Reply) -> bool:
    """Whether all tokens score 0.0 but the first, which speculative decoding does not draft."""
    scores = reply.token_scores or []
    return not any(scores[1:] or scores)
