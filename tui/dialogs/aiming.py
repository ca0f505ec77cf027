"""Setting the aim, also as the answer to the question of what is wanted."""

from typing import Any

from textual import on
from textual.app import ComposeResult
from textual.widgets import Input, Select, Static

from corpusal.corpus.records import PoolFile
from corpusal.text.display import money, percent

from ..tasks import call, read_worker
from ..text import MUTED, lines, plain
from ..widgets.form import choice_field, path_field, text_field
from .form import FormDialog

_KINDS = {
    "files": "Samples of the text that you want translated well",
    "where": "The rows of the view `sentences` that meet a condition",
    "origins": "Some files of the pool",
    "labeled": "Text like your labeled text",
    "pool": "The pool as it is",
}
_LEAD = "A sample needs no translations, and is not added as text."
_FILES_SHOWN = 8


class AimDialog(FormDialog):
    """There is always one blank field for a further sample file."""

    ACTION = "Aim"

    def __init__(self, question: str | None = None) -> None:
        super().__init__("What do you want translated?" if question else "Aim new batches")
        self._question = question
        self._files = ["file"]  # the keys of their fields

    def compose_fields(self) -> ComposeResult:
        lead, kinds = _LEAD, _KINDS
        if self._question:
            lead = f"Say it once, because {self._question}. Or tick topics, on the page Topics."
            kinds = {"origins": ""} | _KINDS
        yield Static(plain(lead), classes="lead")
        yield choice_field("kind", "At", kinds)
        yield text_field("where", "Condition", hint="such as origin = 'leaflets.txt'")
        yield text_field("origins", "Files", hint="such as 70% ui/*, 30% help, no news")
        yield path_field("file", "File", hint="→ completes")
        yield Static(id="pool-files")

    def on_mount(self) -> None:
        self.show_fields()
        self.query_one("#origins" if self._question else "#file").focus()
        self._list_files()

    @read_worker
    async def _list_files(self) -> None:
        files = await call(self.project.pool_files)
        header = f"{'Words':>11}{'Translated':>12}{'To finish':>12}{'Batch':>7}  File"
        more = f"{len(files) - _FILES_SHOWN:,} more: corpusal topics --files"
        table = lines(
            plain(header, MUTED),
            *(plain(_row(file)) for file in files[:_FILES_SHOWN]),
            plain(more, MUTED) if len(files) > _FILES_SHOWN else None,
        )
        self.query_one("#pool-files", Static).update(table)

    @on(Select.Changed)
    def show_fields(self) -> None:
        kind = self.form.choice("kind")
        self.form.show_only(["kind", *(self._files if kind == "files" else [kind])])
        self.query_one("#pool-files").display = kind == "origins"

    @on(Input.Changed)
    def offer_another_file(self, event: Input.Changed) -> None:
        if event.input.id == self._files[-1] and event.value:
            self._files.append(key := f"file{len(self._files) + 1}")
            self.form.mount(path_field(key, "And", hint="another file, if any"))

    async def submit(self) -> None:
        form, kind = self.form, self.form.choice("kind")
        value: Any = True
        if kind == "files":
            value = [text for key in self._files if (text := form.text(key))]
            value = value or form.required("file")
        elif kind in ("where", "origins"):
            value = form.required(kind)
        aim = await call(self.project.aim, **{kind: value})
        self.finish(f"New batches aim at {aim.description}.")


def _row(file: PoolFile) -> str:
    batch = "" if file.batch is None else percent(file.batch)
    figures = f"{file.words:>11,}{percent(file.translated):>12}{money(file.cost_to_finish):>12}"
    return f"{figures}{batch:>7}  {file.origin}"
