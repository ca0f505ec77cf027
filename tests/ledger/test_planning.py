import json
import random
import shutil
from collections import Counter
from decimal import Decimal

import numpy as np
import pytest

from corpusal import Project
from corpusal.errors import EmptyPoolError, UsageError
from corpusal.planning import plans


def text(kind, lines, seed):
    """Sentences of a made-up language for each kind, with some words far commoner than others."""
    chance = random.Random(seed)
    words = [
        kind + a + b for a in "bdklmnprst" for b in ("a", "e", "i", "o", "u", "ar", "en", "is")
    ]
    weights = [1 / (rank + 1) for rank in range(len(words))]
    return [" ".join(chance.choices(words, weights, k=chance.randint(5, 12))) for _ in range(lines)]


def ngrams(lines):
    rows = [line.split() for line in lines]
    return Counter(
        tuple(r[at : at + n]) for r in rows for n in (1, 2, 3) for at in range(len(r) - n + 1)
    )


SAMPLE, MEMORY, WANTED = text("me", 60, 1), text("me", 20, 2), text("me", 400, 3)


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mixed")
    project = Project.create(folder / "project", source="la", target="es", rate="0.10", budget=1000)
    pool = WANTED + text("to", 1200, 4)
    files = {"pool": pool, "memory": MEMORY, "dev": SAMPLE, "test": text("me", 50, 5)}
    adds = project.add_pool, project.add_labeled, project.add_dev, project.add_test
    for (name, lines), add in zip(files.items(), adds, strict=True):
        (folder / f"{name}.la").write_text("\n".join(lines))
        (folder / f"{name}.es").write_text(
            "\n".join(line.replace("m", "x").replace("t", "y") for line in lines)
        )
        add(folder / f"{name}.la", folder / f"{name}.es")
    return project.folder


@pytest.fixture
def project(mixed, tmp_path):
    return Project(shutil.copytree(mixed, tmp_path / "project"))


def test_a_plan_buys_nothing_and_measures_unseen_text(project, cli, monkeypatch):
    picked = []
    check = plans.check_picks
    monkeypatch.setattr(plans, "check_picks", lambda *a: (picked.append(a[1]), check(*a)))
    before = project.history()
    plan = json.loads(cli("plan", "--money", 200, "--json").stdout)
    assert (project.history(), project.batches()) == (before, [])

    sources = dict(project.sql("SELECT id, source FROM sentences").rows())
    picks = [sources[id] for id in picked[0]["sentence_id"].to_pylist()]
    held_out = ngrams(SAMPLE[1::2])
    assert len(plan["curve"]) == 11
    for point in plan["curve"]:
        bought = picks[: point["sentences"]]
        owned = ngrams(MEMORY + bought)
        covered = sum(count for ngram, count in held_out.items() if ngram in owned)
        assert point["coverage"] == pytest.approx(100 * covered / held_out.total())
        assert point["words"] == len(" ".join(bought).split())
        assert point["cost"] == pytest.approx(point["words"] / 10)
    last = plan["curve"][-1]
    assert 199 < last["cost"] <= 200
    assert last["coverage"] > last["random_coverage"] > plan["curve"][0]["coverage"]
    assert 0.75 < last["on_aim"] <= 1 and 0.15 < last["random_on_aim"] < 0.3  # truly 1 and 0.25

    # They are the picks of a project that never saw the held-out lines.
    (half := project.folder / "half.txt").write_text("\n".join(SAMPLE[::2]))
    project.select(money=200, like=half)
    assert project.selections()["source"].to_list() == picks


def test_with_no_aim_it_holds_out_a_part_of_the_pool(project):
    plan = project.plan(words=10**9, aim=False)
    assert plan.held_out == 80
    assert plan.curve[-1].sentences == project.status().pool.sentences - 80
    assert plan.curve[-1].coverage == plan.curve[-1].random_coverage < 100
    assert plan.curve[-1].on_aim is None
    assert any("The pool has only" in line for line in plan.findings)


def test_the_conclusion_says_how_much_to_spend(project, cli):
    plan = project.plan()
    knee = [p for p in plan.curve if p.words <= len(" ".join(WANTED).split())][-1]
    last = plan.curve[-1]
    assert plan.conclusion.startswith(f"Buy {knee.words:,} words ({knee.cost:.2f}), which take")
    assert f"Keep the other {last.cost - knee.cost:.2f} until" in plan.conclusion
    assert plan.conclusion[:60] in cli("plan").stdout

    project.select(words=2500)
    before = project.status().suggestion
    page = project.report("live").read_text()
    assert project.status().suggestion == before
    plan = project.plan()
    assert plan.curve[-1].coverage - plan.curve[0].coverage < 2
    assert plan.conclusion.startswith("Do not commit this budget yet")
    assert page.index(plan.conclusion) < page.index("Languages")


def test_its_cost_is_the_quote_of_the_same_batch(project):
    with (project.folder / "corpusal.toml").open("a") as settings:
        settings.write("\n[vendors]\nnorth = { rate = 0.2, bands = { 50 = 0.5 }, minimum = 50 }\n")
    project = Project(project.folder)
    curve = project.plan(words=1000, vendor="north").curve
    assert [point.cost for point in curve[:3]] == [0, 50, 50]
    assert curve[-1].cost < Decimal("0.2") * curve[-1].words
    assert 0.95 < curve[-1].cost / project.select(words=1000, vendor="north").cost < 1.05


def test_status_the_form_and_the_plan_suggest_the_same(project, cli):
    def suggested():
        now = project.status()
        assert now.next_step.command == f"corpusal select --words {now.suggestion.words}"
        assert project.readiness("select").words == now.suggestion.words
        return now.suggestion

    assert suggested().words == 1300
    assert "Why: a tenth of the pool" in cli("status").output
    project.plan(words=2600, where="id <= 100")  # of a part, so it says nothing of the whole
    assert suggested().words == 1300
    plan = project.plan(words=8000)
    assert plan.suggestion == suggested()
    assert plan.flattens_at == pytest.approx(len(" ".join(WANTED).split()), abs=800)  # a part
    assert any("The text on aim runs out" in line for line in plan.findings)

    path = project.folder / "corpusal.toml"
    path.write_text(path.read_text().replace("budget = 1000", "budget = 200"))
    project = Project(project.folder)
    assert (suggested().words, "a fifth of the budget" in suggested().reason) == (400, True)
    project.select(money=185)
    assert project.status().suggestion.words == (2000 - project.batches()[0].words)


@pytest.mark.slow
def test_it_forecasts_and_says_when_to_stop(project, cli, write, tmp_path):
    curves = {  # the scores, whether lower is better, and whether to stop
        "rising": ([0.5, 0.6, 0.66, 0.7], False, False),
        "level": ([0.5, 0.7, 0.701, 0.699], False, True),
        "errors": ([0.7, 0.6, 0.54, 0.5], True, False),
        "falling": ([0.7, 0.6, 0.54, 0.5], False, True),
    }
    chance = np.random.default_rng(0)
    for number in range(4):
        if number:
            project.select("random", words=500)
            project.fill(tmp_path / f"{number}.tsv")
            project.import_translations(tmp_path / f"{number}.tsv", accept_doubtful=True)
        if number == 2:
            assert project.plan(words=100, metric="rising").metric is None
        for metric, (scores, lower, _) in curves.items():
            noise = chance.normal(0, 0.04, 50)
            file = write("scores.txt", (scores[number] + noise - noise.mean()).tolist())
            project.evaluate_scores(file, metric=metric, lower_is_better=lower)

    settings = (path := project.folder / "corpusal.toml").read_text()
    for metric, (scores, _, stops) in curves.items():
        path.write_text(f'metric = "{metric}"\n{settings}')
        project = Project(project.folder)
        plan, now = project.plan(words=1000), project.status()
        assert plan.suggestion == now.suggestion
        assert (now.suggestion.stop, now.next_step.action) == (stops, "stop" if stops else "select")
        first, last = plan.curve[0], plan.curve[-1]
        assert first.forecast_low < scores[-1] < first.forecast_high
        assert stops or 0.02 < abs(last.forecast - first.forecast) < 0.1
    path.write_text(f'metric = "rising"\n{settings.replace("budget = 1000", "budget = 155")}')
    short = Project(project.folder).status().suggestion  # of money, and not of gain
    assert (short.stop, short.reason) == (False, "all that is left of the budget")
    path.write_text(f'metric = "falling"\n{settings}')
    shown = cli("plan", "--words", 1000, "-o", tmp_path / "plan.svg").output
    assert "FALLING forecast" in shown
    assert "Stop buying" in shown
    assert "<svg" in (tmp_path / "plan.svg").read_text()


def test_a_small_aim_is_planned_and_limits_the_next_batch(project):
    project.aim(where="id = 500")
    [_, point] = project.plan(words=1000).curve
    assert point.words == project.status().suggestion.words == project.select(words=1000).words


def test_what_cannot_be_planned_is_named(project, tmp_path):
    with pytest.raises(UsageError, match="one budget"):
        project.plan(words=1, money=1)
    with pytest.raises(UsageError, match="no metric 'blue'"):
        project.plan(words=100, metric="blue")
    with pytest.raises(EmptyPoolError):
        Project.create(tmp_path / "empty", source="en", target="es").plan()


def test_the_suggested_batch_is_no_more_than_the_plan_says_to_buy(project):
    plan = project.plan(words=2000)
    assert plan.conclusion.startswith(f"Buy {plan.suggestion.words:,} words")


def test_a_plan_names_the_sum_that_it_assumes(pooled):
    plan = pooled().plan()
    last = plan.curve[-1]
    assumed = f"No budget is set, so the plan is for {last.words} words ({last.cost:.2f})."
    assert plan.conclusion.endswith(assumed)
