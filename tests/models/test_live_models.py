import gzip
import json
import shutil
import sys

import duckdb
import pytest
from sacrebleu import corpus_bleu

from corpusal import Project
from corpusal.errors import CorpusalError, EngineError, InputError, UsageError

pytestmark = pytest.mark.slow


def buy(project, tmp_path, **budget):
    batch = project.select(**budget)
    project.fill(tmp_path / "returned.tsv")
    project.import_translations(tmp_path / "returned.tsv")
    return batch


def lines_of(project, name="test"):
    return project.sql(
        "SELECT source, target FROM test_sets WHERE name = ? ORDER BY position", [name]
    )


def test_iterating_trains_only_on_what_came_back(project, calls, notes, tmp_path):
    labeled = project.sql("SELECT source FROM sentences WHERE state = 'labeled'")["source"]
    first = project.iterate("lc", words=60)
    ((sources, _),) = calls("train")
    assert sorted(sources) == sorted(labeled)
    assert (first.model.iteration, first.model.words_bought, first.batch.batch) == (0, 0, 1)
    assert project.selections()["hypothesis"].null_count() == 0

    second = project.iterate("coverage", sentences=5)
    assert (second.model, second.evaluations) == (first.model, first.evaluations)
    assert calls("train") == []
    assert "Batch 1 is still open" in notes.text

    project.fill(tmp_path / "returned.tsv", batch=1)
    project.import_translations(tmp_path / "returned.tsv")
    project.score("lc")
    assert f"has not seen the last {first.batch.sentences} translations" in notes.text
    third = project.iterate("rttl", sentences=5)
    assert third.model.pairs == 40 + first.batch.sentences
    assert len(calls("train")) == 2
    curve = project.curves().filter(metric="bleu").select("strategy", "words_bought", "value")
    assert curve.rows() == [
        ("live", 0, first.evaluations[0].scores["bleu"].value),
        ("live", first.batch.words, third.evaluations[0].scores["bleu"].value),
    ]


def test_one_decoding_serves_every_strategy_even_with_a_later_reverse(project, calls):
    with pytest.raises(UsageError, match="Run `corpusal train`"):
        project.score("lc")
    project.train()
    project.score("lc")
    assert sum(len(lines) for (lines,) in calls("translate")) == 120
    with pytest.raises(UsageError, match="train --reverse"):
        project.score("rttl")
    project.train(reverse=True)
    project.score("nse")
    project.score("rttl")
    assert calls("translate") == []
    assert len(calls("train")) == 2
    agreeing = """SELECT strategy, count(*) FROM scores JOIN hypotheses USING (sentence_id)
        WHERE score = CASE strategy WHEN 'lc' THEN lc WHEN 'nse' THEN nse ELSE rttl END
        GROUP BY ALL ORDER BY ALL"""
    assert project.sql(agreeing).rows() == [("lc", 120), ("nse", 120), ("rttl", 120)]


def test_scores_are_sacrebleus_and_earlier_models_meet_a_new_set(project, notes, calls, tmp_path):
    project.train()
    buy(project, tmp_path, sentences=40)
    project.train()
    test = lines_of(project)
    (evaluation,) = project.evaluate(baseline=1)
    expected = corpus_bleu(project.translate(test["source"]), [test["target"].to_list()]).score
    assert evaluation.scores["bleu"].value == pytest.approx(expected)
    assert 0 < evaluation.scores["bleu"].p_value < 1
    assert "too good" not in notes.text

    project.holdout(test=20)
    calls("translate")
    evaluations = project.evaluate(experiment="live")
    assert len({(each.model, each.test_set) for each in evaluations}) == 4
    assert [len(lines) for (lines,) in calls("translate")] == [20, 20]
    assert "Model 2 was trained on 20 lines" in notes.text


def test_a_score_on_text_that_the_model_had_seen_reaches_no_curve(project, cli, write):
    project.train()
    project.holdout(test=10)
    assert {each.test_set: each.trained_on for each in project.evaluate()} == {
        "test": 0,
        "test-2": 10,
    }
    assert "not valid: trained on 10 lines" in cli("evaluate").stdout
    for shown in (project.curves(), project.summary(), project.sql("FROM metrics")):
        assert set(shown["test_set"]) == {"test"}
    assert "model 1 on test-2" in project.report().read_text()

    project.train()
    assert [each.trained_on for each in project.evaluate()] == [0, 0]
    assert set(project.curves()["test_set"]) == {"test", "test-2"}


def test_trained_text_is_known_after_it_left_and_guarded_text_is_not_taken_for_it(project, write):
    seen = write("seen.tsv", ["The old mill is shut.\tEl molino viejo está cerrado."])
    unseen = write("unseen.tsv", ["The new mill is open.\tEl molino nuevo está abierto."])
    added = project.add_labeled(seen)
    project.add_labeled(unseen)
    project.add_dev(unseen)
    project.train()
    project.undo(added.action)
    project.add_test(write("loosely.tsv", ["the old mill is shut\tcerrado"]), name="seen")
    project.add_test(unseen, name="unseen")
    evaluations = project.evaluate(test_sets=["seen", "unseen"])
    assert [each.trained_on for each in evaluations] == [1, 0]


def test_remove_names_the_models_that_were_trained_on_the_text(project, write, tmp_path):
    project.train()
    project.add_labeled(client := write("client.tsv", ["The merger closes.\tLa fusión se cierra."]))
    second = project.train()
    project.export(tmp_path / "train.tsv", labeled=True)
    project.remove(client)
    held = project.removals()[-1].still_held
    assert held == (f"model 2, in {second.folder}", str(tmp_path / "train.tsv"))


def test_a_model_that_was_trained_on_a_quotation_of_a_test_sentence_has_seen_it(project, write):
    quoted = "The northern bridge was painted green before the winter came."
    project.add_labeled(write("l.tsv", [f"We were told this. {quoted}\tNos lo dijeron."]))
    project.train()
    project.add_test(write("t.tsv", [f"{quoted}\tEl puente."]), name="new")
    assert project.evaluate(test_sets=["new"])[0].trained_on == 1


def test_a_model_that_is_trained_again_scores_the_pool_again(project, calls):
    project.train()
    project.score("lc")
    calls("translate")
    shutil.rmtree(project.folder / "models")
    assert project.train().model == 1
    project.score("lc")
    assert sum(len(lines) for (lines,) in calls("translate")) == 120


def test_choosing_exporting_and_losing_a_model(project, cli, calls, write, tmp_path):
    cli("train")
    buy(project, tmp_path, sentences=40)
    cli("train")
    cli("model", "use", 1)
    listed = json.loads(cli("model", "list", "--json").stdout)
    assert [(info["pairs"], info["in_use"]) for info in listed] == [(40, True), (80, False)]
    assert "|model:1," in project.iterate("lc", sentences=2).batch.signature
    cli("model", "export", tmp_path / "out", "--model", 2)
    assert json.loads((tmp_path / "out" / "model.json").read_text())["figures"]["pairs"] == 80
    cli("translate", write("in.en", ["zzz", "", "qqq zzz", "zzz"]), "-o", tmp_path / "out.es")
    assert (tmp_path / "out.es").read_text() == "zzz\n\nqqq zzz\nzzz\n"
    marked = write("marked.en", ["\u202bzzz\u202c"])
    assert cli("translate", marked).stdout.splitlines() == project.translate_file(marked)
    assert "no model 9" in cli("model", "use", 9, code=1).stderr

    project.evaluate(2)
    shutil.rmtree(project.folder / "models")
    with pytest.raises(EngineError, match="corpusal train"):
        project.translate(["zzz"])
    assert project.evaluate(experiment="live")[0].model == 1  # its scores stay
    assert project.train().model == 2
    assert project.sql("SELECT DISTINCT model FROM metrics").rows() == [(1,)]  # but not its twin's
    assert project.translate(["zzz"]) == ["zzz"]


def test_iterating_follows_the_pairs_back_and_forth_through_an_undo(project, write):
    files = write("more.en", ["One more pair."]), write("more.es", ["Un par más."])
    project.train()
    project.add_labeled(*files)
    project.train()
    project.undo()
    assert project.train().model == 1
    project.add_labeled(*files)
    assert project.iterate(sentences=1).model.model == 2


def test_with_nothing_to_train_each_model_keeps_its_program(project, configure, notes):
    def saying(word):
        code = f"import sys; [print({word!r}) for _ in sys.stdin]"
        return configure({"name": "command", "translate": [sys.executable, "-IS", "-c", code]})

    saying("uno").train()
    project = saying("dos")
    assert project.translate(["x"]) == ["uno"]
    assert "programs that it was made with" in notes.text
    assert project.iterate(sentences=1).model.model == 2
    assert [project.translate(["x"], model=number) for number in (1, 2)] == [["uno"], ["dos"]]


def test_a_models_words_are_those_that_it_was_trained_on(project, write):
    project.add_labeled(write("a.en", ["The zebu sleeps."]), write("a.es", ["El cebú duerme."]))
    project.add_pool(write("u.en", ["A zebu and a yak."]))
    project.train()
    project.exclude(where="source = 'The zebu sleeps.'")
    project.add_labeled(write("b.en", ["The yak sleeps."]), write("b.es", ["El yak duerme."]))
    assert {"zebu", "yak"} & set(project.oov_words()["word"]) == {"yak"}


def test_a_training_that_cannot_be_resumed_says_so(project, notes):
    (project.folder / "models" / "live" / ("0" * 16) / "work").mkdir(parents=True)
    project.train()
    assert "starts afresh" in notes.text


def test_translating_replaces_no_input_and_can_compress(project, cli, write, tmp_path):
    project.train()
    source, added = write("in.en", ["zzz", "qqq"]), write("more.en", ["One more sentence."])
    project.add_pool(added)
    own = (project.folder / "corpusal.toml", project.folder / "corpusal.duckdb")
    for path in (source, added, *own):
        before = path.read_bytes()
        assert "Choose another" in cli("translate", source, "-o", path, code=1).stderr
        assert path.read_bytes() == before
    cli("translate", source, "-o", tmp_path / "new" / "out.es.gz")
    assert gzip.decompress((tmp_path / "new" / "out.es.gz").read_bytes()) == b"zzz\nqqq\n"


def test_outside_output_is_a_point_on_its_own_curve(project, cli, write):
    references = lines_of(project)["target"].to_list()
    with pytest.raises(InputError, match=r"29 lines, but the set test has 30"):
        project.evaluate_hypotheses(write("short.es", references[1:]))
    assert project.models() == []
    printed = cli("evaluate", "--hypotheses", write("mt.es", references), "--system", "vendor-mt")
    assert "100.00 ±0.00" in printed.stdout
    assert project.curves().filter(metric="ter").select("strategy", "value").rows() == [
        ("vendor-mt", 0)
    ]
    with pytest.raises(UsageError, match="ran elsewhere"):
        project.use_model(1)

    with duckdb.connect(project.snapshot(project.folder / "copy.duckdb"), read_only=True) as copy:
        counts = [copy.sql(f"FROM {view}").shape[0] for view in ("models", "metrics", "hypotheses")]
    assert counts == [1, 4, 30]


def test_a_set_replaced_under_its_name_is_not_mixed_with_the_old(project, write):
    def evaluate(target):
        project.add_test(write("news.en", ["Good day."]), write("news.es", [target]), name="news")
        system = f"said {target}"
        project.evaluate_hypotheses(
            write("mt.es", ["Buenos días."]), test_set="news", system=system
        )

    evaluate("Buenos días.")
    project.undo()
    assert project.sql("FROM hypotheses").is_empty()
    evaluate("Buen día.")
    assert set(project.curves()["strategy"]) == {"said Buen día."}


def test_with_nothing_labeled(tmp_path, write, configure, pairs, notes):
    Project.create(tmp_path / "project", source="en", target="es")
    project = configure()
    project.add_pool(write("pool.en", pairs["source"][:30]))
    with pytest.raises(EngineError, match="no labeled pairs"):
        project.train()
    with pytest.raises(UsageError, match="first batch with --strategy coverage"):
        project.iterate("lc", words=30)
    done = project.iterate(words=30)
    assert (done.model, done.batch.batch) == (None, 1)
    with pytest.raises(UsageError, match="no test set"):
        project.evaluate()


@pytest.mark.parametrize(
    "mistake",
    [
        {"strategy": "cs"},
        {"strategy": "dwds", "options": {"k": "x"}},
        {"words": None},
        {"where": "nosuch > 1"},
        {"where": "words > 999"},
        {"strategy": "lc", "like": __file__},
        {"words": 1001},
    ],
)
def test_a_mistake_is_found_before_training(project, calls, mistake):
    settings = project.folder / "corpusal.toml"
    settings.write_text(f"budget = 100\n{settings.read_text()}")
    with pytest.raises(CorpusalError):
        Project(project.folder).iterate(**{"words": 50} | mistake)
    assert calls("train") == []
