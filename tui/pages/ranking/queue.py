"""A queue of ranks to save, so that a key press never waits for the database."""

from __future__ import annotations

import threading
from collections import deque
from typing import TYPE_CHECKING

from corpusal.errors import UsageError

if TYPE_CHECKING:
    from corpusal.project import Project


class RankQueue:
    """Saves ranks in the order given. Those that fail to save stay for the next `flush`."""

    def __init__(self) -> None:
        self._waiting: deque[tuple[str, dict[int, int | None]]] = deque()
        self._lock = threading.Lock()

    def put(self, ranker: str, ranks: dict[int, int | None]) -> None:
        self._waiting.append((ranker, ranks))

    def flush(self, project: Project) -> None:
        with self._lock:
            while self._waiting:
                ranker, ranks = self._waiting[0]
                try:
                    project.oov_rank(ranks, ranker=ranker)
                except UsageError:  # the sentence has been removed: trying again will not help
                    self._waiting.popleft()
                    raise
                self._waiting.popleft()
