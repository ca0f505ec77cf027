"""The finished translations of one model on one server, kept so that none is paid for twice."""

import hashlib
import json
import secrets
import threading
from contextlib import suppress
from pathlib import Path

from corpusal.engines.server.replies import Reply
from corpusal.engines.server.settings import ServerSettings
from corpusal.errors import EngineError
from corpusal.text.prompts import Message


class ReplyCache:
    """Under `root`, each model has a folder, with a file of JSON lines for each run."""

    def __init__(self, settings: ServerSettings, root: Path) -> None:
        folder = root / _digest([settings.url, settings.model, settings.request])
        self._log, self._lock = folder / f"{secrets.token_hex(8)}.jsonl", threading.Lock()
        self._replies: dict[str, Reply] = {}
        for path in sorted(folder.glob("*.jsonl"), key=lambda path: path.stat().st_mtime_ns):
            for line in path.read_bytes().splitlines():
                with suppress(ValueError, TypeError):  # a line that a kill cut short
                    key, text, token_scores = json.loads(line)
                    self._replies[key] = Reply(text, token_scores)

    def __len__(self) -> int:
        return len(self._replies)

    def find(self, messages: list[Message], *, scores: bool) -> Reply | None:
        reply = self._replies.get(_digest(messages))
        return reply if reply and (reply.token_scores or not scores) else None

    def keep(self, messages: list[Message], reply: Reply) -> None:
        key = _digest(messages)
        with self._lock:
            self._replies[key] = reply
            try:
                self._log.parent.mkdir(parents=True, exist_ok=True)
                with self._log.open("a", encoding="ascii") as log:
                    log.write(json.dumps([key, reply.text, reply.token_scores]) + "\n")
            except OSError as error:
                raise EngineError(f"A reply could not be kept in {self._log}: {error}") from None


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, default=str).encode()).hexdigest()[:32]
