"""Adding files to the project, and holding out test sets."""

from collections.abc import Iterable
from typing import Any

from textual import on
from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import Checkbox, Select, Static

from corpusal.corpus.records import Added, Skipped
from corpusal.errors import LanguageNeededError
from corpusal.text.display import counted, in_language

from ..tasks import call
from ..text import MUTED, SUCCESS, WARNING, lines, plain
from ..widgets.form import choice_field, path_field, text_field, tick_field
from .form import FormDialog
from .layout import LAYOUT_KEYS, layout_fields, read_layout

_ROLES = {
    "pool": "Untranslated text to choose from (the pool)",
    "labeled": "Translations that you own (labeled)",
    "test": "A test set, to measure quality on",
    "dev": "A dev set, which tells training when to stop",
    "corpus": "A parallel corpus to split, for simulations",
    "glossary": "A glossary: terms and their translations",
}
_OWN_FIELDS = {
    "pool": ("split_sentences", "check_language", "hide_translations"),
    "labeled": (),
    "test": ("name",),
    "dev": ("name",),
    "corpus": ("labeled", "dev", "test"),
    "glossary": (),
}


class AddDialog(FormDialog):
    ACTION = "Add"

    def __init__(self) -> None:
        super().__init__("Add text")

    def compose_fields(self) -> ComposeResult:
        yield choice_field("role", "What", _ROLES)
        yield path_field("file", "File", hint="text, a table or a memory; → completes")
        yield path_field("target_file", "Target file", hint="only for two aligned files")
        yield text_field("name", "Name", hint="of the set")
        yield text_field("labeled", "Labeled", "10%")
        yield text_field("dev", "Dev", "2%")
        yield text_field("test", "Test", "2%")
        yield tick_field("split_sentences", "Lines are paragraphs: split them")
        yield tick_field("check_language", "Flag lines in another language")
        yield tick_field("hide_translations", "Hide its translations, for simulations")
        yield from layout_fields()

    def on_mount(self) -> None:
        self.show_fields()

    @on(Select.Changed)
    @on(Checkbox.Changed)
    def show_fields(self) -> None:
        form = self.form
        layout = LAYOUT_KEYS if form.ticked("layout") else ()
        role = form.choice("role")
        files = ("file",) if role == "glossary" else ("file", "target_file")
        form.show_only(("role", *files, "layout", *_OWN_FIELDS[role], *layout))

    def reveal(self, keys: list[str]) -> None:
        if {*keys} & {*LAYOUT_KEYS}:
            self.query_one("#layout", Checkbox).value = True
            self.show_fields()

    async def submit(self) -> None:
        form, role = self.form, self.form.choice("role")
        options: dict[str, Any] = {"layout": read_layout(form)}
        for key in _OWN_FIELDS[role]:
            read = {"pool": form.ticked, "corpus": form.required}.get(role, form.text)
            options[key] = read(key)
        if role != "glossary":
            options["target_path"] = form.text("target_file")
        whole = await call(self.shell.open_whole)
        file = form.required("file")
        try:  # for every language that the file names, or else for the one that shows
            addition = await call(getattr(whole, f"add_{role}"), file, **options)
        except LanguageNeededError:
            addition = await call(getattr(self.project, f"add_{role}"), file, **options)
        self.report(lines(*map(_describe, addition.files), plain("Add more, or close.", MUTED)))
        form.clear(("file", "target_file", "layout", *LAYOUT_KEYS))  # which describe that file only
        self.show_fields()
        self.query_one("#file").focus(scroll_visible=False)


class HoldoutDialog(FormDialog):
    ACTION = "Hold out"

    def __init__(self) -> None:
        super().__init__("Hold out dev and test sets")

    def compose_fields(self) -> ComposeResult:
        yield Static("They are taken from the labeled pairs, and never trained on.", classes="lead")
        yield text_field("test", "Test", "500", hint="pairs, or a share such as 5%")
        yield text_field("dev", "Dev", "250", hint="pairs, or a share such as 5%")

    async def submit(self) -> None:
        sizes = self.form.text("dev") or 0, self.form.text("test") or 0
        sets = await call(self.project.holdout, dev=sizes[0], test=sizes[1])
        self.finish(" ".join(f"Held out {counted(s.sentences, 'pair')} as {s.name}." for s in sets))


def describe_skipped(skipped: Iterable[Skipped]) -> list[Content]:
    return [
        plain(
            f"  {skip.count:,} skipped, {skip.reason}: line{'s' * (skip.count > 1)}"
            f" {', '.join(map(str, skip.lines))}{' …' * (skip.count > len(skip.lines))}",
            WARNING,
        )
        for skip in skipped
    ]


def _describe(file: Added) -> Content:
    name = in_language(file.origin, file.language)
    if file.already_added is not None:
        return plain(f"{name} was added before, so nothing changed.", WARNING)
    states = ", ".join(f"{count:,} {state}" for state, count in file.states.items())
    return lines(
        plain(f"{name}: read {file.read:,}, kept {file.kept:,}.", SUCCESS),
        f"  {states}" if states else None,
        *(f"  It replaces the earlier {old}." for old in file.replaces),
        *describe_skipped(file.skipped),
        *(plain(f"  {count:,} excluded: {flag}", WARNING) for flag, count in file.flags.items()),
        plain(f"  {file.about_people}", WARNING) if file.personal_lines else None,
    )
