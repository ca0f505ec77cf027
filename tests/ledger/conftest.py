import shutil

import pytest

from corpusal import Project

SOURCES = ["Open the door", "Close the window", "Wait for me", "Read this book", "Sing a song"]
TARGETS = ["Abre la puerta", "Cierra la ventana", "Espérame", "Lee este libro", "Canta algo"]


@pytest.fixture(scope="session")
def five_sentences(tmp_path_factory):
    folder = tmp_path_factory.mktemp("five")
    project = Project.create(folder / "project", source="en", target="es", rate="0.10")
    for name, lines in (("u.en", SOURCES), ("u.es", TARGETS)):
        (folder / name).write_text("\n".join(lines) + "\n", "utf-8")
    project.add_pool(folder / "u.en", folder / "u.es")
    return folder


@pytest.fixture
def pooled(five_sentences, tmp_path):
    """Makes a project with the five sentences in its pool, and more lines in its settings."""

    def make(top="", tables=""):
        shutil.copytree(five_sentences, tmp_path, dirs_exist_ok=True)
        settings = tmp_path / "project" / "corpusal.toml"
        settings.write_text(f"{top}\n{settings.read_text()}\n{tables}")
        return Project(settings.parent)

    return make


@pytest.fixture
def sent(pooled, tmp_path, once):
    """Sentences 1 to 4 are out in batch 1."""

    def make():
        project = pooled()
        project.select("random", sentences=4, where="id <= 4")
        project.export(tmp_path / "out.tsv")

    return once(make)


@pytest.fixture
def answer(tmp_path):
    """Fills in an exported table as a translator would: all of it, or the targets given by id."""
    import polars as pl

    def answer(exported, name, targets=None, *, without=()):
        targets = dict(enumerate(TARGETS, 1)) if targets is None else targets
        rows = pl.read_csv(tmp_path / exported, separator="\t", infer_schema=False)
        target = (
            pl.col("id").cast(int).replace_strict(targets, default=None, return_dtype=pl.String)
        )
        rows.with_columns(target=target).drop(without).write_csv(tmp_path / name, separator="\t")
        return tmp_path / name

    return answer
