"""Recognising files that hold text among keys, times or code, and saying how to convert them.

Read line by line, all of that would be ordered and paid for. The Translate Toolkit turns most of
them into PO files, and turns the translated PO files back.
"""

import re
from dataclasses import dataclass

from corpusal.formats.files import InputFile
from corpusal.text.languages import closeness


@dataclass(frozen=True)
class Kind:
    name: str
    extensions: str  # separated by spaces
    command: str | None = None  # of the Translate Toolkit
    extra: str | None = None  # of that package, which the command needs
    root: str | None = None  # the first tag of an XML file
    start: str | None = None  # a pattern for how its content begins, whatever the file's name

    def advice(self) -> str:
        what = f"this is {self.name}, which corpusal does not read."
        if self.command is None:
            return f"{what} Export its text as XLIFF, PO or plain text."
        package = f"'translate-toolkit[{self.extra}]'" if self.extra else "translate-toolkit"
        return (
            f"{what} Run `pip install {package}` and `{self.command} FILE text.pot`, and add "
            "text.pot."
        )


JSON_STRINGS = Kind("a JSON object of strings", "", "json2po", start=r'\{\s*"[^"\n]*"\s*:')
KINDS = (
    Kind(
        "an Apple strings file",
        "strings",
        "prop2po -P --personality=strings --encoding=utf-8 -t FILE",
        start=r'(?s)(/\*.{0,500}?\*/\s*)*+"[^"\n]*" *= *"[^\n]*";',
    ),
    Kind("a Java properties file", "properties", "prop2po --personality=java-utf8"),
    Kind("YAML", "yml yaml", "yaml2po", "yaml"),
    Kind("TOML", "toml", "toml2po", "toml"),
    Kind("an INI file", "ini", "ini2po", "ini"),
    Kind("a Fluent file", "ftl", "fluent2po", "fluent"),
    Kind("PHP", "php", "php2po", "php"),
    Kind("a Flutter ARB file", "arb", "arb2po"),
    Kind("a .NET resource file", "resx resw", "resx2po"),
    Kind("a Qt Linguist file", "", "ts2po", root="ts"),
    Kind("an Android resource file", "", "android2po", root="resources"),
    Kind("a subtitle file", "srt ass ssa", "sub2po", "subtitles", start=r"\d+\s+[\d:,.]+ --> "),
    Kind("a WebVTT subtitle file", "vtt", start=r"WEBVTT\b"),
    Kind("Markdown", "md markdown", "md2po --no-code-blocks --no-placeholders", "markdown"),
    Kind("AsciiDoc", "adoc asciidoc", "asciidoc2po"),
    Kind("HTML", "html htm xhtml", "html2po", root="html"),
    Kind("a document with markup", "rst tex mdx org textile sbv"),
    Kind("a program's source or resources", "js jsx ts tsx vue py rc xcstrings json5 jsonc dtd"),
    JSON_STRINGS,
)
_KEYED_LINE = re.compile(
    r'\s*"?[A-Za-z][\w-]*([._][\w-]+)+"? *[=:] *\S'
)  # such as `menu.open = Open`
_FEWEST_KEYED = 3


def advice(file: InputFile, start: str, root: str | None) -> str | None:
    """Why a file that would be read as plain text is none, and what to do; or None if it is."""
    # `dev.arb` is Arabic in a project that has that language.
    is_language = any(closeness(file.extension, language) for language in file.languages)
    if re.match(r'\{ ?".*\}\s*\n\{ ?"', start):
        return "this is JSON Lines. Add --format jsonl."
    for kind in KINDS:
        if (
            (file.extension in kind.extensions.split() and not is_language)
            or (root and root == kind.root)
            or (kind.start and re.match(kind.start, start))
        ):
            return kind.advice()
    lines = [line for line in start.splitlines() if line.strip()]
    keyed = sum(bool(_KEYED_LINE.match(line)) for line in lines)
    if keyed >= _FEWEST_KEYED and 2 * keyed > len(lines):
        return Kind("a list of keys with their strings", "").advice()
    return None
