import polars as pl
import pytest

from corpusal.text.identification import other_language
from corpusal.text.languages import base_language, bcp_47, closeness, likely_script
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
def test_text_in_another_language_is_found_under_every_spelling(target):
    german = pl.Series(["Bitte schließen Sie die Tür, bevor Sie das Gebäude verlassen."])
    assert other_language(german, target).item() == "de"


@pytest.mark.parametrize(
    ("code", "wanted", "fit"),
    [
        ("zh_CN", "zh-Hans", 2),
        ("zh-TW", "zh-Hans", 0),
        ("zh-CHT", "zh-TW", 2),
        ("zh-HK", "zh-TW", 1),
        ("zh", "zh-TW", 2),
        ("sr@latin", "sr-Latn", 3),
        ("sr-Cyrl", "sr-Latn", 0),
        ("ca@valencia", "ca-valencia", 3),
        ("ca@valencia", "ca", 2),
        ("de_DE.UTF-8@euro", "de-DE", 3),
        ("kor_Hang", "ko", 2),
    ],
)
def test_scripts_and_varieties(code, wanted, fit):
    assert closeness(code, wanted) == fit


def test_codes_as_xml_spells_them():
    codes = ["pt_BR", "sr_RS@latin", "ca@valencia", "de_DE@euro"]
    assert list(map(bcp_47, codes)) == ["pt-BR", "sr-Latn-RS", "ca-valencia", "de-DE"]
