"""A project with several target languages shows one at a time."""

import pytest

from corpusal import Project

pytestmark = pytest.mark.slow


@pytest.fixture
def project(tmp_path, write):
    project = Project.create(tmp_path / "shop", source="en", target="fr,de", rate="0.10", budget=9)
    things = ["door", "box", "window", "tent", "gate", "drawer", "letter", "bottle"]
    project.add_pool(write("pool.txt", [f"Please open the {thing} now." for thing in things]))
    project.in_language("fr").select("random", sentences=5)
    project.in_language("de").run_job("select", strategy="random", sentences=2)
    return project


def language(user):
    return user.screen.partition("\n")[0].split()[-1]


def test_a_switch_takes_nothing_into_the_other_language(drive, project, write):
    french = project.in_language("fr")
    pick = french.selections().row(0, named=True)
    row = f"{pick['sentence_id']}\t{pick['source']}\tVeuillez l'ouvrir maintenant."
    write("back.tsv", f"id\tsource\ttarget\torder\n{row}\t{pick['order_reference']}\n")

    async def scenario(user):
        rows = [line.strip("│").split() for line in user.screen.splitlines()]
        assert ["fr", "0", "3", "5", "0.1", "1", "2.50"] in rows
        assert ["de", "0", "6", "2", "0.1", "1", "1.00"] in rows
        assert "Committed: 3.50 of 9.00 in all, 2.50 of it in fr" in user.screen
        await user.press("4", "a")
        assert (language(user), len(user.find("#picks").marked)) == ("fr", 5)
        await user.press("L")
        assert (language(user), len(user.find("#picks").marked)) == ("de", 0)
        await user.press("e")
        assert user.field("file").value == "batch-1.de.xlsx"
        await user.press("escape", "C", "enter")
        assert [project.in_language(each).batch(1).state for each in project.targets] == [
            "draft",
            "cancelled",
        ]

        await user.press("ctrl+p")
        await user.pilot.press(*"language to fr")
        await user.until("Switch the language to fr")
        await user.press("enter")
        await user.until(lambda: language(user) == "fr")
        await user.press("0", "o", "L")
        assert (language(user), user.app.focused) == ("de", user.app.page.orders)
        await user.press("i")
        await user.fill(file=write("bare.tsv", f"id\tsource\ttarget\n{row}\n"))
        await user.press("enter")
        assert "Into de · 1 row read" in user.screen
        await user.fill(file="back.tsv")
        await user.press("enter")
        assert "Into fr · 1 row read · 1 new" in user.screen
        await user.press("enter")
        assert (language(user), french.status().words_bought) == ("fr", 5)
        await user.press("3", "o")  # the job's batch is German
        assert (language(user), user.app.page.LABEL) == ("de", "Batches")

    def opens_in(code):
        async def scenario(user):
            assert language(user) == code

        return scenario

    drive(project.folder, scenario, size=(80, 24))
    drive(project.folder, opens_in("de"), size=(80, 24))
    drive(project.folder, opens_in("fr"), size=(80, 24), target="fr")


def test_one_language_shows_no_switch_until_another_is_added(drive, delivered):
    async def scenario(user):
        await user.press("L", "question_mark")
        assert "anguage" not in user.screen
        await user.press("escape")
        assert "anguage" not in user.screen
        delivered.add_language("de")
        await user.until("Languages")
        assert language(user) == "es"

    drive(delivered.folder, scenario, size=(80, 24))


def test_one_budget_and_one_file_serve_all_languages(drive, project, write, monkeypatch):
    # The real report draws for seconds.
    monkeypatch.setattr(Project, "report", lambda it, *_, force: it.target or "all languages")
    memory = write("memory.csv", "en,fr,de\nGood night.,Bonne nuit.,Gute Nacht.\n")
    odd = write("odd.csv", "Ours,Theirs,Remark\nGood day.,Bonne journée.,As we said before.\n")
    unnamed = write("more.csv", "source,target\nThank you.,Merci.\n")

    async def scenario(user):
        await user.press("N")
        await user.fill(amount="1")
        await user.press("enter")
        await user.until("Open the batches")
        assert "This split is an estimate" in user.screen
        assert project.sql("FROM batches").height == 2
        await user.press("enter")
        await user.until("de: batch 2")
        assert project.sql("SELECT sum(cost) FROM batches WHERE batch = 2").item() == 1

        await user.press("a")
        user.field("role").value = "labeled"
        await user.fill(file=str(odd))
        await user.press("enter")
        assert "“Source column”" in user.screen
        assert "--" not in user.screen
        await user.press(*"Ours", "tab", *"Theirs", "enter")
        assert "odd.csv (fr): read 1, kept 1" in user.screen
        assert "▐ ▌ Give the format" in user.screen
        for path, shown in ((memory, "memory.csv (de)"), (unnamed, "more.csv (fr)")):
            await user.fill(file=str(path))
            await user.press("enter")
            await user.until(shown)

        await user.press("escape", "r")
        assert user.told[-1] == ("information", "Wrote all languages")

    drive(project.folder, scenario, size=(100, 30))
    assert project.sql("SELECT language, target FROM translations ORDER BY ALL").rows() == [
        ("de", "Gute Nacht."), ("fr", "Bonne journée."), ("fr", "Bonne nuit."), ("fr", "Merci."),
    ]  # fmt: skip
