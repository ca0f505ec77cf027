import re
import runpy
import subprocess
import sys
from itertools import pairwise
from pathlib import Path
from re import _constants, _parser

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from corpusal.errors import UsageError
from corpusal.text.private import VALUES, Screen
from corpusal.text.private_patterns import RULES, Rule

SAMPLES = runpy.run_path(str(Path(__file__).with_name("private_samples.py")))
MADE_UP = SAMPLES["made_up"](0)
ENGLISH = Screen("en")


def mask(text, screen=ENGLISH):
    return screen.mask(pl.Series([text])).item()


def test_made_up_values_are_caught_whole():
    assert len(MADE_UP) >= 500
    assert {kind for kind, _, _ in MADE_UP} == set(VALUES)
    assert len(SAMPLES["missed"](ENGLISH, MADE_UP)) <= 0.01 * len(MADE_UP)


def test_made_up_values_get_their_own_kind():
    kinds = ENGLISH.kinds_in(pl.Series([sentence for _, _, sentence in MADE_UP]))
    wrong = [s for s, kind in zip(MADE_UP, kinds, strict=True) if s[0] not in (kind or "")]
    assert len(wrong) <= 0.02 * len(MADE_UP), wrong


def test_hand_written_values_are_caught_whole():
    assert SAMPLES["missed"](ENGLISH, SAMPLES["hand_written"](0)) == []


def test_look_alikes_pass():
    texts = pl.Series(SAMPLES["HARMLESS"])
    assert texts.filter(ENGLISH.kinds_in(texts).is_not_null()).to_list() == []


def test_the_language_says_which_bare_numbers_are_phones():
    assert mask("Es el 612 345 678.", Screen("es")) == "Es el {PHONE}."
    assert ENGLISH.find(pl.Series(["Es el 612 345 678."])).is_empty()
    assert mask("请用13912345678登录", Screen("zh-Hans")) == "请用{PHONE}登录"
    assert mask("Tel. 0171 3920045", Screen("unknown")) == "Tel. {PHONE}"


def test_positions_count_characters():
    texts = pl.Series([None, "Grüße 😀 a@example.com, 192.0.2.44", "Nothing."])
    found = ENGLISH.find(texts)
    assert found.rows() == [(1, "email", 8, 21), (1, "ip_address", 23, 33)]
    assert found.schema["row"] == pl.UInt32


def test_kinds_come_in_a_fixed_order():
    texts = pl.Series("text", ["192.0.2.44 a@example.com b@example.com", None, "Nothing."])
    kinds = ENGLISH.kinds_in(texts)
    assert (kinds.name, kinds.to_list()) == ("text", ["email, ip_address", None, None])


@pytest.mark.parametrize("texts", [[], [None], [""]])
def test_no_text(texts):
    series, screen = pl.Series(texts), Screen("en", patterns={"staff": r"S\d+"})
    assert screen.find(series).is_empty()
    assert screen.kinds_in(series).dtype == pl.String
    assert screen.kinds_in(series).null_count() == len(texts)
    assert screen.mask(series).to_list() == texts


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("a@example.com, b@example.com, a@example.com", "{EMAIL}, {EMAIL_2}, {EMAIL}"),
        ("Dear {EMAIL}, ask a@example.com.", "Dear {EMAIL}, ask {EMAIL_2}."),
        ("Pay BE68 5390 0754 7034 from home.", "Pay {IBAN} from home."),
        ("My password is hunter2, I think.", "My password is {PASSWORD}, I think."),
        ("Use ftp://me:s3cret@example.com/a", "Use ftp://{KEY}{IDENTIFIER}"),
        ("+1 202 555 0147 bought 12345678", "{PHONE} bought {IDENTIFIER}"),
        ("DOB 3/7/70, SSN 078-05-1120.", "DOB {BIRTH_DATE}, SSN {NATIONAL_ID}."),
    ],
)
def test_masking(text, masked):
    assert mask(text) == masked


def test_masking_leaves_its_input_alone():
    texts = pl.Series(["a@example.com", None])
    assert ENGLISH.mask(texts).to_list() == ["{EMAIL}", None]
    assert texts.to_list() == ["a@example.com", None]


def test_kinds_can_be_off():
    text = "a@example.com 192.0.2.44"
    assert mask(text, Screen("en", kinds=("ip_address",))) == "a@example.com {IP_ADDRESS}"
    assert mask(text, Screen("en", kinds=())) == text
    with pytest.raises(UsageError, match="'mail' is not a kind"):
        Screen("en", kinds=("mail",))


@pytest.mark.parametrize(
    ("pattern", "text", "masked"),
    [
        (r"S-\d+", "Über S-12 and S-7.", "Über {STAFF_ID} and {STAFF_ID_2}."),
        (r"staff (?P<value>\S+)", "Ask staff Ö12 now.", "Ask staff {STAFF_ID} now."),
        (r"staff(?: (?<value>\d+))?", "staff, staff 12", "staff, staff {STAFF_ID}"),
        (r"[A-Z]{5}", "ABCDE a@example.com", "{STAFF_ID} {EMAIL}"),
        (r"\p{Greek}+ a", "Ask αβγ a@example.com.", "Ask {STAFF_ID}."),
        (r"^\w", "ab", "{STAFF_ID}b"),
        (r"(?:^|\})(?P<value>a)", "a" * 20, "{STAFF_ID_2}"),
        (r"\b", "No width.", "No width."),
    ],
)
def test_users_patterns(pattern, text, masked):
    screen = Screen("en", VALUES, patterns={"staff id": pattern})
    assert mask(text, screen) == masked
    assert screen.find(pl.Series([masked])).is_empty()


@pytest.mark.parametrize(
    ("name", "pattern", "message"),
    [
        ("staff", "(", "'staff' is not a valid"),
        ("staff", "(?<=a)b", "'staff' is not a valid.*look-around"),
        ("staff", r"\d*", "'staff' matches the empty string"),
        ("a, b", "x", "'a, b' cannot name"),
    ],
)
def test_bad_patterns_are_refused(name, pattern, message):
    with pytest.raises(UsageError, match=message):
        Screen("en", patterns={name: pattern})


PIECES = st.sampled_from([text for _, *texts in MADE_UP for text in texts]) | st.text(max_size=6)
LINES = st.builds(str.join, st.sampled_from([" ", "", ", "]), st.lists(PIECES, max_size=4))


@settings(max_examples=25)
@given(st.lists(LINES, min_size=10, max_size=20))
def test_spans_are_apart_and_masked_text_is_clean(lines):
    screen, texts = Screen("en", patterns={"staff": r"on (?P<value>\S+)"}), pl.Series(lines)
    found = screen.find(texts, personal=True).select("row", "start", "end").rows()
    assert all(0 <= start < end <= len(lines[row]) for row, start, end in found)
    assert all((a[0], a[2]) <= (b[0], b[1]) for a, b in pairwise(found))
    masked = screen.mask(texts)
    assert screen.find(masked, personal=True).is_empty()
    assert set((masked != texts).arg_true()) == {row for row, _, _ in found}


def may_fail(items):
    return any(
        not (operator is _constants.MAX_REPEAT and argument[0] == 0) for operator, argument in items
    )


def backtracks_without_bound(items, rest_may_fail=False):
    for at, (operator, argument) in enumerate(items):
        fails = rest_may_fail or may_fail(items[at + 1 :])
        if operator in (_constants.MAX_REPEAT, _constants.MIN_REPEAT):
            if argument[1] == _constants.MAXREPEAT and fails:
                return True
            inner = [argument[2]]
        elif operator is _constants.BRANCH:
            inner = argument[1]
        elif operator is _constants.SUBPATTERN:
            inner = [argument[3]]
        elif operator in (_constants.ASSERT, _constants.ASSERT_NOT):
            inner, fails = [argument[1]], True
        else:
            inner = []
        if any(backtracks_without_bound(part, fails) for part in inner):
            return True
    return False


def test_no_pattern_backtracks_without_bound():
    assert backtracks_without_bound(_parser.parse(r"(\w+)@"))
    assert [r.pattern for r in RULES if backtracks_without_bound(_parser.parse(r.pattern))] == []


def test_a_refused_value_is_not_read_again_from_each_of_its_characters():
    lengths = []
    rule = Rule("key", (), "(?P<value>a+)", lambda match, language: lengths.append(len(match[0])))
    assert list(rule.spans("a" * 10_000, "en")) == []
    assert sum(lengths) < 11_000


def test_plain_text_loads_no_library_of_formats():
    program = (
        "import sys, polars; from corpusal.text.private import Screen;"
        "Screen('en').find(polars.Series(['In 1999 it rained.'])); print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert not re.search(r"\b(?:stdnum|phonenumbers)\b", modules)
