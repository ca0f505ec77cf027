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
        {"content": "Well, the", "answer": {"usage": {"completion_tokens": 16 + len("the cat")}}},
        {"content": "THE", "finish_reason": "error"},
        {"content": "THE", "finish_reason": "abort"},
        {"body": '{"error": {"code": 502, "message": "Provider returned error"}}'},
        {"body": '{"choices": [{"index": 0, "finish_reason": "stop"}]}'},
        {"body": '{"choices": []}'},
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
        ({"status": 402, "body": '"no credit"'}, 'error 402: "no credit"'),
        ({"status": 404, "body": '"no model, sesame"'}, 'error 404: "no model, …"'),
        ({"delay": 1}, "did not answer within 0.3 s"),
        (
            {"body": "<html>", "headers": {"content-type": "text/html"}},
            "not with a chat completion",
        ),
        ({"body": "{"}, "not with a chat completion"),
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


@pytest.mark.parametrize(
    "fault",
    [
        {"status": 400, "body": '"Your credit balance is too low"'},
        {"status": 403, "body": '"Your credit balance is too low"'},
        {"body": '{"error": "Your credit balance is too low"}'},
    ],
    ids=["400", "403", "200"],
)
def test_a_spent_credit_stops_the_run(fault, served, mock_server, executor):
    model = served(concurrency=1, retries=0)
    mock_server.script = lambda _: fault if len(mock_server.requests) > 5 else None
    with pytest.raises(EngineError, match="credit balance is too low"):
        translate(model, SENTENCES, executor)
    assert SENTENCES[6] not in mock_server.heard

    mock_server.script, mock_server.requests = lambda _: None, []
    assert translate(model, SENTENCES, executor) == [each.upper() for each in SENTENCES]
    assert [request["sentence"] for request in mock_server.requests] == SENTENCES[5:]


@pytest.mark.parametrize("status", [400, 403])
def test_a_refused_sentence_does_not_hold_up_the_rest(
    status, served, mock_server, executor, reports
):
    def refuse(request):
        is_long = request["sentence"] == SENTENCES[1] and len(request["messages"]) > 1
        return {"status": status, "body": "no"} if is_long or "cat" in request["sentence"] else None

    mock_server.script = refuse
    model = served(TrainingData(pairs(("the fish runs", "x"))))
    assert translate(model, SENTENCES[:3], executor) == ["", "THE DOG RUNS", "THE HORSE RUNS"]
    assert translate(model, SENTENCES[:1], executor) == [""]
    assert set(reports.notes) == {
        f"Left blank: 1 sentence. The request for 'the cat runs' was refused: error {status}: no"
    }

    mock_server.script, mock_server.requests = lambda _: {"status": 400}, []
    with pytest.raises(EngineError, match="error 400"):
        translate(model, [f"word{n}" for n in range(50)], executor)
    assert len(mock_server.requests) < 15


def test_a_ban_on_log_probabilities_is_not_blamed_on_the_key(served, mock_server, executor):
    ban = {"status": 403, "body": '"You are not allowed to request logprobs from this model"'}
    mock_server.script = lambda request: ban if request.get("logprobs") else None
    with pytest.raises(EngineError, match="not allowed to request logprobs"):
        list(score_uncertainty(served(), SENTENCES, executor))


@pytest.mark.parametrize("start", ["<think> ", ""])
def test_thoughts_are_neither_kept_nor_scored(start, served, mock_server, executor):
    mock_server.script = lambda _: {"content": f"{start}The user wants French. </think> le chat"}
    [table] = score_uncertainty(served(), ["the cat"], executor)
    assert table.select("hypothesis", "lc").row(0) == ("le chat", pytest.approx(0.3))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (["<think>", "le", " chat", "?"], []),  # Ollama drops the closing token
        (["<|channel|>", "analysis", "<|message|>", "Hm", "<|channel|>", "final"], ["<|return|>"]),
    ],
)
def test_thoughts_in_a_field_of_their_own_are_not_scored(
    before, after, served, mock_server, executor
):
    tokens = [*((t, -5) for t in before), ("le", -0.2), (" chat", -0.4), *((t, -5) for t in after)]
    reply = {"content": "le chat", "message": {"reasoning": "Hm"}, "tokens": tokens}
    mock_server.script = lambda _: reply
    [table] = score_uncertainty(served(), ["the cat"], executor)
    assert table.select("hypothesis", "lc").row(0) == ("le chat", pytest.approx(0.3))


@pytest.mark.parametrize("end", ["</think>", "<|channel|>final<|message|>", "assistantfinal"])
def test_thoughts_that_are_cut_off_are_no_translation(end, served, mock_server, executor):
    def think(request):  # the template opened the thought, so the reply has no tag
        if request["max_tokens"] < 300:
            return {"content": "Okay, the user wants " * 20, "finish_reason": "length"}
        return {"content": f"Okay. {end}{request['sentence'].upper()}"}

    mock_server.script = think
    assert translate(served(concurrency=1), SENTENCES, executor) == [s.upper() for s in SENTENCES]
    assert len(mock_server.requests) == len(SENTENCES) + 3  # the first try, and two of the probe
    assert mock_server.requests[-1]["max_tokens"] > 2000
    with pytest.raises(EngineError, match=r"cut off.*raise max_tokens"):
        translate(served(request={"max_tokens": 256}), SENTENCES, executor)


def test_a_loop_gets_no_room_to_go_on(served, mock_server, executor):
    loop = {"content": "le chat " * 12, "finish_reason": "length"}
    mock_server.script = lambda request: loop if request["sentence"] == "the cat" else None
    assert translate(served(), ["the cat", "a dog"], executor) == ["", "A DOG"]
    assert max(request["max_tokens"] for request in mock_server.requests) < 100


def test_a_sentence_about_the_marks_of_thought_keeps_them(served, mock_server, executor):
    mock_server.script = lambda request: {"content": request["sentence"]}
    assert translate(served(), ["End with </think> now"], executor) == ["End with </think> now"]


@pytest.mark.parametrize(
    "tokens",
    [
        [("le", 0.0), (" chat", 0.0)],
        [("le", -0.3), (" chat", 0.0)],
        [("le", 0.0, []), (" chat", -0.3, [{"token": " chat", "logprob": -0.3}])],
    ],
    ids=["all", "all but the first", "the drafted"],
)
def test_log_probabilities_of_zero_are_refused(tokens, served, mock_server, executor):
    mock_server.script = lambda _: {"content": "le chat", "tokens": tokens}
    with pytest.raises(EngineError, match="speculative decoding"):
        list(score_uncertainty(served(), SENTENCES, executor))


def test_a_model_may_be_certain_of_one_sentence(served, mock_server, executor):
    certain = {"content": "Oui", "tokens": [("Oui", 0.0)]}
    mock_server.script = lambda request: certain if request["sentence"] == "Yes" else None
    [table] = score_uncertainty(served(), ["Yes", "No"], executor)
    assert table["lc"].to_list() == pytest.approx([0, 0.2])


def test_each_server_gets_the_limit_that_it_knows(served, mock_server, executor, reports):
    translate(served(), ["a"], executor)
    assert "max_tokens" in mock_server.requests[0]  # Ollama knows no other

    def as_openai(request):
        if "max_tokens" in request:
            return {"status": 400, "body": "Unsupported: 'max_tokens'. Use 'max_completion_tokens'"}
        if "temperature" in request:
            return {"status": 400, "body": "'temperature' does not support 0 with this model"}
        return {"content": "", "finish_reason": "length"} if request[limit] < 900 else None

    mock_server.script, limit = as_openai, "max_completion_tokens"
    assert translate(served(model="o"), SENTENCES, executor) == [s.upper() for s in SENTENCES]
    assert reports.notes == ["The model takes no temperature, so its translations are sampled."]


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ({"content": ""}, "answered with no text"),
        ({"content": "B B B B", "finish_reason": "length"}, "cut off"),
        ({"content": "B", "finish_reason": "error"}, "not completed"),
        ({"content": "B", "finish_reason": "content_filter"}, "refused"),
    ],
)
def test_a_reply_that_stays_faulty_is_named_and_not_kept(
    fault, words, served, mock_server, executor, reports
):
    model = served(retries=0)
    mock_server.script = lambda request: fault if request["sentence"] == "b" else None
    assert translate(model, ["a", "b"], executor) == ["A", ""]
    [note] = reports.notes
    assert note.startswith(f"Left blank: 1 sentence. The request for 'b' was {words}")
    mock_server.script = lambda _: fault
    with pytest.raises(EngineError, match=f"gives no translations.*{words}"):
        translate(model, list("klmnopqrst"), executor)
    mock_server.script = lambda _: {"content": "bé"}
    assert translate(model, ["a", "b"], executor) == ["A", "bé"]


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


def test_a_key_among_the_fields_of_a_request_is_not_stored(served, tmp_path):
    with pytest.raises(UsageError, match="would be stored"):
        served(request={"extra_headers": {"x-api-key": "sesame"}})
    assert not any(b"sesame" in f.read_bytes() for f in tmp_path.rglob("*") if f.is_file())
    served(request={"max_tokens": 9, "eos_token": "."})


def test_it_needs_no_torch():
    code = "import sys, corpusal.engines.server.translator; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
