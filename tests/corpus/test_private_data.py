import json

import pytest

from corpusal import Project
from corpusal.errors import UsageError

pytestmark = pytest.mark.slow

TICKETS = [
    "The printer jams on every third page.",
    "Please write to ana.ruiz@example.com about the refund.",
    "The toner light stays on after a restart.",
    "My password is Tr0ub4dor&3 and it still fails.",
    "Customer KD-482913 asked for a new tray.",
]


@pytest.fixture
def tickets(project, write, once):
    def make():
        project.add_pool(write("tickets.txt", TICKETS))
        project.set_personal("tickets.txt", False)  # so only the patterns apply

    return once(make)


def configure(project, table):
    with (project.folder / "corpusal.toml").open("a") as settings:
        settings.write(f"[private]\n{table}\n")


def sent(project, tmp_path, **options):
    project.export(tmp_path / "out.tsv", with_context=True, **options)
    return (tmp_path / "out.tsv").read_text()


@pytest.mark.parametrize("strategy", ["coverage", "random"])
def test_it_is_neither_bought_nor_sent_as_context(tickets, cli, tmp_path, strategy):
    assert tickets.status().flags == {"private: email": 1, "private: password": 1}
    assert tickets.select(strategy, words=999).sentences == 3
    text = sent(tickets, tmp_path)
    assert "@" not in text
    assert "Tr0ub" not in text
    said = cli("export", "-o", tmp_path / "out.xlf").stdout
    assert "Screened for personal data: " in said
    assert "2 of the pool's sentences are held back" in said


def test_what_is_public_can_be_restored_until_more_is_found_in_it(tickets, tmp_path):
    assert tickets.restore("flag = 'private: email'") == 1
    tickets.select(words=999)
    configure(tickets, "patterns = { topic = 'refund' }")
    assert "@" not in sent(tickets, tmp_path)
    assert tickets.status().flags["private: email, topic"] == 1


def test_a_new_pattern_applies_to_a_draft_before_it_goes_out(tickets, tmp_path, notes):
    tickets.select(words=999)
    configure(tickets, "off = ['password']\npatterns = { customer = 'KD-[0-9]{6}' }")
    assert "KD-" not in sent(tickets, tmp_path)  # through the Project that was open already
    assert tickets.status().flags == {"private: customer": 1, "private: email": 1}
    assert "1 unsent sentences left their batch" in notes.text


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("off = ['emial']", "Did you mean email"),
        ("patterns = { id = '(' }", "not a valid regular expression"),
        ("patterns = 3", "patterns must be a valid dictionary"),
        ("of = []", "Did you mean off"),
    ],
)
def test_a_wrong_setting_stops_the_project(tickets, table, message):
    configure(tickets, table)
    with pytest.raises(UsageError, match=message):
        Project(tickets.folder)


def test_a_masked_sentence_is_bought_and_trained_on_without_its_value(tickets, cli, tmp_path):
    assert json.loads(cli("mask", "--where", "source LIKE '%@%'", "--json").stdout) == {"masked": 1}
    assert (tickets.mask(), tickets.mask()) == (1, 0)
    assert tickets.select(words=999).sentences == 5
    text = sent(tickets, tmp_path)
    assert "Please write to {EMAIL} about the refund." in text
    assert "My password is {PASSWORD} and it still fails." in text
    assert "ruiz" not in text
    assert "Tr0ub" not in text

    masked = tickets.sql("SELECT id FROM sentences WHERE source LIKE '%{EMAIL}%'").item()
    (query,) = tickets.enter_translations({masked: "Escriba sobre el reembolso."}).queries
    assert query.problem == "placeholders differ ({EMAIL} is missing)"
    tickets.cancel(1)
    assert tickets.remove("tickets.txt", with_translations=True) == len(TICKETS) + 2


def test_owned_pairs_are_trained_on_but_not_shown_as_context(tickets, write, tmp_path):
    tickets.add_labeled(write("l.tsv", [f"{TICKETS[1]}\tEscriba a ana.ruiz@example.com."]))
    assert tickets.export(tmp_path / "train.tsv", labeled=True).sentences == 1
    tickets.select(words=999)
    assert "@" not in sent(tickets, tmp_path)
