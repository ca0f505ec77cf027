import pytest

pytestmark = pytest.mark.slow


def test_a_plan_is_shown_and_a_part_of_it_is_bought(drive, stocked):
    suggested, plan = stocked.status().suggestion, stocked.plan(money=100)

    async def scenario(user):
        assert "$Plan" in user.screen.partition("\n")[0]
        await user.press("2")
        assert user.field("budget").value == str(suggested.words)
        await user.press("$")
        assert f"Suggested next batch: {suggested.words:,} words" in user.screen
        user.find("#unit").value = "money"
        await user.fill(budget=100)
        await user.press("enter")
        assert f"{plan.curve[-1].coverage:.1f}%" in user.screen
        await user.press("t")
        assert "Coverage of held-out text" in user.screen
        await user.press("t", "j", "j", "n")
        assert user.field("budget").value == str(plan.curve[2].words)

    drive(stocked.folder, scenario, size=(80, 24))
    assert len(stocked.batches()) == 1


def test_a_metric_of_ones_own_is_shown_to_its_places(drive, stocked, write):
    stocked.evaluate_scores(write("s.txt", [0.8, 0.906] * 50), metric="comet")

    async def scenario(user):
        assert "COMET" in user.screen
        assert "0.853" in user.screen

    drive(stocked.folder, scenario, size=(160, 48))
