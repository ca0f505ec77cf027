"""The real app, driven by its keys."""

import runpy
from pathlib import Path

import pytest

from corpusal import Project
from corpusal.errors import BusyError
from corpusal.tui.pages.ranking.marking import MARKED, marked_differences

pytestmark = pytest.mark.slow

drive = runpy.run_path(str(Path(__file__).parents[1] / "tui/conftest.py"))["drive"]

RANK_OF_EACH_CHOICE = """
SELECT arg_max(
    r.rank,
    c.score + w.csim * c.csim + w.dsim * c.dsim + w.infoloss * c.infoloss
        + w.identity * c.identity + w.hypernym * c.hypernym + w.clone * c.clone
) AS chosen, min(r.rank) AS best
FROM oov_candidates c JOIN oov_rankings r USING (translation_id), oov_weights w
GROUP BY c.sentence_id
"""


@pytest.fixture
def rank(drive, monkeypatch):
    """Awaits `scenario(user, page)` on the ranking page, as the ranker ann."""
    monkeypatch.setenv("CORPUSAL_RANKER", "ann")

    def rank(project, scenario):
        async def on_the_page(user):
            assert ("⁸Rank" in user.screen) == bool(project.oov_batches())
            await user.press("8")
            await scenario(user, user.app.screen)

        drive(project.folder, on_the_page, size=(80, 24))

    return rank


def marked(content):
    return [content.plain[s.start : s.end] for s in content.spans if MARKED in str(s.style)]


def test_a_batch_is_ranked_and_trained_from(trained, rank, meaning):
    tasks = trained.oov_tasks()
    expected = {}

    async def scenario(user, page):
        for task in tasks:
            word = task.source[task.start : task.end]
            assert marked(page.query_one("#source").content) == [word]
            shown = [option.prompt.text.plain for option in page.translations.options]
            assert shown == [each.text for each in task.translations]
            good = [meaning[word] in text for text in shown]
            expected.update(
                {t.id: 1 if ok else 5 for t, ok in zip(task.translations, good, strict=True)}
            )
            keys = ["1" if ok else "x" for ok in good]
            while keys[-2:] == ["x", "x"] or keys[-2:] == ["x", "X"]:
                keys[-2:] = ["X"]
            await user.pilot.press(*keys)  # faster than they are saved
        await user.rest()
        assert "6 of 6 ranked · as ann" in user.screen
        await user.press("t")

    rank(trained, scenario)
    saved = trained.sql("SELECT translation_id, rank FROM oov_rankings WHERE ranker = 'ann'")
    assert dict(saved.rows()) == expected
    assert [(each.round, each.sentences) for each in trained.oov_weights()] == [(1, 6)]
    assert sum(chosen == best for chosen, best in trained.sql(RANK_OF_EACH_CHOICE).rows()) >= 4


def test_work_is_resumed_corrected_and_kept_apart_by_ranker(trained, rank, monkeypatch):
    first, second, *_ = trained.oov_tasks()
    trained.oov_rank({each.id: 2 for each in first.translations}, ranker="ann")
    ids = [each.id for each in second.translations]

    def busy(*_, **__):
        raise BusyError("The database is busy.")

    async def scenario(user, page):
        assert page.sentence.sentence_id == second.sentence_id
        await user.press("3", "4", "k", "u", "k", "1")
        await user.press("r", *"[b]", "enter")
        assert page.sentence == first
        with monkeypatch.context() as patch:
            patch.setattr(Project, "oov_rank", busy)
            await user.press("n", "x")
        # It is saved at the latest when the app closes.

    rank(trained, scenario)
    saved = trained.sql("FROM oov_rankings").filter(sentence_id=second.sentence_id)
    saved = saved.select("ranker", "translation_id", "rank")
    assert set(saved.rows()) == {("ann", ids[0], 1), ("[b]", ids[0], 5)}


def test_with_nothing_to_rank_the_digits_turn_pages(project, write, rank):
    project.add_pool(write("pool.en", ["A mutt runs."]))

    async def scenario(user, page):
        assert "nothing to rank" in user.screen
        await user.press("x", "X", "n", "j", "s", "enter")
        assert "no model yet" in user.screen
        await user.press("escape", "1")
        assert page.app.screen.LABEL == "Overview"

    rank(project, scenario)


def test_differences_are_marked_and_text_stays_text():
    texts = ["Un chien [b]court.", "Un cabot [b]court.", "Un Un loup [b]court \x1b[2J."]
    shown = marked_differences(texts)
    assert [marked(each) for each in shown] == [["chien"], ["cabot"], ["Un", "loup", "\\x1b[2J"]]
    assert shown[0].plain == texts[0]
