import sys
from math import log

import psutil
import pytest

from corpusal.engines import (
    Training,
    TrainingData,
    make_engine,
    score_uncertainty,
    train,
    translate,
)
from corpusal.errors import CancelledError, EngineError, UsageError
from corpusal.runtime.local import LocalExecutor

pytestmark = pytest.mark.slow


def python(code, *arguments):
    return [sys.executable, "-IS", "-c", f"import sys; {code}", *arguments]


ECHO = python("sys.stdout.buffer.write(sys.stdin.buffer.read())")


@pytest.fixture
def model_of(toy, executor, tmp_path):
    def model_of(**table):
        engine = make_engine(
            {"name": "command", "translate": ECHO} | table, "en", "fr", root=tmp_path
        )
        return train([Training(engine, TrainingData(toy.pairs(0)), tmp_path / "m")], executor)[0]

    return model_of


def test_scores_follow_the_programs_numbers(model_of, executor):
    model = model_of(
        translate=python(r"print('a b\na\na b\nb\nb')", "{source}", "{n_best}"),
        score=python(
            "table = {'a b': '-1 -2 -3', 'a': '-6.693147', 'b': '-3 -3.693147', 'x': '-4 0'};"
            "print(*(table[line.strip()] for line in open(sys.argv[1])), sep='\\n')",
            "{target}",
            "{source_language}",
        ),
    )
    [table] = score_uncertainty(model, ["x"], executor, reverse=model)
    assert table.row(0) == pytest.approx((0, "a b", False, 2, 1.5 * log(2), 2))


def test_text_never_meets_a_shell_and_lines_stay_aligned(model_of, executor, tmp_path):
    sources = ["$(touch ran); `touch ran`", "two\nlines", "{output} é"]
    found = translate(model_of(translate=[*ECHO, "; touch ran"]), sources, executor)
    assert found == [sources[0], "two lines", sources[2]]
    assert not (tmp_path / "ran").exists()


def test_without_training_another_program_is_another_model(model_of):
    assert model_of().key != model_of(translate=python("pass")).key


def test_output_as_windows_writes_it(model_of, executor):
    model = model_of(translate=python(r"sys.stdout.buffer.write(b'\xef\xbb\xbfun\r\n\r\ntrois')"))
    assert translate(model, ["one", "two", "three"], executor) == ["un", "", "trois"]


def test_a_program_is_found_from_the_projects_folder(model_of, executor, tmp_path):
    (tmp_path / "run").write_text("#!/bin/sh\ncat words\n")
    (tmp_path / "words").write_text("chien\n")
    with pytest.raises(EngineError, match="missing or not executable"):
        model_of(translate=["./run"])
    (tmp_path / "run").chmod(0o755)
    assert translate(model_of(translate=["./run"]), ["dog"], executor) == ["chien"]


@pytest.mark.parametrize(
    ("action", "command", "message"),
    [
        ("translate", python("print('one')"), "wrote 1 lines, not 2"),
        ("translate", python("pass", "{output}"), "did not write {output}"),
        ("translate", python("sys.exit('no licence')"), "exit code 1.\nno licence"),
        ("translate", python(r"sys.stdout.buffer.write(b'\xe9\n\xe9\n')"), "must write UTF-8"),
        ("score", python("print(-1)"), "wrote 1 lines, not 2"),
        ("score", python("print(-1); print('good')"), "Line 2 from the score program is 'good'"),
        ("score", python("print('nan'); print(-1)"), "Line 1 from"),
        ("score", python("print(-1); print()"), "Line 2 from"),
        ("score", python("print(0.7); print(0.2)"), "at most 0"),
    ],
)
def test_bad_output_is_refused(model_of, executor, action, command, message):
    model = model_of(**{"score": python("print(-1); print(-1)"), action: command})
    with pytest.raises(EngineError, match=message):
        list(score_uncertainty(model, ["a", "b"], executor))


@pytest.mark.parametrize(
    ("table", "scores", "message"),
    [
        ({"translate": "marian -m model"}, [], "list of arguments"),
        ({"translate": [*ECHO, "{sorce}"]}, [], "cannot use {sorce}"),
        ({}, ["lc"], "needs a score program"),
        ({"score": ECHO}, ["nse"], "takes {n_best}"),
        ({"score": ECHO}, ["cs"], "needs attention"),
        ({"score": ECHO}, ["rttl"], "needs a reverse model"),
    ],
)
def test_what_is_lacking_is_said_before_work_starts(table, scores, message):
    with pytest.raises(UsageError, match=message):
        make_engine({"name": "command", "translate": ECHO} | table, "en", "fr").check(scores)


def test_cancelling_ends_the_program_and_leaves_no_model(toy, have_ended, reports, tmp_path):
    code = "import os, time; open('pid', 'w').write(str(os.getpid())); time.sleep(600)"
    table = {"name": "command", "translate": ECHO, "train": python(code)}
    training = Training(make_engine(table, "en", "fr", root=tmp_path), toy.data(5), tmp_path / "m")
    running = []

    def cancel_once_it_runs(_):
        if (tmp_path / "pid").exists() and (pid := (tmp_path / "pid").read_text()):
            running.append(psutil.Process(int(pid)))
            raise CancelledError

    reports.advanced = cancel_once_it_runs
    with LocalExecutor(1) as executor, pytest.raises(CancelledError):
        train([training], executor)
    assert have_ended(running)
    assert not (tmp_path / "m/model.json").exists()


def test_the_engine_lists_the_programs_that_it_would_run():
    table = {"name": "command", "score": ["./score"], "translate": ["mt", "{source}"]}
    assert make_engine(table, "en", "fr").programs() == [["mt", "{source}"], ["./score"]]
    assert make_engine({}, "en", "fr").programs() == []
