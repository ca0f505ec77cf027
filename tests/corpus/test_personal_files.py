"""Text about people, from `add` to the vendor's file."""

import json

import pytest

from corpusal import Project
from corpusal.errors import EngineError

pytestmark = pytest.mark.slow

TICKETS = [
    "customer,text,comments",
    "Zorbo Quill,The printer jams on every third page.,Raised by Ottoline",
    "Zorbo Quill,Please tell zorbo that the tray is on its way.,",
    "Ana Ruiz,The toner light stays on after a restart.,Keep it short",
    "Ana Ruiz,Send the tray to Priya Nair at 14 Alder Close.,",
]
NEWS = [f"Mr Blair spoke in Berlin about {a} and {b}." for a in "abcdefghij" for b in "klmnopqrst"]


def sent(project, tmp_path):
    project.select("random", words=9999)
    project.export(tmp_path / "out.tsv", with_context=True)
    return (tmp_path / "out.tsv").read_text()


def test_nothing_in_doubt_leaves_by_any_column(project, cli, write, tmp_path):
    said = cli("add", "pool", write("Abernathy_HIV.csv", TICKETS)).output
    assert "Taken for text about people, as it has the column customer." in said
    assert "corpusal restore --not-personal Abernathy_HIV.csv" in said
    memory = [
        "patient,en,es",
        "x,The printer jams on every third page for Thaddeus.,La impresora se atasca.",
        "x,The toner light stays on after a reboot.,La luz de Wilhelmina sigue encendida.",
        "x,The printer jams on every second page.,La impresora falla cada dos páginas.",
    ]
    project.add_labeled(write("memory.csv", memory))
    assert project.mask() == 2
    text = sent(project, tmp_path)
    for secret in ("Abernathy", "zorbo", "Ottoline", "Priya", "Alder", "Thaddeus", "Wilhelmina"):
        assert secret not in text
    for harmless in ("Keep it short", "cada dos páginas", "Send the tray to {NAME} at {ADDRESS}."):
        assert harmless in text
    assert text.count("The toner light stays on after a restart.") == 1  # and not as context

    shown = json.loads(cli("batch", "show", "--outgoing", "--json").stdout)
    assert len(shown) == 4
    cells = {str(cell) for row in shown for cell in row.values() if cell is not None}
    assert "Keep it short" in cells
    assert cells <= {cell for line in text.splitlines() for cell in line.split("\t")}
    assert "note         Keep it short" in cli("batch", "show", "--outgoing").stdout


def test_a_context_is_under_the_rule_of_its_file(project, write, tmp_path):
    rows = ["customer,text,msgctxt", "Ana Ruiz,Open it.,for Ottoline", "Ana Ruiz,Open it.,a door"]
    project.add_pool(write("tickets.csv", rows))
    text = sent(project, tmp_path)
    assert ("a door" in text, "Ottoline" in text) == (True, False)


def test_one_command_changes_the_verdict_either_way(project, cli, write):
    lines = ["The door is stuck.", "Ask Priya Nair about it.", "Mail ana@example.org now."]
    path = write("notes.txt", [*lines, *NEWS[:9]])
    assert "Not taken for text about people" in cli("add", "pool", path).output
    project.select("random", sentences=11)
    assert "Excluded 10 sentences." in cli("exclude", "--personal", "notes.txt").stdout
    assert project.selections().filter(state="pending")["source"].to_list() == lines[:1]
    assert project.sql("FROM personal_files").rows() == [("notes.txt", True, "you said so", 12)]
    assert "Restored 10 sentences." in cli("restore", "--not-personal", path).stdout
    assert project.status().flags == {"private: email": 1}
    assert "No text came from" in cli("exclude", "--personal", "other.txt", code=1).output
    assert "either --where or --personal" in cli("exclude", code=1).output


def test_the_users_word_outlasts_a_new_screening(project, write):
    project.add_pool(write("tickets.csv", TICKETS))
    project.set_personal("tickets.csv", False)
    with (project.folder / "corpusal.toml").open("a") as settings:
        settings.write("[private]\nharmless = ['Zentrix']\n")
    assert Project(project.folder).status().flags == {}


def test_a_new_version_of_a_personal_file_is_personal(project, write):
    project.add_pool(write("notes.txt", ["The door is stuck.", "It is urgent."]))
    project.set_personal("notes.txt")
    path = write("notes.txt", ["The door is stuck.", "It is urgent.", "Ask Priya Nair."])
    assert project.add_pool(path).files[0].flags == {"private: name": 1}


def test_tickets_in_a_large_file_are_held_and_the_rest_is_not(project, write, tmp_path):
    pasted = ["Hello Priya,", "My order #48213 is late.", "Ring Thaddeus about it."]
    (added,) = project.add_pool(write("all.txt", [*NEWS[:50], *pasted, *NEWS[50:]])).files
    assert added.personal is None
    assert added.states["pool"] >= 85
    project.add_pool(write("Abernathy_Thomas_HIV.txt", ["The rash has faded."]))
    project.add_pool(write("User_Guide.txt", ["Open the lid."]))
    text = sent(project, tmp_path)
    assert not [word for word in ("Priya", "48213", "Thaddeus", "Abernathy") if word in text]
    assert "User_Guide.txt" in text


def test_short_files_are_judged_together(project, write):
    write("cases/1.txt", ["My order #48213 is late.", "I want a refund."])
    write("cases/2.txt", ["Invoice 7712004 is wrong.", "Please check my account."])
    folder = write("cases/3.txt", ["Ring Thaddeus about it.", "It is urgent."]).parent
    assert project.add_pool(folder).files[2].states == {"excluded": 1, "pool": 1}


def test_splitting_does_not_part_a_value_from_its_cue(project, write, tmp_path):
    lines = ["It is urgent. See my passport no. X1234567 for that.", "Good. Fine. All is well."]
    lines.append("My password is: Swordfish. Thanks a lot. Ring Thaddeus about it.")
    project.add_pool(write("mail.txt", [*lines, *NEWS]), split_sentences=True)
    text = sent(project, tmp_path)
    assert not [word for word in ("X1234567", "Swordfish", "Thaddeus") if word in text]
    assert "\tAll is well.\t" in text


def test_a_sentence_is_free_again_once_its_personal_file_has_gone(project, write):
    project.add_pool(write("news.txt", NEWS[:1]))
    project.add_pool(write("tickets.csv", [*TICKETS, f"Ana Ruiz,{NEWS[0]},"]))
    assert project.status().pool.sentences == 2
    project.remove("tickets.csv")
    assert project.status().pool.sentences == 1
    assert b"zorbo" not in (project.folder / "corpusal.duckdb").read_bytes()


def test_a_model_finds_names_that_the_rules_pass(project, write, tmp_path):
    torch = pytest.importorskip("torch")
    from transformers import BertConfig, BertForTokenClassification, BertTokenizer

    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "hope"]
    tokenizer = BertTokenizer(vocab={word: at for at, word in enumerate(words)})
    sizes = {"vocab_size": 6, "hidden_size": 2, "num_hidden_layers": 0, "num_attention_heads": 1}
    model = BertForTokenClassification(BertConfig(**sizes, id2label={0: "O", 1: "B-PER"}))
    with torch.no_grad():  # it takes "hope", and nothing else, for a person
        for table in ("position_embeddings", "token_type_embeddings"):
            getattr(model.bert.embeddings, table).weight.zero_()
        model.bert.embeddings.word_embeddings.weight.copy_(torch.eye(2)[[0, 0, 0, 0, 0, 1]])
        model.classifier.weight.copy_(torch.eye(2))
    for folder in ("tagger", "other"):
        tokenizer.save_pretrained(tmp_path / folder)
        model.save_pretrained(tmp_path / folder)
        model.config.id2label = {0: "sad", 1: "glad"}

    project.add_pool(write("mail.txt", ["Tell hope to mail ana@example.org."]))
    with pytest.raises(EngineError, match="finds no people or places: its labels are sad, glad"):
        project.mask(model=str(tmp_path / "other"))
    assert project.mask(model=str(tmp_path / "tagger")) == 1
    assert project.sentences(state="pool")["source"].item() == "Tell {NAME} to mail {EMAIL}."


def test_masked_copies_follow_their_originals_into_a_new_version(project, write):
    def for_sale():
        return sorted(project.sentences(state="pool")["source"])

    old = ["Visit Thaddeus.", "Ask Priya Nair.", "Tell Ottoline.", "Thank Wilhelmina."]
    project.add_pool(write("t.csv", ["customer,text", *(f"x,{line}" for line in old)]))
    project.mask()
    before = for_sale()
    # Half of the old lines stay, which is less than half if the copies are counted too.
    new = ["It is urgent.", "Tell {NAME}.", "Call Zorbo.", "Is it?", "It is.", *old[:2]]
    added = project.add_pool(write("t.csv", ["customer,text", *(f"x,{line}" for line in new)]))
    assert added.files[0].replaces == ("t.csv",)
    assert for_sale() == sorted({*new[:5], "Ask {NAME}.", "Visit {NAME}."} - {"Call Zorbo."})
    query = "SELECT line FROM pool_lines JOIN sentences ON id = sentence_id WHERE source LIKE ?"
    for start, lines in (("Ask", [8, 8]), ("Tell", [3])):
        assert project.sql(query.replace("?", f"'{start} %'"))["line"].to_list() == lines
    project.undo(added.action)
    assert for_sale() == before


def test_a_note_that_names_somebody_stays_behind_in_any_file(project, write, tmp_path):
    private = ["per Henrik Lindqvist", "Ask Dr. Quill first", "Hi Ottoline - too long"]
    harmless = ["Label of the Save Draft button", "Keep it under 120 characters"]
    rows = map(",".join, zip(NEWS[::11], [*private, *harmless], strict=False))
    project.add_pool(write("strings.csv", ["source,notes", *rows]))
    text = sent(project, tmp_path)
    assert [note for note in (*private, *harmless) if note in text] == harmless
