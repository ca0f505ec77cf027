import re
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
import tomlkit

from corpusal import Project
from corpusal.errors import EngineError, InputError, UntrustedError, UsageError
from corpusal.metrics.own import measure_given, read_scores

# The share by which a translation's length differs from the reference's.
GAP = """
import sys
open("runs", "a").write("x")
for ours, theirs in zip(*(open(name, encoding="utf-8") for name in sys.argv[1:3])):
    print(abs(len(ours) - len(theirs)) / len(theirs))
"""


def with_metric(project, name, **table):
    path = project.folder / "corpusal.toml"
    settings = tomlkit.parse(path.read_text())
    settings["metrics"], settings["metric"] = {name: table}, name
    path.write_text(tomlkit.dumps(settings))
    return Project(project.folder)


def program(code, *more):
    return [sys.executable, "-IS", "-c", code, "{hypothesis}", "{reference}", *more]


def test_a_program_gets_what_bleu_has(project, calls, cli, tmp_path):
    project.iterate(sentences=40)  # before there was such a metric
    project.fill(tmp_path / "back.tsv")
    project.import_translations(tmp_path / "back.tsv", accept_doubtful=True)
    project = with_metric(project, "gap", command=program(GAP), lower_is_better=True)
    project.train()
    calls("translate")
    first, second = project.evaluate(experiment="live", baseline=1)
    assert len(calls("translate")) == 1  # the first model's translations were stored

    query = """
        SELECT avg(abs(length(hypothesis) - length(target)) / (length(target) + 1))
        FROM hypotheses h JOIN test_sets t ON t.name = h.test_set AND t.position = h.position
        WHERE model = 2
    """
    score = second.scores["gap"]
    assert score.value == pytest.approx(project.sql(query).item())
    assert score.low < score.value < score.high
    assert (first.scores["gap"].p_value, score.p_value < 1) == (1, True)
    assert f"{score.value:.4f} ±" in cli("evaluate").output
    assert (project.folder / "runs").read_text() == "xx"

    curves = project.curves("live")
    assert curves.select("metric", "lower_is_better").row(0) == ("gap", True)
    assert curves.filter(metric="gap")["value"][-1] == score.value

    # Scores by the old program are not set beside those by the new.
    project = with_metric(project, "gap", command=program(GAP, "v2"), lower_is_better=True)
    project.evaluate()
    assert project.curves("live").filter(metric="gap")["iteration"].to_list() == [1]

    received = Project(shutil.copytree(project.folder, tmp_path / "received"))
    with pytest.raises(UntrustedError, match="v2"):
        received.evaluate()


def test_a_change_inside_a_script_makes_the_scores_again(project):
    script = project.folder / "score.py"
    command = [sys.executable, "-IS", "score.py", "{hypothesis}", "scores.log"]
    project = with_metric(project, "mine", command=command)
    project.train()
    for value in (1, 2, 2):
        script.write_text(f"open('scores.log', 'a').write('x'); print('{value}\\n' * 30)")
        assert project.evaluate()[0].scores["mine"].value == value
    assert (project.folder / "scores.log").read_text() == "xx"


@pytest.mark.parametrize(
    ("code", "error", "message"),
    [
        ("raise SystemExit('no GPU')", EngineError, r"(?s)exit code 1.*no GPU"),
        ("print(0.5)", InputError, "1 scores for 30 sentences"),
        ("print('nan\\n' * 30)", InputError, "line 1: 'nan' is not a score"),
    ],
)
def test_a_faulty_program_is_named_and_bleu_is_kept(code, error, message, project):
    project = with_metric(project, "mine", command=program(code))
    project.train()
    with pytest.raises(error, match=message):
        project.evaluate()
    assert set(project.curves("live")["metric"]) == {"bleu", "chrf", "ter", "beer"}


def test_the_plug_in_of_the_docs_works(project, tmp_path, monkeypatch):
    page = (Path(__file__).parents[2] / "docs/python.md").read_text(encoding="utf-8")
    [code] = re.findall(r"```python\n(# exact_match.py.*?)```", page, re.DOTALL)
    (tmp_path / "exact_match.py").write_text(code)
    (info := tmp_path / "exact_match-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Name: exact-match\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[corpusal.metrics]\nexact = exact_match:ExactMatch\n")
    monkeypatch.syspath_prepend(tmp_path)
    targets = project.sql("SELECT target FROM test_sets WHERE kind = 'test' ORDER BY position")
    (tmp_path / "out.es").write_text("\n".join([*targets["target"][:6], *["No."] * 24]))
    scores = with_metric(project, "exact").evaluate_hypotheses(tmp_path / "out.es").scores
    assert scores["exact"].value == pytest.approx(6 / 30)
    with pytest.raises(UsageError, match="no plug-in has that name"):
        with_metric(project, "absent").iterate(sentences=1)


def test_a_file_of_scores_joins_a_model_or_an_outside_system(project, write, cli):
    scores = write("comet.txt", [n / 100 for n in range(30)])
    cli("evaluate", "--scores", scores, "--metric", "MetricX", "--lower-is-better")
    project.train()
    [row] = project.evaluate_scores(scores, metric="metricx").scores.keys() - {
        "bleu",
        "chrf",
        "ter",
        "beer",
    }
    assert project.evaluate()[0].scores[row].value == pytest.approx(0.145)
    curves = project.curves("live").filter(metric="metricx")
    assert curves.select("strategy", "lower_is_better").rows() == [
        ("live", True),
        ("outside", True),
    ]
    with pytest.raises(UsageError, match="measures bleu itself"):
        project.evaluate_scores(scores, metric="bleu")
    with pytest.raises(UsageError, match="cannot name a metric"):
        project.evaluate_scores(scores, metric="../x")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "0.5\n-1\n2e0\n"),
        ("a.txt", "\ufeffscore\r\n0,5\r\n−1\r\n 2 \r\n\r\n"),
        ("a.txt", "0.5\n-1\n2".encode("utf-16")),
        ("a.csv", "id;score\n7;0,5\n8;-1\n9;2\n"),
        ("a.jsonl", '{"score": 0.5}\n{"score": -1}\n{"score": 2}\n'),
        (
            "a.log",
            "".join(f"h\tSegment {n}\tscore: {s}\n" for n, s in enumerate((0.5, -1, 2)))
            + "h\tscore: 9\n",
        ),
    ],
)
def test_scores_are_read_as_people_save_them(name, content, write):
    assert read_scores(write(name, content), [1, 2, 3]) == [0.5, -1, 2]


@pytest.mark.parametrize(
    "content", ["1\n2\n", "1\n2\n3\n2\n", "1\n\n3\n", "1\ninf\n3\n", "nan\n1\n2\n3\n"]
)
def test_scores_that_do_not_fit_the_set_are_refused(content, write):
    with pytest.raises(InputError, match="score"):
        read_scores(write("a.txt", content), [1, 2, 3])


def test_the_interval_is_that_of_a_mean(write):
    values = np.random.default_rng(1).normal(0.8, 0.1, 400)
    score = measure_given(read_scores(write("a.txt", values.tolist()), range(400))).score()
    assert score.high - score.low == pytest.approx(2 * 1.96 * values.std() / 20, rel=0.1)


def test_a_table_is_matched_by_its_ids(write):
    table = write("a.csv", ["id,score", "9,3", "4,1", "7,2"])
    assert read_scores(table, [4, 7, 9]) == [1, 2, 3]
    with pytest.raises(InputError, match="neither the set's nor in order"):
        read_scores(table, [1, 2, 3])
    with pytest.raises(InputError, match="several systems"):
        read_scores(write("a.log", ["a\tSegment 0\tscore: 1", "b\tSegment 0\tscore: 2"]), [1, 2])


def test_scores_last_as_long_as_their_translations(project, write, notes):
    def recorded():
        return project.curves("live").filter(metric="comet")["lower_is_better"].to_list()

    scores = write("comet.txt", [0.5] * 30)
    project.evaluate_scores(scores, metric="comet", system="other", lower_is_better=True)
    project.evaluate_scores(scores, metric="comet", lower_is_better=False)
    project.evaluate_hypotheses(write("a.es", ["Sí."] * 30))
    assert recorded() == [False, False]
    project.evaluate_hypotheses(write("b.es", ["No."] * 30))
    assert (len(recorded()), "Dropped comet" in notes.text) == (1, True)
    project.evaluate_scores(write("percent.txt", [50] * 30), metric="comet")
    assert "another scale" in notes.text
