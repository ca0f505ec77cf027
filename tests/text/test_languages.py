import polars as pl
import pytest

from corpusal.ledger.checks import find_problems
from corpusal.text.languages import base_language, closeness, likely_script
from corpusal.text.tokenising import Tokeniser


@pytest.mark.parametrize(
    ("code", "language", "script"),
    [
        ("eng", "en", "Latn"),
        ("EN_us", "en", "Latn"),
        ("ger", "de", "Latn"),
        ("cmn", "zh", "Hans"),
        ("zho-TW", "zh", "Hant"),
        ("iw", "he", "Hebr"),
        ("cz", "cs", "Latn"),
        ("nob", "no", "Latn"),
        ("srp-latn", "sr", "Latn"),
        ("sr", "sr", "Cyrl"),
        ("qqq", "qqq", None),
    ],
)
def test_a_code_has_one_language_and_script(code, language, script):
    assert (base_language(code), likely_script(code)) == (language, script)


def test_closeness():
    assert [closeness(code, "pt-BR") for code in ("por_br", "pt", "pt-PT", "es")] == [3, 2, 1, 0]


def test_every_spelling_of_a_language_is_tokenised_alike():
    for code in ("en", "eng", "ENG-gb"):
        (tokeniser := Tokeniser(code)).encode(pl.Series(["It's Mr. Smith."]))
        assert set(tokeniser.vocabulary) == {"it", "'s", "mr.", "smith", "."}


@pytest.mark.parametrize("target", ["es", "spa", "spa-MX"])
def test_a_return_in_another_language_is_queried_under_every_spelling(target):
    source = pl.Series(["Please close the door before you leave the building."])
    german = pl.Series(["Bitte schließen Sie die Tür, bevor Sie das Gebäude verlassen."])
    assert find_problems(source, german, target).item() == "wrong language (reads as de)"
