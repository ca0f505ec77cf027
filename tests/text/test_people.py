import re
import runpy
from pathlib import Path

import polars as pl
import pytest

from corpusal.demo.sample import generate_pairs
from corpusal.text.private import KINDS, Screen
from corpusal.text.private_files import CODE, judge, person_columns, signs_of

LINES = runpy.run_path(str(Path(__file__).with_name("people_samples.py")))["LINES"]
ENGLISH = Screen("en")
NEWS = [
    "Mr Blair met Angela Merkel in Berlin on 4 March 2005.",
    "The report (A5-0123/2000) by Mrs Kauppi was adopted by 312 votes to 45.",
    "Shares in Siemens fell by 4.5% to 71.20 euros.",
    "Of the 1,099 patients, 15 died, according to Zhong Nanshan.",
    "Mr President, I should like to thank Commissioner Byrne.",
]
TICKETS = [
    "Hello Priya,",
    "My order #48213 has not arrived.",
    "It should have gone to 14 Alder Close.",
    "Tom Brightwell",
]
PROSE = [
    "The government of Angela Merkel said that exports to China, which had fallen for two years,"
    " were likely to recover.",
    "According to Mr Blair, however, the talks between the unions and the ministry had achieved"
    " almost nothing of substance.",
]
SIGNLESS = {
    "tickets": [
        "The blender arrived with a cracked jug.",
        "Marjorie Penhale wants the engineer to come after two.",
        "Is the warranty still valid?",
        "It was a present for my niece Tamsin.",
    ],
    "notes": [
        "Chest clear, no wheeze.",
        "Daughter Imogen will collect the tablets on Friday.",
        "Lachlan has been sleeping in his car.",
        "Repeat bloods in six weeks.",
    ],
}


def labelled(language):
    lines = LINES[language].strip().split("\n")
    texts = pl.Series([re.sub("[⟦⟧]", "", line) for line in lines])
    return texts, [re.findall("⟦(.*?)⟧", line) for line in lines]


def mask(text, screen=ENGLISH):
    return screen.mask(pl.Series([text])).item()


@pytest.mark.parametrize("language", LINES)
def test_in_a_personal_file_just_the_lines_with_a_value_are_held(language):
    (texts, values), screen = labelled(language), Screen(language)
    assert screen.about_people(texts).all()
    held = screen.kinds_in(texts, personal=True).is_not_null()
    assert [
        t for t, v, is_held in zip(texts, values, held, strict=True) if is_held != bool(v)
    ] == []


@pytest.mark.parametrize("language", LINES)
def test_masking_leaves_no_value_and_passes_its_own_screen(language):
    (texts, values), screen = labelled(language), Screen(language)
    masked = screen.mask(texts)
    bare = masked.str.replace_all(r"\{\w+\}", " ")
    assert [t for t, vs in zip(bare, values, strict=True) if any(v in t for v in vs)] == []
    assert screen.find(masked, personal=True).is_empty()


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("sort code 20-45-77, account 31926819", "sort code {IDENTIFIER}, account {IDENTIFIER_2}"),
        ("Ask Ana Ruiz, ana@example.org.", "Ask {NAME}, {EMAIL}."),
        ("Send it to 14 Alder Close, Leeds LS6 2QT today.", "Send it to {ADDRESS} today."),
        ("Dear {name}, %s was sent on 4 March 2021.", "Dear {name}, %s was sent on {DATE}."),
    ],
)
def test_masking(text, masked):
    assert mask(text) == masked


@pytest.mark.parametrize(
    ("text", "language", "masked"),
    [
        ("٤١١١ ١١١١ ١١١١ ١١١١", "ar", "{CARD}"),
        ("۰۹۱۲۳۴۵۶۷۸۹", "fa", "{PHONE}"),
        ("ｈａｎａｋｏ＠ｅｘａｍｐｌｅ．ｏｒｇ", "ja", "{EMAIL}"),
    ],
)
def test_any_text_is_read_in_all_digits_and_widths(text, language, masked):
    assert Screen(language).kinds_in(pl.Series([text]), personal=False).item() is not None
    assert mask(text, Screen(language)) == masked


def test_news_is_not_about_people_but_tickets_pasted_into_it_are():
    assert not ENGLISH.about_people(pl.Series(NEWS)).any()
    found = ENGLISH.about_people(pl.Series([*NEWS * 200, *TICKETS, *NEWS * 200]))
    assert found[1000:1004].all()
    assert found.sum() < 20


def test_a_phone_number_in_a_long_file_puts_its_neighbours_in_doubt_and_a_birth_date_does_not():
    for line, count in (("Ring +44 20 7946 0958.", 15), ("He was born on 4 March 1961.", 0)):
        assert ENGLISH.about_people(pl.Series([*NEWS * 20, line, *NEWS * 20])).sum() == count


@pytest.mark.parametrize("paste", SIGNLESS.values(), ids=SIGNLESS)
def test_a_lone_paste_that_has_only_names_is_told_by_its_style(paste):
    found = ENGLISH.about_people(pl.Series([*PROSE * 100, *paste, *PROSE * 100]))
    assert found[200 : 200 + len(paste)].all()
    assert found.sum() <= len(paste) + 4


def test_tickets_all_over_a_file_leave_its_news_alone():
    lines = pl.Series([*PROSE * 100, *SIGNLESS["tickets"]] * 5)
    found = ENGLISH.about_people(lines)
    assert found.filter(~lines.is_in(PROSE)).all()
    assert found.filter(lines.is_in(PROSE)).mean() < 0.02


def test_a_file_of_such_lines_is_about_people_as_a_whole_and_interface_strings_are_not():
    notes = pl.Series([line for paste in SIGNLESS.values() for line in paste])
    assert "read like tickets" in judge(ENGLISH.weights(notes)).reason
    strings = ["Reset the password", "Restart the app", "Please check your email.", "Log In"]
    assert not ENGLISH.about_people(pl.Series(strings * 5)).any()


def test_a_phrase_book_is_not_about_people():
    assert not ENGLISH.about_people(generate_pairs(2000)["source"]).any()


def test_the_short_id_of_a_web_page_is_no_key():
    text = pl.Series(["See https://news.example.com/s/QxTe-LW_pZKc4rVB7dmhYA for more."])
    assert ENGLISH.kinds_in(text, personal=False).item() is None


def test_a_street_address_is_in_doubt_in_any_file():
    line = "The inquiry heard that the family had lived at 51 Balmes Street for some years."
    found = ENGLISH.about_people(pl.Series([*PROSE * 20, line, *PROSE * 20]))
    assert found.arg_true().to_list() == [40]


def test_the_sieve_loses_no_line_that_has_a_sign():
    texts = pl.concat([pl.Series(TICKETS), *(labelled(language)[0] for language in LINES)])
    every_line = signs_of(texts, ENGLISH.kinds_in(texts, personal=False))
    assert (ENGLISH.weights(texts) // CODE * CODE).tolist() == every_line.tolist()


def test_harmless_words_and_kinds_that_are_off_are_not_in_doubt():
    text = "Ask Priya whether Zentrix Hub mails ana@example.org."
    assert mask(text) == "Ask {NAME} whether {NAME_2} mails {EMAIL}."
    screen = Screen("en", tuple(set(KINDS) - {"email"}), harmless=("zentrix hub",))
    assert mask(text, screen) == "Ask {NAME} whether Zentrix Hub mails ana@example.org."


def test_a_known_name_is_found_in_any_case_unless_it_is_an_everyday_word():
    screen = Screen("en", known=frozenset({"will", "zorbo"}))
    assert mask("We will tell zorbo.") == "We will tell zorbo."
    assert mask("We will tell zorbo.", screen) == "We will tell {NAME}."


@pytest.mark.parametrize(
    ("header", "telling", "names"),
    [
        ("id,customer,text", [1], [1]),
        ("patientId,Name,note", [0], [1]),
        ("first_name,E-Mail,text", [0, 1], [0]),
        ("name,author,text", [], []),
    ],
)
def test_columns(header, telling, names):
    assert person_columns(header.split(",")) == (telling, names)


@pytest.mark.parametrize(
    ("language", "line"),
    [
        ("en", "My mother Ottoline Quill tested positive and has diabetes."),
        ("en", "Customer Fiona Quill says that the photo shows her son."),
        ("es", "Mi hija Ottoline tiene fiebre."),
        ("de", "Meine Mutter Ottoline hat Fieber."),
        ("fr", "Ma mère Ottoline est diabétique."),
    ],
)
def test_a_lone_line_that_names_a_customer_or_a_relative_is_in_doubt(language, line):
    lines = pl.Series(["A dog runs."] * 200 + [line] + ["A dog runs."] * 200)
    assert Screen(language).about_people(lines).arg_true().to_list() == [200]
