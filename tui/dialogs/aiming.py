"""Aiming at sample files, or at a condition."""

from textual import on
from textual.app import ComposeResult
from textual.widgets import Input, Select, Static

from ..tasks import call
from ..widgets.form import choice_field, path_field, text_field
from .form import FormDialog

_KINDS = {
    "files": "Samples of the text that you want translated well",
    "where": "The rows of the view `sentences` that meet a condition",
}


class AimDialog(FormDialog):
    """There is always one blank field for a further file."""

    ACTION = "Aim"

    def __init__(self) -> None:
        super().__init__("Aim new batches")
        self._files = ["file"]  # the keys of their fields

    def compose_fields(self) -> ComposeResult:
        yield Static("A sample needs no translations, and is not added as text.", classes="lead")
        yield choice_field("kind", "At", _KINDS)
        yield text_field("where", "Condition", hint="such as origin = 'leaflets.txt'")
        yield path_field("file", "File", hint="→ completes")

    def on_mount(self) -> None:
        self.show_fields()
        self.query_one("#file").focus()

    @on(Select.Changed)
    def show_fields(self) -> None:
        own = self._files if self.form.choice("kind") == "files" else ["where"]
        self.form.show_only(["kind", *own])

    @on(Input.Changed)
    def offer_another_file(self, event: Input.Changed) -> None:
        if event.input.id == self._files[-1] and event.value:
            self._files.append(key := f"file{len(self._files) + 1}")
            self.form.mount(path_field(key, "And", hint="another file, if any"))

    async def submit(self) -> None:
        form = self.form
        if form.choice("kind") == "where":
            aim = await call(self.project.aim, where=form.required("where"))
        else:
            files = [text for key in self._files if (text := form.text(key))]
            aim = await call(self.project.aim, files or form.required("file"))
        self.finish(f"New batches aim at {aim.description}.")
