"""Drawing a batch to rank, and saying who ranks."""

from collections.abc import Callable

from textual.app import ComposeResult
from textual.widgets import Static

from corpusal.oov.stored_rankings import ranker_name
from corpusal.text.display import counted

from ...dialogs.form import FormDialog
from ...tasks import call
from ...widgets.form import choice_field, text_field

_PURPOSES = {"training": "Training the expert", "test": "Comparing it with the baselines"}


class SampleDialog(FormDialog):
    ACTION = "Sample"

    def __init__(self) -> None:
        super().__init__("Draw a batch to rank")

    def compose_fields(self) -> ComposeResult:
        yield Static("Pool sentences with one word that the model never saw.", classes="lead")
        yield text_field("sentences", "Sentences", "80")
        yield choice_field("purpose", "For", _PURPOSES)

    async def submit(self) -> None:
        size, purpose = self.form.whole_number("sentences"), self.form.choice("purpose")
        batch = await call(self.project.oov_sample, sentences=size, purpose=purpose)
        self.finish(f"Batch {batch.batch} has {counted(batch.sentences, 'sentence')} to rank.")


class RankerDialog(FormDialog):
    def __init__(self, name: str, then: Callable[[str], None]) -> None:
        super().__init__("Who is ranking?")
        self._name_now, self._then = name, then

    def compose_fields(self) -> ComposeResult:
        yield Static("Each ranker sees only their own ranks.", classes="lead")
        yield text_field("ranker", "Name", self._name_now)

    async def submit(self) -> None:
        self._then(ranker_name(self.form.required("ranker")))
        self.finish()
