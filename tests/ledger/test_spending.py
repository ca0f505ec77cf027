from decimal import Decimal

import pytest

from corpusal import Project

VENDORS = "[vendors]\n'<b>north' = { rate = 0.20, minimum = 1.00 }\nsouth = 0.10\n"


@pytest.fixture
def spent(pooled, answer, tmp_path, once):
    """North's 9 words came in two deliveries, a month apart. South has sent 3 of its 6."""

    def make():
        project = pooled(tables=VENDORS)
        for vendor, where in (("<b>north", "id <= 3"), ("south", "id > 3")):
            project.select("random", sentences=3, where=where, vendor=vendor)
            project.export(tmp_path / f"{vendor[-5:]}.tsv")
        project.import_translations(answer("north.tsv", "a.tsv", {1: "Abre la puerta"}))
        project.import_translations(answer("north.tsv", "b.tsv"))
        project.import_translations(answer("south.tsv", "c.tsv", {4: "Lee este libro"}))
        with project._database.writing() as db:
            db.run(
                "UPDATE private.action SET created_at = '2020-01-31' WHERE summary LIKE 'a.tsv%'"
            )

    return once(make)


def test_spending_adds_up_every_way(spent):
    columns = "words", "cost", "words_out", "committed"
    rows = [(9, Decimal("1.8"), 0, Decimal("1.8")), (3, Decimal("0.3"), 3, Decimal("0.6"))]
    assert spent.spending().select(columns).rows() == rows
    assert spent.spending("vendor").select(columns).rows() == rows
    months = spent.spending("period")
    assert months.row(0) == ("2020-01", 1, 3, 1)  # the minimum, and not 0.60
    assert months.row(1)[1:] == (3, 9, Decimal("1.1"))
    assert months["cost"].sum() == spent.status().spent


@pytest.mark.slow
def test_the_live_report_opens_with_what_a_manager_must_act_on(spent):
    path = spent.folder / "corpusal.toml"
    path.write_text(f"budget = 2.45\n{path.read_text()}")
    project, (north, south) = Project(spent.folder), spent.orders()
    project.update_order(north.reference, invoiced="2.00")
    project.update_order(south.reference, due="2020-02-01", invoiced="0.30")
    opening = project.report("live").read_text().partition('<table class="facts">')[0]
    for shown in (
        "Buy no more: the budget is spent.",
        "0.05 is left of the budget of 2.45.",
        "north) is invoiced at 2.00, but there is 1.80 to pay.",
        f"{south.reference} (south) is overdue since 2020-02-01, with 3 words still out.",
    ):
        assert shown in opening
    assert opening.count("invoiced") == 1


@pytest.mark.slow
def test_the_live_report_shows_money_with_or_without_scores(spent, write):
    page = spent.report("live").read_text()
    for shown in (
        "By vendor",
        "&lt;b&gt;north",
        "2020-01",
        "2.10",
        "2.40",
        "u.en 100%",
        "No quality",
    ):
        assert shown in page
    assert "<b>north" not in page

    spent.add_test(write("t.en", ["A bird sings."]), write("t.es", ["Un pájaro canta."]))
    spent.evaluate_scores(write("scores.txt", [0.75]), metric="comet")
    report = spent.report("live")
    assert "<td>12</td><td>2.10</td>\n    <td>0.7500</td>" in report.read_text()
    assert report.with_name("spending-by-period.csv").exists()
    assert report.with_name("test-comet.png").exists()


def test_words_at_no_rate_have_no_cost(pooled, tmp_path):
    path = pooled().folder / "corpusal.toml"
    path.write_text(path.read_text().replace("rate = 0.10", ""))
    project = Project(path.parent)
    project.select(sentences=1)
    assert project.spending().select("words_out", "cost", "committed").rows() == [(3, None, None)]
