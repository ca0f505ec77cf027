"""What a translator is told about the job as a whole."""

from dataclasses import dataclass
from datetime import date

from babel import Locale

from corpusal.text.languages import base_language, likely_script, region_of, script_of

# ISO 15924's codes, of scripts in use today. CLDR has a direction for few of their languages.
_RIGHT_TO_LEFT = {"Adlm", "Arab", "Aran", "Hebr", "Mand", "Nkoo", "Rohg", "Syrc", "Thaa", "Yezi"}


@dataclass(frozen=True)
class Brief:
    """One order's."""

    order: str
    due: date | None = None
    instructions: str | None = None

    @property
    def text(self) -> str | None:
        """The due date and the instructions, if there is either."""
        due = f"Due {self.due}." if self.due else None
        return " ".join(filter(None, (due, self.instructions))) or None


def language_name(code: str) -> str:
    """In English: `Portuguese (Brazil)` for `pt-BR`. A part with no name stays a code."""
    english, language = Locale("en"), base_language(code)
    script, region = script_of(code), region_of(code)
    details = ", ".join(
        names.get(part, part)
        for names, part in ((english.scripts, script), (english.territories, region))
        if part
    )
    if language not in english.languages:
        return code
    return f"{english.languages[language]}{details and f' ({details})'}"


def is_right_to_left(code: str) -> bool:
    return likely_script(code) in _RIGHT_TO_LEFT
