"""What the app remembers between runs, in the project's `logs/tui.json`."""

import json
from contextlib import suppress
from pathlib import Path

_MAX_QUERIES = 100


class SavedState:
    """The theme, the language and the SQL history. A damaged or unwritable file is ignored."""

    def __init__(self, project_folder: Path) -> None:
        self._path = project_folder / "logs" / "tui.json"
        self.theme = self.target = ""
        self.queries: list[str] = []  # the latest first
        self._load()

    def _load(self) -> None:
        """Before each change too, since `corpusal remove` deletes queries."""
        with suppress(OSError, ValueError, LookupError, TypeError):
            stored = json.loads(self._path.read_text(encoding="utf-8"))
            self.theme, self.queries = str(stored["theme"]), list(map(str, stored["queries"]))
            self.target = str(stored.get("target", ""))

    def save_theme(self, theme: str) -> None:
        self._load()
        self.theme = theme
        self._save()

    def save_target(self, target: str) -> None:
        self._load()
        self.target = target
        self._save()

    def save_query(self, query: str) -> None:
        self._load()
        self.queries = list(dict.fromkeys([query, *self.queries]))[:_MAX_QUERIES]
        self._save()

    def _save(self) -> None:
        with suppress(OSError):
            self._path.parent.mkdir(exist_ok=True)
            stored = {"theme": self.theme, "target": self.target, "queries": self.queries}
            self._path.write_text(json.dumps(stored, indent=1), encoding="utf-8")
