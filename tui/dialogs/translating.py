"""Typing or correcting one translation."""

from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Static, TextArea

from corpusal.errors import UsageError
from corpusal.text.display import printable

from ..tasks import call
from ..text import plain
from .form import FormDialog


class TranslateDialog(FormDialog):
    ACTION = "Save"
    BINDINGS = [Binding("enter", "enter", "Save", priority=True)]

    def __init__(self, sentence: int, source: str, target: str | None) -> None:
        super().__init__(f"{'Correct' if target else 'Translate'} sentence {sentence}")
        self._sentence, self._source, self._target = sentence, source, target or ""

    def compose_fields(self) -> ComposeResult:
        yield Static(plain(self._source), id="source")
        yield TextArea(plain(self._target).plain, compact=True, highlight_cursor_line=False)

    def on_mount(self) -> None:
        editor = self.query_one(TextArea)
        editor.move_cursor(editor.document.end)

    def action_enter(self) -> None:
        """A translation is one line, so Enter saves it."""
        if self.focused is self.query_one("#close"):
            self.action_close()
        else:
            self.action_submit()

    async def submit(self) -> None:
        typed = self.query_one(TextArea).text
        for character in set(self._target):  # the editor shows bidi marks spelt out
            typed = typed.replace(printable(character), character)
        if not typed.strip():
            raise UsageError("Type the translation, or press Escape.")
        taken = await call(self.project.enter_translations, {self._sentence: typed})
        if taken.skipped:
            raise UsageError(f"It was not taken: {taken.skipped[0].reason}.")
        for query in taken.queries:
            fate = "Saved, but check it" if query.accepted else "Held on the Returns page"
            self.shell.say(f"{fate}: {query.problem}.", severity="warning")
        self.finish()
