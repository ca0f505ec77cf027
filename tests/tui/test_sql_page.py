import pytest
from textual.widgets import TextArea

ENDLESS = "SELECT count(*) FROM range(1000000) a, range(1000000) b WHERE a.range + b.range = 7"


@pytest.mark.slow
def test_queries_run_fail_are_cancelled_exported_and_remembered(drive, stocked, tmp_path):
    async def scenario(user):
        await user.press("7", "enter")
        assert "running_cost" in user.screen
        assert "1 row" in user.screen
        assert "selections" in user.screen  # among the views

        editor = user.find(TextArea)
        editor.focus().text = "SELECT nonsense FROM sentences"
        await user.press("ctrl+r")
        assert "nonsense" in user.find("#fault Static").content.plain
        editor.text = "SELECT 1 UNION ALL SELECT 2 UNION ALL SELECT 3"  # in three blocks
        await user.press("ctrl+r")
        assert "3 rows" in user.screen
        editor.text = "DELETE FROM private.sentence"
        await user.press("ctrl+r")
        assert "read-only" in user.screen

        editor.text = ENDLESS
        await user.pilot.press("ctrl+r")
        await user.press("escape")
        assert "The query was cancelled." in user.screen

        editor.text = "SELECT id, '[/b]' || chr(10) AS \"[b]\" FROM sentences ORDER BY id"
        await user.press("ctrl+r")
        assert "1,500 rows" in user.screen
        assert "[/b]↵" in user.screen
        await user.press("ctrl+s", "enter")
        assert len((tmp_path / "results.csv").read_text().splitlines()) == 1501
        await user.press("ctrl+t")

    async def next_day(user):
        assert user.app.theme == "corpusal-light"
        await user.press("7", "e", "ctrl+up", "ctrl+up")
        assert user.find(TextArea).text == ENDLESS
        await user.pilot.press("ctrl+r")  # and quitting does not wait for it

    drive(stocked.folder, scenario)
    drive(stocked.folder, next_day)
