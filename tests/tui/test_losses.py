import polars as pl

from corpusal.tui.losses import loss_lines


def test_trainings_side_by_side_get_a_line_each():
    earlier = [(100, 5.0), (600, 1.0)]
    interleaved = [(10, 8.0), (40, 6.0), (12, 9.0), (50, 5.0), (20, 7.0), (30, float("nan"))]
    points = pl.DataFrame(earlier + interleaved, ["done", "value"], orient="row")
    first, second = loss_lines(points.with_columns(figure=pl.lit("loss")))
    assert (first.x, first.y) == ((10, 40, 50), (8, 6, 5))
    assert (second.x, second.y) == ((12, 20), (9, 7))
