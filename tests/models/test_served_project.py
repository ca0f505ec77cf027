"""A project whose engine is a server: what is sent, and what never is."""

import shutil

import pytest

from corpusal import Project
from corpusal.errors import UntrustedError, UsageError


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


def test_private_text_is_never_sent(served, mock_server, write, notes):
    memory = {
        "Write to ana@example.org about the gizmo.": "Escriba sobre el chisme.",
        "Ask about the gizmo today.": "Pregunte a bob@example.org por el chisme.",
        "Customer CU-123456 broke the gizmo.": "El cliente rompió el chisme.",
        "The gizmo is a secret of ours.": "El chisme es un secreto nuestro.",
        "Oil the gizmo weekly.": "Engrase el chisme cada semana.",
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
    assert "Engrase el chisme" in mock_server.heard
    assert "gizmo = chisme" in mock_server.heard
    for secret in ("@", "CU-", "secret", "former client", "HALCÓN"):
        assert secret not in mock_server.heard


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
