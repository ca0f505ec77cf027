"""Makes format-11.tar.xz. Run it with the corpusal of commit d87c4aa: `python make_format_11.py`.

The archive holds a project with its second copy, its input files, every public view as that release
showed it, and `fork.duckdb`, the database of a copy that went its own way. All the text is made up.
"""

import shutil
import tarfile
import tempfile
from contextlib import chdir
from pathlib import Path

import polars as pl

from corpusal import Project
from corpusal.demo.sample import generate_pairs

HERE = Path(__file__).resolve().parent
VENDORS = """
[vendors]
north = { rate = 0.10, bands = { 75 = 0.5 }, minimum = 5, post_editing_rate = 0.04 }
south = 0.20
"""
SUPPORT = [
    "Write to draft@example.org today.",
    "Nobody has answered pool@example.org since last week.",
    "The spare valve is kept in the second drawer.",
    "This line was turned down for good.",
]
TICKETS = [
    "customer,text",
    'Odalys Brennecke,"Hi, this is Odalys Brennecke and my parcel never came."',
    "Tobiah Wrenfield,Please send the new card to 14 Larkspur Lane.",
    "Tobiah Wrenfield,The app closes whenever the camera starts.",
]


def write(name, lines):
    Path(name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return name


def make_shop():
    pairs = generate_pairs(300, seed=5)
    references = dict(pairs.select("source", "target").rows())
    Project.create("shop", source="en", target="es", currency="EUR")
    with Path("shop/corpusal.toml").open("a") as settings:
        settings.write(VENDORS)
    project = Project("shop")
    files = write("corpus.en", pairs["source"]), write("corpus.es", pairs["target"])
    project.add_corpus(*files, labeled=60, test=20)
    project.holdout(dev=5)
    project.add_pool(write("support.txt", SUPPORT))
    project.add_pool(write("tickets.csv", TICKETS))
    project.add_glossary(write("terms.csv", ["en,es", "the,inexistente"]))
    project.exclude("source LIKE '%pool@%'", reason="private: asked to be forgotten")
    project.exclude("source LIKE '%turned down%'", reason="rejected")
    project.mask()

    def send(size, name, **terms):
        project.select("random", sentences=size, where="origin = 'corpus.en'", **terms)
        rows = project.selections().select(id="sentence_id", source="source")
        rows = rows.with_columns(target=pl.col("source").replace_strict(references))
        rows.write_csv(name, separator="\t")
        return rows

    rows = send(40, "north.tsv", vendor="north")
    project.export("out-1.tsv", due="2031-01-31")
    shifted = pl.concat([rows["target"][:10], rows["target"][11:31], rows["target"][30:]])
    rows.with_columns(target=shifted).write_csv("north.tsv", separator="\t")
    project.import_translations("north.tsv")

    rows = send(4, "drafts.tsv", vendor="north")
    project.export("out-2.tsv", drafts="drafts.tsv")
    project.reject(2, rows["id"][:1])  # whose refill has not gone out

    send(3, "unpriced.tsv")
    project.export("out-3.tsv")
    project.import_translations("unpriced.tsv")

    send(4, "south.tsv", vendor="south")
    project.export("out-4.tsv")
    project.select("random", sentences=3, where="origin = 'tickets.csv'", vendor="south")
    fork = Project(shutil.copytree("shop", "fork"))
    fork.update_order(4, invoiced=1)
    shutil.move("fork/corpusal.duckdb", "fork.duckdb")
    shutil.rmtree("fork")
    project.import_translations("south.tsv")
    return project


if __name__ == "__main__":
    home = Path(tempfile.gettempdir(), "format-11")
    home.mkdir()
    with chdir(home):
        project = make_shop()
        (views := Path("views", "shop")).mkdir(parents=True)
        for view in project.views():
            project.sql(f"FROM {view}").write_parquet(views / f"{view}.parquet")
        shutil.rmtree(project.folder / "cache")
    with tarfile.open(HERE / "format-11.tar.xz", "w:xz") as archive:
        archive.add(home, "format-11")
    shutil.rmtree(home)
