import numpy as np
import polars as pl
import pytest
from lxml import html

from corpusal.errors import InputError
from corpusal.reports.curves import POINT_SCHEMA, curve_table, make_charts
from corpusal.reports.page import write_report
from corpusal.reports.summary import summary_table
from corpusal.text.display import saving

NOISE = np.linspace(-1, 1, 1000)


def points(strategy, values, *, seed=1, metric="bleu", test_set="test", step=1000, start=0):
    rows = [
        {
            "test_set": test_set,
            "metric": metric,
            "strategy": strategy,
            "seed": seed,
            "iteration": i,
            "sentences_bought": i * step // 10,
            "words_bought": i * step,
            "pairs": 100 + i * step // 10,
            "value": value,
            "signature": "nrefs:1",
            "resampled": (value + NOISE).tolist(),
        }
        for i, value in enumerate(values, start)
    ]
    return pl.DataFrame(rows, schema=POINT_SCHEMA)


def summary(*frames):
    table = summary_table(make_charts(pl.concat(frames)))
    return {row["strategy"]: row for row in table.to_dicts()}


@pytest.mark.parametrize(("metric", "sign"), [("bleu", 1), ("ter", -1)])
def test_means_and_savings_worked_by_hand(metric, sign):
    def curve(strategy, *values, **more):
        return points(strategy, [50 + sign * value for value in values], metric=metric, **more)

    rows = summary(
        curve("random", 0, 10, 20),
        curve("good", 0, 16, 24),
        curve("bad", 0, 8, 12),
        curve("ceiling", 22, start=1, step=9000),
    )
    assert list(rows) == ["random", "bad", "good"]
    assert (rows["good"]["mean"], rows["good"]["gain"]) == (50 + sign * 20, sign * 5)
    assert (rows["good"]["words_to_match"], rows["good"]["saving"]) == (1500, 0.25)
    assert rows["good"]["saving_low"] == pytest.approx(0.25)  # the draws are paired
    assert rows["good"]["p_value"] == 1 / 1001
    assert rows["good"]["ceiling_share"] == pytest.approx(275 / 1000)
    assert rows["bad"]["words_to_match"] is None
    assert rows["bad"]["saving"] == pytest.approx(1 - 2000 / 1200)
    assert (rows["good"]["gain_low"], rows["good"]["gain_high"]) == pytest.approx([sign * 5] * 2)


def test_a_final_score_is_priced_on_the_further_curve_of_random():
    frames = points("random", [0, 10, 14, 16]), points("good", [0, 12]), points("lc", [0, 11])
    good = summary(*frames)["good"]
    assert (good["gain"], good["words_to_match"]) == pytest.approx((2, 1000 * 10 / 12))
    assert good["saving"] == pytest.approx(1 - 1000 / 1500)
    against_lc = summary_table(make_charts(pl.concat(frames)), "lc")
    assert against_lc["gain"].to_list() == [-1, 1, None]


def test_a_strategy_that_stalls_or_collapses_saves_nothing():
    rows = summary(
        points("random", [10, 12, 15, 20, 25]),
        points("stalls", [10, 15, 15, 15, 15]),
        points("collapses", [10, 13, 16, 14, 11]),
        points("harms", [10, 9, 9, 9, 9]),
    )
    assert [rows[name]["saving"] for name in ("stalls", "collapses", "harms")] == [-1, -7, None]


def test_random_is_not_charged_for_words_after_it_levelled_off():
    rows = summary(points("random", [0, 20, 20]), points("same", [0, 20, 20]))
    assert (rows["same"]["saving"], rows["same"]["p_value"]) == (0, 1)


def test_means_cover_only_the_rounds_that_all_have_finished():
    rows = summary(points("random", [0, 10]), points("ahead", [0, 12, 30]))
    assert (rows["ahead"]["rounds"], rows["ahead"]["mean"], rows["ahead"]["final"]) == (1, 12, 12)
    assert summary(points("random", [5]))["random"]["mean"] is None


def test_seeds_are_averaged_and_widen_the_interval():
    (one,) = curve_table(make_charts(points("random", [10]))).to_dicts()
    both = pl.concat([points("random", [10]), points("random", [16], seed=2)])
    (two,) = curve_table(make_charts(both)).to_dicts()
    assert (one["low"], one["high"]) == pytest.approx((9.05, 10.95), abs=1e-3)
    assert (two["seeds"], two["value"]) == (2, 13)
    assert two["low"] < 10 < 16 < two["high"]


def test_the_page_is_self_contained_and_keeps_names_as_text(tmp_path):
    name = "=<script>$x^$/../y"
    frame = pl.concat(
        [points("random", [5, 9], test_set=name), points("lc", [5, 11], test_set=name)]
    )
    path = write_report(frame, tmp_path, title="<b>run</b>", facts={"Engine": "<i>"})
    page = html.parse(path)
    assert page.xpath("//script | //b | //i | //link | //@href") == []
    assert [source[:19] for source in page.xpath("//@src")] == ["data:image/svg+xml;"]
    assert page.xpath("//h2/text()")[0] == f"Test set: {name}"
    assert page.xpath("//td[@class='best']/text()") == ["11.00", "11.00"]
    assert (tmp_path / "script-x-y-bleu.png").read_bytes().startswith(b"\x89PNG")
    assert pl.read_csv(tmp_path / "summary.csv").select("test_set", "mean").rows() == [
        (f"'{name}", 9),
        (f"'{name}", 11),
    ]
    with pytest.raises(InputError, match="cannot be written"):
        write_report(frame.head(0), path, title="", facts={})


def test_a_great_loss_is_not_shown_as_a_figure():
    shown = [saving(share) for share in (0.26, -0.001, -0.35, -7.47, None)]
    assert shown == ["26%", "0%", "-35%", "<-100%", "–"]
