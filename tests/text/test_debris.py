import polars as pl
import pytest

from corpusal.demo.sample import generate_pairs
from corpusal.text.junk import junk_reason
from corpusal.text.words import count_words

FLAGS = {
    "log line": [
        "2026-01-05 10:32:11 ERROR worker-3 connection refused by upstream",
        "[2026-01-05T10:32:11Z] starting the nightly backup of all volumes",
        "Feb 5 03:11:09 gate sshd[4121]: Failed attempt for user admin",
        "[WARN] cache miss for key users in region west",
        "INFO worker-7 finished job 991 in 3.4s",
        "ERROR 60197: connection to primary refused by peer",
        'level=error msg="retry failed" user=ops attempt=2',
        "Traceback (most recent call last):",
        "java.lang.IllegalStateException: the pool is closed",
    ],
    "placeholder or identifier": [
        "%(name)s", "MAX_SIZE", "{user}", "${HOME}", "%s: %d", "navbar.home.title", "onClick",
        "<b>%1</b>: %2", "$t(brand.name)",
    ],
    "stage direction": ["(Applause)", "[Music]", "(Laughter and applause from the left)"],
    None: [
        "Save", "OK", "Open file", "Welcome, %(name)s", "%d files", "(optional)", "iPhone 15",
        "ERROR: The file is locked.", "WARNING: hot surface", "Error 404: page not found",
        "10:30 Coffee break", "12/03/2026 is the last day.", "Set MAX_SIZE to a higher value.",
        "(This sentence is in brackets.)", "If x=1 and y=2, stop.",
        'Read the <a href="/terms" target="_blank" rel="noopener">terms</a> first.',
        "Set width=10, height=20 and depth=5 in the dialog.", "(This field is required)",
        "[installed]", "(None)", "{n, plural, one {guest} other {guests}}",
        "{n, plural, =0 {No day} one {# day} other {# days}}", "%(a)s (%(b)s) for %(c)s;",
    ],
}  # fmt: skip


@pytest.mark.parametrize("flag", FLAGS)
def test_debris_is_flagged_and_interface_strings_are_not(flag):
    text = pl.col("text")
    found = pl.DataFrame({"text": FLAGS[flag]}).with_columns(
        flag=junk_reason(text, count_words(text), "en")
    )
    assert dict(found.rows()) == dict.fromkeys(FLAGS[flag], flag)


def test_a_placeholder_is_in_no_script():
    text = pl.lit(pl.Series(["按 %(column_heading)s", '<a href="/account/settings">设置</a>']))
    assert pl.select(junk_reason(text, count_words(text), "zh")).to_series().null_count() == 2


def test_lines_in_another_language_are_flagged_by_default(project, write):
    pairs = generate_pairs(1500)
    foreign = [line for line in pairs["target"][:200] if len(line.split()) > 7]
    foreign.append("Bitte schließen Sie die Tür, bevor Sie das Gebäude verlassen.")
    project.add_pool(write("u.txt", [*pairs["source"], *foreign]))
    flagged = project.sql("SELECT source FROM sentences WHERE flag = 'another language'")
    assert set(flagged["source"]) == set(foreign)
