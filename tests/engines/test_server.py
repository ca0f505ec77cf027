import random
import subprocess
import sys
from math import log, sqrt

import polars as pl
import pytest

from corpusal.engines import (
    Training,
    TrainingData,
    make_engine,
    score_uncertainty,
    train,
    translate,
)
from corpusal.engines.models import unload_models
from corpusal.engines.server.retrieval import Retriever
from corpusal.errors import EngineError, UsageError

SENTENCES = [f"the {word} runs" for word in ["cat", "dog", "horse", "bird", "man", "fox", "boy"]]


@pytest.fixture
def served(mock_server, toy, executor, tmp_path):
    def served(data=None, **options):
        table = {"name": "server", "url": mock_server.url, "model": "m", "retries": 2} | options
        data = data or TrainingData(toy.pairs(0))
        return train([Training(make_engine(table, "en", "fr"), data, tmp_path / "m")], executor)[0]

    return served


def pairs(*rows):
    return pl.DataFrame(rows, ["source", "target"], orient="row")


@pytest.mark.slow
def test_a_real_server_translates_as_the_model_does_here(
    transformers_server, smollm, served, toy, executor, tmp_path
):
    sources = ["Hello.", "The cat is black."]
    engine = make_engine({"name": "huggingface", "model": str(smollm)}, "en", "fr")
    [local] = train([Training(engine, TrainingData(toy.pairs(0)), tmp_path / "local")], executor)
    model = served(url=transformers_server, model=str(smollm), concurrency=1)
    assert translate(model, sources, executor) == translate(local, sources, executor)
    with pytest.raises(EngineError, match="returns no log-probabilities"):
        list(score_uncertainty(model, sources[:1], executor))


def test_the_prompt_has_the_nearest_pairs_and_the_terms(served, mock_server, executor):
    memory = pairs(("Shut the valve.", "A"), ("Open the red valve.", "B"), ("Birds sing.", "C"))
    glossary = pairs(("valve", "vanne"), ("pump", "pompe"))
    model = served(TrainingData(memory, glossary=glossary), system="Be formal.")
    assert translate(model, ["Paint the red valve."], executor) == ["PAINT THE RED VALVE."]
    ask = "Translate this text from English to French. Reply with the translation alone.\n\n"
    [request] = mock_server.requests
    assert [tuple(message.values()) for message in request["messages"]] == [
        ("system", "Be formal."),
        ("user", f"{ask}Shut the valve."),
        ("assistant", "A"),
        ("user", f"{ask}Open the red valve."),
        ("assistant", "B"),
        ("user", f"Use these terms: valve = vanne\n\n{ask}Paint the red valve."),
    ]
    assert (request["temperature"], request["model"], "logprobs" in request) == (0, "m", False)


def test_the_nearest_are_those_of_the_highest_cosine():
    chance = random.Random(1)
    words = [f"w{n}" for n in range(40)]
    bags = [
        set(chance.choices(words, range(40, 0, -1), k=chance.randint(1, 8))) for _ in range(220)
    ]
    memory, queries = bags[:200], bags[200:]
    weight = {w: log(1 + 200 / (sum(w in bag for bag in memory) or 1)) ** 2 for w in words}

    def cosine(query, row):
        return sum(weight[w] for w in query & memory[row]) / sqrt(sum(map(weight.get, memory[row])))

    retriever = Retriever(pl.Series([" ".join(bag) for bag in memory]))
    found = retriever.nearest(pl.Series([" ".join(bag).upper() for bag in queries]), 3)
    for query, rows in zip(queries, found, strict=True):
        best = sorted((cosine(query, row) for row in range(200)), reverse=True)[:3]
        assert [cosine(query, row) for row in rows] == pytest.approx([c for c in best if c])
    assert Retriever(pl.Series(["打开阀门", "鸟在唱歌", "…"])).nearest(
        pl.Series(["阀门坏了", ""]), 2
    ) == [[0], []]


def test_lc_is_the_mean_of_the_servers_log_probabilities(served, executor):
    [table] = score_uncertainty(served(), ["ab cdef", "a"], executor)
    assert table["lc"].to_list() == pytest.approx([(0.2 + 0.4) / 2, 0.1])


def test_no_more_requests_run_at_once_than_is_set(served, mock_server, executor):
    mock_server.script = lambda _: {"delay": 0.05}
    assert translate(served(concurrency=3), SENTENCES, executor) == [s.upper() for s in SENTENCES]
    assert 1 < mock_server.most_busy <= 3


@pytest.mark.parametrize(
    "fault",
    [
        {"status": 429},
        {"status": 503},
        {"content": ""},
        {"content": None},
        {"content": "THE", "finish_reason": "length"},
        {"content": "<think>Well, the", "finish_reason": "length"},
    ],
    ids=str,
)
def test_a_passing_fault_is_retried(fault, served, mock_server, executor, reports):
    mock_server.script = lambda _: fault if len(mock_server.requests) == 1 else None
    assert translate(served(), ["the cat"], executor) == ["THE CAT"]
    assert len(mock_server.requests) == 2
    assert not reports.notes


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"status": 429}, "rate limit or quota, in 3 tries"),
        ({"status": 401, "body": '"sesame is wrong"'}, "refused the key in .* CORPUSAL_API_KEY"),
        ({"status": 404, "body": '"no model, sesame"'}, 'error 404: "no model, …"'),
        ({"delay": 1}, "did not answer within 0.3 s"),
        (
            {"body": "<html>", "headers": {"content-type": "text/html"}},
            "not with a chat completion",
        ),
        ({"body": "{"}, "not with a chat completion"),
        ({"body": '{"choices": []}'}, "not with a chat completion"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_lasting_fault_is_named_and_finished_work_is_kept(
    fault, message, served, mock_server, executor, monkeypatch
):
    monkeypatch.setenv("CORPUSAL_API_KEY", "sesame")
    model = served(concurrency=1, **({"timeout": 0.3, "retries": 0} if "delay" in fault else {}))
    mock_server.script = lambda request: fault if request["sentence"] == SENTENCES[3] else None
    with pytest.raises(EngineError, match=message) as caught:
        translate(model, SENTENCES, executor)
    assert "sesame" not in str(caught.value)
    assert SENTENCES[4] not in mock_server.heard

    unload_models()
    mock_server.script, mock_server.requests = lambda _: None, []
    assert translate(model, SENTENCES, executor) == [each.upper() for each in SENTENCES]
    assert [request["sentence"] for request in mock_server.requests] == SENTENCES[3:]


def test_a_refused_sentence_does_not_hold_up_the_rest(served, mock_server, executor, reports):
    def refuse(request):
        is_long = request["sentence"] == SENTENCES[1] and len(request["messages"]) > 1
        return {"status": 400, "body": '"no"'} if is_long or "cat" in request["sentence"] else None

    mock_server.script = refuse
    model = served(TrainingData(pairs(("the fish runs", "x"))))
    assert translate(model, SENTENCES[:3], executor) == ["", "THE DOG RUNS", "THE HORSE RUNS"]
    assert (
        "1 sentence, now left blank. To 'the cat runs' it answered with error 400"
        in reports.notes[0]
    )

    mock_server.script, mock_server.requests = lambda _: {"status": 400}, []
    with pytest.raises(EngineError, match="error 400"):
        translate(model, [f"word{n}" for n in range(50)], executor)
    assert len(mock_server.requests) < 15


@pytest.mark.parametrize("start", ["<think> ", ""])
def test_thoughts_are_neither_kept_nor_scored(start, served, mock_server, executor):
    mock_server.script = lambda _: {"content": f"{start}The user wants French. </think> le chat"}
    [table] = score_uncertainty(served(), ["the cat"], executor)
    assert table.select("hypothesis", "lc").row(0) == ("le chat", pytest.approx(0.3))


def test_replies_that_stay_faulty_are_named(served, mock_server, executor, reports):
    faults = {"a": {"content": ""}, "b": {"content": "B B B B", "finish_reason": "length"}}
    mock_server.script = lambda request: faults.get(request["sentence"])
    assert translate(served(), ["a", "b", "c"], executor) == ["", "B B B B", "C"]
    assert reports.notes == [
        "The server left 1 reply empty, the first to 'a'.",
        "The server left 1 reply cut off, the first to 'b'.",
    ]
    assert mock_server.heard.count("\n\nb") == 1  # one that rambles is not paid for again
    mock_server.script = lambda _: {"content": ""}
    with pytest.raises(EngineError, match=r"Every reply .* was empty"):
        translate(served(), list("klmnopqrst"), executor)


def test_text_and_keys_go_nowhere_else(
    served, mock_server, start_mock_server, executor, monkeypatch
):
    other = start_mock_server()
    for name in ("OPENAI_BASE_URL", "HTTP_PROXY", "http_proxy", "ALL_PROXY"):
        monkeypatch.setenv(name, other.url)
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
    for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "OPENAI_ADMIN_KEY"):
        monkeypatch.setenv(name, "for-another-server")
    translate(served(), ["a"], executor)
    assert "for-another-server" not in str(mock_server.requests)
    assert "authorization" not in mock_server.requests[0]["headers"]

    monkeypatch.setenv("MY_KEY", "sesame\n")
    model = served(key_variable="MY_KEY", model="another")
    translate(model, ["b"], executor)
    assert mock_server.requests[1]["headers"]["authorization"] == "Bearer sesame"
    assert not any(b"sesame" in f.read_bytes() for f in model.folder.rglob("*") if f.is_file())

    moved = {"status": 307, "headers": {"location": f"{other.url}/chat/completions"}}
    mock_server.script = lambda _: moved
    with pytest.raises(EngineError, match="redirects"):
        translate(model, ["c"], executor)
    assert other.requests == []


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"url": ""}, "needs a line such as url"),
        ({"url": "localhost:8000"}, "needs a line such as url"),
        ({"url": "http://me:sesame@localhost/v1"}, "may hold no password"),
        ({"url": "http://localhost/v1?key=sesame"}, "may hold no password"),
        ({"api_key": "sesame"}, "would be stored"),
        ({"key_variable": "sk-sesame"}, "not the key itself"),
        ({"model": ""}, "needs a line model"),
        ({"request": {"stream": True}}, "cannot set stream"),
        ({"concurrency": 0}, "concurrency must be"),
    ],
)
def test_wrong_settings_are_named_without_their_secrets(options, message):
    table = {"name": "server", "url": "http://localhost/v1", "model": "m"} | options
    with pytest.raises(UsageError, match=message) as caught:
        make_engine(table, "en", "fr")
    assert "sesame" not in str(caught.value)


def test_it_needs_no_torch():
    code = "import sys, corpusal.engines.server.translator; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
