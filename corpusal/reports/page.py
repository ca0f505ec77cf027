"""The report on disk: one page that needs nothing else, with its pictures and tables beside it."""

import re
from base64 import b64encode
from collections.abc import Mapping, Sequence
from importlib.resources import files
from pathlib import Path

import jinja2
import polars as pl

from corpusal import __version__
from corpusal.formats.output import Guard, writing
from corpusal.metrics import label_of, places_for
from corpusal.models.records import BASELINE, CheckedModel
from corpusal.planning.records import Language
from corpusal.reports.curves import Chart, curve_table, make_charts
from corpusal.reports.money import Money
from corpusal.reports.plots import choose_looks, draw
from corpusal.reports.summary import summary_table
from corpusal.runtime.progress import task
from corpusal.settings import Settings
from corpusal.text.display import money as as_money
from corpusal.text.display import saving

PAGE = "report.html"


def write_report(
    points: pl.DataFrame,
    folder: Path,
    *,
    title: str,
    facts: Mapping[str, str],
    leading: str = "bleu",
    against: str = BASELINE,
    money: Money | None = None,
    checked: Sequence[CheckedModel] = (),
    opening: Sequence[str] = (),
    guard: Guard | None = None,
) -> Path:
    """Write the page for `points` (see `POINT_SCHEMA`). `opening` and `facts` stand first."""
    charts = make_charts(points, leading)
    summary = summary_table(charts, against)
    tables = {"summary": summary, "curves": curve_table(charts), "points": points.drop("resampled")}
    if money is not None:
        tables |= {f"spending-by-{by}": table for by, table in money.tables.items()}
    contents = {f"{name}.csv": _csv(table) for name, table in tables.items()}
    looks = choose_looks(charts)
    pictures = []
    with task("Drawing", len(charts), "charts") as progress:
        for chart, stem in zip(charts, _file_stems(charts), strict=True):
            drawn = draw(chart, looks, money.price if money else None)
            contents |= {f"{stem}.{kind}": picture for kind, picture in drawn.items()}
            pictures.append(b64encode(drawn["svg"]).decode())
            progress.advance()
    sections = [_section(*each, summary, money) for each in zip(charts, pictures, strict=True)]
    page = _render(
        "page.html",
        title=title,
        opening=opening,
        facts=facts,
        sections=sections,
        checked=checked,
        against=against,
        spending=money and {by: table.to_dicts() for by, table in money.tables.items()},
        currency=money and money.currency,
    )
    with writing(folder, guard) as outputs:
        for name, content in (contents | {PAGE: page.encode()}).items():
            outputs.open(folder / name).write(content)
    return folder / PAGE


def write_languages(
    languages: Sequence[Language],
    links: Mapping[str, str],
    folder: Path,
    *,
    title: str,
    settings: Settings,
    guard: Guard,
) -> Path:
    metric = settings.metric
    page = _render(
        "languages.html",
        title=title,
        languages=languages,
        links=links,
        settings=settings,
        total=sum(language.cost or 0 for language in languages),
        metric=label_of(metric),
        places=places_for(metric, max(language.score or 0 for language in languages), 1),
    )
    with writing(folder, guard) as outputs:
        outputs.open(folder / PAGE).write(page.encode())
    return folder / PAGE


def _render(template: str, **values: object) -> str:
    loader = jinja2.FunctionLoader(lambda name: (files(__package__) / name).read_text("utf-8"))
    environment = jinja2.Environment(
        loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    shared = {"money": as_money, "saving": saving, "version": __version__}
    return environment.get_template(template).render(values | shared)


def _section(
    chart: Chart, picture: str, summary: pl.DataFrame, money: Money | None
) -> dict[str, object]:
    rows = summary.filter(test_set=chart.test_set, metric=chart.metric)
    means, places = rows["mean"], places_for(chart.metric, chart.curves[0].value.max(), 2)
    return {
        "test_set": chart.test_set,
        "label": label_of(chart.metric),
        "form": f"{{:z.{places}f}}",
        "signed": f"{{:+z.{places}f}}",
        "steps": money and money.steps(chart),
        "signature": chart.signature,
        "picture": picture,
        "rows": rows.to_dicts(),
        "best": means.min() if chart.lower_is_better else means.max(),
        "compared": rows["gain"].is_not_null().any(),
        "ceiling": chart.ceiling and chart.ceiling.value[-1],
    }


def _file_stems(charts: list[Chart]) -> list[str]:
    """Test sets are named by users: keep the names safe, and apart where case does not count."""
    names: dict[str, str] = {}
    for test_set in dict.fromkeys(chart.test_set for chart in charts):
        name = re.sub(r"[^\w-]+", "-", test_set.lower())[:60].strip("-") or "test"
        while name in names.values():
            name += "_"
        names[test_set] = name
    return [f"{names[chart.test_set]}-{chart.metric}" for chart in charts]


def _csv(table: pl.DataFrame) -> bytes:
    never_a_formula = pl.col(pl.String).str.replace(r"^([=+\-@])", "'$1")
    return table.with_columns(never_a_formula).write_csv().encode()
