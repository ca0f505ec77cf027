"""A project whose engine is a server: what is sent, and what never is."""

import shutil

import polars as pl
import pytest
import sacrebleu

from corpusal import Project
from corpusal.errors import EngineError, UntrustedError, UsageError


@pytest.fixture
def served(project, configure, mock_server):
    return configure({"name": "server", "url": mock_server.url, "model": "m"})


@pytest.mark.slow
def test_each_purchase_reaches_the_prompts(served, mock_server, tmp_path):
    def copy_the_nearest(request):
        return {"content": request["messages"][-2]["content"]} if request["messages"][1:] else None

    mock_server.script = copy_the_nearest
    first = served.iterate(words=500)
    served.fill(tmp_path / "back.tsv")
    served.import_translations(tmp_path / "back.tsv", accept_doubtful=True)
    bought = served.selections()["target"]
    assert not any(target in mock_server.heard for target in bought)
    second = served.iterate("lc", sentences=3)
    assert any(target in mock_server.heard for target in bought)
    before, after = (each.evaluations[0].scores["chrf"].value for each in (first, second))
    assert after > before
    assert second.batch.sentences == 3
    hidden = served.sql("SELECT target FROM test_sets WHERE kind = 'test'")["target"]
    assert not any(target in mock_server.heard for target in hidden)


def stored_chrf(project):
    return project.sql("SELECT value FROM metrics WHERE metric = 'chrf'")["value"].to_list()


def lines_of_test(project):
    return project.sql("SELECT source, target FROM test_sets WHERE name = 'test' ORDER BY position")


def add_valves(project, write, last):
    """Adds the set `valves`, of 99 lines and `last`."""
    sources = [*(f"Open valve {n} now." for n in range(99)), last]
    targets = [f"Abra la VALVULA {n}." for n in range(100)]
    project.add_test(write("valves.en", sources), write("valves.es", targets), name="valves")
    return pl.DataFrame({"source": sources, "target": targets})


def chrf_of_capitals(lines):
    """sacreBLEU's score for what the mock answers."""
    capitals = [source.upper() for source in lines["source"]]
    return pytest.approx(sacrebleu.corpus_chrf(capitals, [lines["target"].to_list()]).score)


def refusing(*sentences):
    return lambda request: {"status": 403} if request["sentence"] in sentences else None


def test_no_score_is_stored_over_lines_that_a_server_left_blank(served, mock_server, notes):
    served.train()
    lines, spent = lines_of_test(served), {"status": 400, "body": "Credit balance too low"}
    mock_server.script = lambda _: spent if len(mock_server.requests) > 5 else None
    with pytest.raises(EngineError, match="Credit balance too low"):
        served.evaluate()
    assert stored_chrf(served) == []

    mock_server.script = refusing(lines["source"][-1])
    score = served.evaluate()[0].scores["chrf"]
    assert score.value == chrf_of_capitals(lines[:-1])
    assert score.signature.endswith("|lines:29/30")
    assert "are not stored" in notes.text
    assert stored_chrf(served) == []

    mock_server.script, mock_server.requests = refusing(), []
    served.evaluate()
    assert (stored_chrf(served), len(mock_server.requests)) == ([chrf_of_capitals(lines)], 1)


def test_one_refused_line_in_a_hundred_does_not_cost_the_curve(served, mock_server, write):
    lines = add_valves(served, write, "Kill the process.")
    served.train()
    mock_server.script = refusing("Kill the process.")
    served.evaluate_scores(write("scores.txt", [1] * 99 + [-99]), metric="mine", test_set="valves")
    assert served.evaluate(test_sets=["valves"])[0].scores["mine"].value == 1
    assert stored_chrf(served) == [chrf_of_capitals(lines[:-1])]
    mock_server.script = refusing()
    served.evaluate(test_sets=["valves"])
    assert stored_chrf(served) == [chrf_of_capitals(lines)]


def test_a_score_that_was_stored_over_blanks_is_dropped(served, mock_server, monkeypatch):
    served.train()
    lines = lines_of_test(served)
    mock_server.script = refusing(*lines["source"][-3:])
    with monkeypatch.context() as earlier:  # as earlier releases stored them
        earlier.setattr("corpusal.models.evaluation._translated", lambda *whole: whole)
        served.evaluate()
    assert len(stored_chrf(served)) == 1
    served.evaluate()
    assert stored_chrf(served) == []


def test_a_test_line_with_personal_data_is_not_scored_as_blank(served, mock_server, write):
    lines = add_valves(served, write, "Write to ana@example.org.")
    served.train()
    served.evaluate(test_sets=["valves"])
    assert stored_chrf(served) == [chrf_of_capitals(lines[:-1])]
    assert "@" not in mock_server.heard


def test_lc_asks_again_for_what_was_left_blank(served, mock_server):
    served.train()
    first = served.sql("SELECT min(source) FROM sentences WHERE state = 'pool'").item()
    mock_server.script = refusing(first)
    served.select("lc", sentences=1)
    assert first not in served.sql("SELECT source FROM hypotheses")["source"]
    mock_server.script, mock_server.requests = refusing(), []
    served.select("lc", sentences=1)
    assert [request["sentence"] for request in mock_server.requests] == [first]


def test_private_text_is_never_sent(served, mock_server, write, notes):
    memory = {
        "Write to ana@example.org about the gizmo.": "Escriba sobre el chisme.",
        "Ask about the gizmo today.": "Pregunte a bob@example.org por el chisme.",
        "Customer CU-123456 broke the gizmo.": "El cliente rompió el chisme.",
        "The gizmo is a secret of ours.": "El chisme es un secreto nuestro.",
        "Wash the gizmo weekly.": "Hay que lavar el chisme cada semana.",
    }
    served.add_labeled(write("m.en", memory), write("m.es", memory.values()))
    served.add_labeled(write("old.en", ["A former client's gizmo."]), write("old.es", ["Suyo."]))
    served.add_pool(write("pool.en", ["Wash the gizmo."]))
    served.add_labeled(write("nda.tsv", ["en\tes", "Wash the gizmo.\tLave el HALCÓN."]))
    served.add_glossary(write("nda.csv", ["en,es", "clean,HALCÓN"]))
    served.add_glossary(write("terms.csv", ["en,es", "gizmo,chisme", "today,eve@example.org"]))
    served.train()
    # All of this comes after the model was made.
    served.exclude(where="source LIKE '%secret of ours%'")
    served.translate(["The falcon flies."])
    mock_server.requests.clear()
    for origin in ("old.en", "nda.tsv", "nda.csv"):
        served.remove(origin)
    assert not [f for f in served.folder.rglob("*.jsonl") if b"FALCON" in f.read_bytes()]
    with (served.folder / "corpusal.toml").open("a") as settings:
        settings.write("\n[private]\npatterns = { customer = 'CU-\\d{6}' }\n")

    lines = ["Clean the gizmo today.", "Mail the gizmo to joe@example.org.", "Call CU-654321."]
    assert served.translate(lines) == ["CLEAN THE GIZMO TODAY.", "", ""]
    assert "Not sent, and left blank: 2 sentences with personal data." in notes.text
    assert "Hay que lavar el chisme" in mock_server.heard
    assert "gizmo = chisme" in mock_server.heard
    for secret in ("@", "CU-", "secret", "former client", "HALCÓN"):
        assert secret not in mock_server.heard


def test_text_about_people_is_sent_only_where_nothing_is_in_doubt(served, mock_server, write):
    memory = [
        "customer,en,es",
        "A. Voss,Give the gizmo to Priya.,Dele el chisme a ella.",
        "A. Voss,She has the gizmo now.,Ottoline tiene ahora el chisme.",
        "A. Voss,Wash the gizmo weekly.,Hay que lavar el chisme cada semana.",
    ]
    served.add_labeled(write("tickets.csv", memory))
    served.add_pool(write("new.csv", ["customer,text", "B. Roy,Tell Thaddeus about the gizmo."]))
    served.train()
    lines = ["Clean the gizmo.", "Tell Thaddeus about the gizmo."]
    assert served.translate(lines) == ["CLEAN THE GIZMO.", ""]
    assert "Hay que lavar el chisme" in mock_server.heard
    assert not [name for name in ("Priya", "Ottoline", "Thaddeus") if name in mock_server.heard]


def test_text_that_was_restored_as_public_is_sent(served, write):
    served.add_pool(write("public.en", [line := "Write to info@example.org for help."]))
    served.restore(where="source LIKE '%info@%'")
    served.train()
    assert served.translate([line]) == [line.upper()]


def test_a_new_glossary_makes_a_new_model(served, write):
    first = served.train()
    assert served.train().model == first.model
    served.add_glossary(write("terms.csv", ["en,es", "gizmo,chisme"]))
    assert served.train().figures["terms"] == 1


def test_a_received_project_sends_nothing_until_it_is_trusted(served, mock_server, tmp_path):
    served.train()
    received = Project(shutil.copytree(served.folder, tmp_path / "received"))
    for action in (received.evaluate, received.train, lambda: received.translate(["A door."])):
        with pytest.raises(UntrustedError, match=f"CORPUSAL_API_KEY, to {mock_server.url}"):
            action()
    assert mock_server.requests == []
    assert len(received.blocked_commands()) == 1


def test_a_model_sends_only_to_the_address_that_is_set_now(
    served, configure, mock_server, start_mock_server
):
    served.train()
    new = start_mock_server()
    configure({"name": "server", "url": new.url, "model": "m"})
    assert served.translate(["a"]) == ["A"]  # though it was opened before the change
    with pytest.raises(UsageError, match="no longer names"):
        configure().translate(["b"])
    assert configure().iterate(sentences=1).model.engine == "command"
    assert (len(mock_server.requests), len(new.requests)) == (0, 1)


def test_a_new_model_takes_no_reply_from_the_weights_that_were_served_before(
    served, mock_server, write
):
    served.train()
    assert served.translate(["A door."]) == ["A DOOR."]
    mock_server.script = lambda _: {"content": "Una puerta."}
    assert served.translate(["A door."]) == ["A DOOR."]  # and is not paid for twice
    served.add_labeled(write("more.tsv", ["en\tes", "Zebras yawn\tLas cebras bostezan"]))
    served.train()
    assert served.translate(["A door."]) == ["Una puerta."]
    mock_server.script = lambda _: {"content": "La puerta."}
    served.train(seed=2)
    assert served.translate(["A door."]) == ["La puerta."]
