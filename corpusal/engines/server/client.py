"""Requests to the server: a few at a time, retried, and never paid for twice."""

import hashlib
import json
import math
import os
import re
import secrets
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from itertools import accumulate
from multiprocessing import TimeoutError as StillWaitingError
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Any

import openai

from corpusal.engines.server.settings import ServerSettings
from corpusal.errors import EngineError
from corpusal.runtime.progress import task
from corpusal.text.prompts import Message

_END_OF_THOUGHT = "</think>"  # its start may be in the prompt
_THOUGHTS = re.compile(rf"\A(.*{_END_OF_THOUGHT}|\s*<think>.*)", re.DOTALL)
# The client also sends what it finds in OPENAI_… variables, which were not set for this server.
_HEADERS = {"host", "accept", "accept-encoding", "content-type", "content-length", "user-agent"}
_SPARE_TOKENS = 16  # beyond one for each byte of the sentence, which is enough in any script
_REFUSALS = (400, 413, 422)  # which may be of one request alone: too long, or filtered
_MOST_REFUSED = 8  # before any is answered
_ATTEMPTS = 2  # at a reply that is empty or cut off
_MORE_ROOM = 8  # times the tokens, the second time: the model may think before it answers


@dataclass(frozen=True)
class Question:
    messages: list[Message]
    size: int  # of the sentence, in bytes


@dataclass(frozen=True)
class Reply:
    text: str
    token_scores: list[float] | None
    is_cut_off: bool
    refusal: str = ""


class Client:
    """`folder` keeps the replies, in a file of JSON lines for each run."""

    def __init__(self, settings: ServerSettings, folder: Path) -> None:
        self._settings, self._folder = settings, folder
        self._replies: dict[str, Reply] = {}
        self._log, self._lock = self._folder / f"{secrets.token_hex(8)}.jsonl", threading.Lock()
        for path in sorted(self._folder.glob("*.jsonl"), key=lambda path: path.stat().st_mtime_ns):
            for line in path.read_bytes().splitlines():
                with suppress(ValueError, TypeError):  # a line that a kill cut short
                    key, fields = json.loads(line)
                    self._replies[key] = Reply(**fields)

    def ask(self, questions: Sequence[Question], *, scores: bool) -> list[Reply]:
        """After a failure, no new request starts; those under way are waited for and kept."""
        keys = list(map(self._key, questions))
        known = {key: self._replies.get(key) for key in keys}
        wanted = {
            key: question
            for key, question in zip(keys, questions, strict=True)
            if not (reply := known[key]) or not reply.text or (scores and not reply.token_scores)
        }
        if wanted:
            self._ask_all(wanted, scores, is_working=len(wanted) < len(known))
        return [self._replies[key] for key in keys]

    def _ask_all(self, questions: dict[str, Question], scores: bool, is_working: bool) -> None:
        settings = self._settings
        failures: list[Exception] = []

        refusals: list[Exception] = []

        def answer(key: str) -> None:
            nonlocal is_working
            if failures or (len(refusals) >= _MOST_REFUSED and not is_working):
                return
            try:
                self._keep(key, self._reply(client, questions[key], scores))
                is_working = True
            except Exception as error:
                if getattr(error, "status_code", None) in _REFUSALS:
                    self._replies[key] = Reply("", None, False, self._said(error))
                    refusals.append(error)
                else:
                    failures.append(error)

        with (
            self._connect() as client,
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
        for error in failures or ([] if is_working else refusals):
            raise self._explained(error) from None

    def _connect(self) -> openai.OpenAI:
        settings, key = self._settings, self._secret()
        if not (key.isascii() and key.isprintable()):
            raise EngineError(
                f"The key in {settings.key_variable} holds a character that no key has."
            )

        def set_headers(request: Any) -> None:
            for name in set(request.headers) - _HEADERS:
                del request.headers[name]
            if key:
                request.headers["authorization"] = f"Bearer {key}"

        transport = openai.DefaultHttpxClient(
            follow_redirects=False,
            trust_env=settings.url.startswith("https:"),  # a proxy could read plain http
            event_hooks={"request": [set_headers]},
        )
        return openai.OpenAI(
            base_url=settings.url,
            api_key="set by the hook",
            timeout=settings.timeout,
            max_retries=settings.retries,
            http_client=transport,
        )

    def _reply(self, client: openai.OpenAI, question: Question, scores: bool) -> Reply:
        try:
            return self._complete(client, question, scores)
        except openai.APIStatusError as error:
            *earlier, last = question.messages
            bare = [message for message in earlier if message["role"] == "system"]
            if error.status_code not in _REFUSALS or bare == earlier:
                raise
        return self._complete(client, Question([*bare, last], question.size), scores)

    def _complete(self, client: openai.OpenAI, question: Question, scores: bool) -> Reply:
        settings = self._settings
        has_own_limit = bool(settings.request.keys() & {"max_tokens", "max_completion_tokens"})
        for attempt in range(_ATTEMPTS):
            fields: dict[str, Any] = {"temperature": 0} | ({"logprobs": True} if scores else {})
            if not has_own_limit:
                fields["max_tokens"] = (_SPARE_TOKENS + question.size) * _MORE_ROOM**attempt
            completion = client.chat.completions.create(
                model=settings.model,
                messages=question.messages,
                extra_body=fields | dict(settings.request),
            )
            reply = self._read(completion, scores)
            # A reply that is cut off at twice the sentence's length is rambling, and would go on.
            is_hopeless = has_own_limit or len(reply.text.encode()) > 2 * question.size
            if is_hopeless if reply.is_cut_off else reply.text:
                break
        return reply

    def _read(self, completion: Any, scores: bool) -> Reply:
        try:
            choice = completion.choices[0]
            text = " ".join(_THOUGHTS.sub("", choice.message.content or "").split())
            text = text.encode(errors="replace").decode()  # half a character, at a cut
            tokens = (choice.logprobs and choice.logprobs.content) or ()
            spelt = [str(token.token) for token in tokens]
            thoughts = len("".join("".join(spelt).rpartition(_END_OF_THOUGHT)[:2]))  # characters
            ends = accumulate(map(len, spelt))
            token_scores = [
                min(float(token.logprob), 0.0)
                for token, end in zip(tokens, ends, strict=True)
                if end > thoughts or not thoughts
            ]
        except (AttributeError, LookupError, TypeError, ValueError):
            raise EngineError(
                f"{self._settings.url} answered, but not with a chat completion. Check url under"
                " [engine]: it usually ends in /v1."
            ) from None
        if scores and text and not (token_scores and all(map(math.isfinite, token_scores))):
            raise EngineError(
                f"{self._settings.url} returns no log-probabilities, which lc needs. Choose"
                " --strategy coverage, or a server that does, such as vLLM or llama.cpp."
            )
        return Reply(
            text, token_scores or None, choice.finish_reason in ("length", "content_filter")
        )

    def _keep(self, key: str, reply: Reply) -> None:
        with self._lock:
            self._replies[key] = reply
            self._folder.mkdir(parents=True, exist_ok=True)
            with self._log.open("a", encoding="ascii") as log:
                log.write(json.dumps([key, asdict(reply)]) + "\n")

    def _key(self, question: Question) -> str:
        asked = [self._settings.url, self._settings.model, self._settings.request, asdict(question)]
        return hashlib.sha256(json.dumps(asked, default=str).encode()).hexdigest()[:32]

    def _secret(self) -> str:
        return os.environ.get(self._settings.key_variable, "").strip()

    def _said(self, error: Any) -> str:
        said = " ".join(error.response.text.split())
        said = said.replace(self._secret(), "…") if self._secret() else said
        return f"answered with error {error.status_code}: {said[:300]}"

    def _explained(self, error: Exception) -> Exception:
        settings = self._settings
        tries = f"in {settings.retries + 1} tries" if settings.retries else "at the one try"
        match error:
            case openai.APITimeoutError():
                cause = f"did not answer within {settings.timeout:g} s, {tries}. Raise timeout or"
                cause += " lower concurrency under [engine]."
            case openai.APIConnectionError():
                cause = f"could not be reached ({error.__cause__}). Is the server running?"
            case openai.AuthenticationError() | openai.PermissionDeniedError():
                state = "refused the key in" if self._secret() else "wants a key. Put it in"
                cause = f"{state} the environment variable {settings.key_variable}."
            case openai.RateLimitError():
                cause = f"refused for its rate limit or quota, {tries}. Lower concurrency under"
                cause += " [engine], or wait."
            case openai.APIStatusError() if error.response.is_redirect:
                cause = "redirects, and text goes only to the address that you set. Check url."
            case openai.APIStatusError():
                cause = self._said(error)
            case openai.OpenAIError() | ValueError():
                cause = "answered, but not with a chat completion. Check url under [engine]."
            case OSError():
                return EngineError(f"A reply could not be kept in {self._folder}: {error}")
            case _:
                return error
        return EngineError(
            f"{settings.url} {cause}\nThe replies so far are kept: run the command again to go on."
        )
