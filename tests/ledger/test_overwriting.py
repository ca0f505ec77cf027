"""A file is replaced only if it is byte for byte what corpusal wrote there, or with --force."""

import pytest

from corpusal import Project
from corpusal.errors import InputError, OverwriteError

WRITERS = {
    "export": lambda project, path, **force: project.export(path, **force),
    "labeled": lambda project, path, **force: project.export(path, labeled=True, **force),
    "fill": lambda project, path, **force: project.fill(path, **force),
    "query": lambda project, path, **force: project.export_query("SELECT 1", path, **force),
    "snapshot": lambda project, path, **force: project.snapshot(path, **force),
    "queries": lambda project, path, **force: project.import_translations(
        path.with_name("out.tsv"), queries=path, dry_run=True, **force
    ),
}


@pytest.mark.slow
def test_every_command_keeps_the_one_rule(sent, tmp_path):
    sent.enter_translations({1: "Abre la puerta"})
    for name, write in WRITERS.items():
        path = tmp_path / f"{name}.tsv"
        write(sent, path)
        write(sent, path)
        path.write_bytes(changed := path.read_bytes() + b"\xff work that cannot be parsed")
        with pytest.raises(OverwriteError, match="has changed since"):
            write(sent, path)
        assert path.read_bytes() == changed
        write(sent, path, force=True)
        assert path.read_bytes() != changed
        with pytest.raises(InputError, match="own files"):
            write(sent, sent.folder / "models" / "a.tsv", force=True)


def test_no_aligned_file_is_written_if_one_of_them_may_not_be(sent, write, tmp_path):
    sent.enter_translations({1: "Abre la puerta"})
    unnamed = write("train.es", "somebody's")
    with pytest.raises(OverwriteError, match=r"train\.es: it exists already"):
        sent.export(tmp_path / "train.txt", labeled=True)
    assert [*tmp_path.glob("train*")] == [unnamed] and unnamed.read_text() == "somebody's"


def test_a_renamed_project_knows_its_exports_from_its_inputs(project, write, tmp_path):
    project.add_labeled(write("project/memory.tsv", ["Good day\tBuen día"]))
    project.export(project.folder / "train.tsv", labeled=True)
    renamed = Project(project.folder.rename(tmp_path / "renamed"))
    renamed.export(renamed.folder / "train.tsv", labeled=True)
    with pytest.raises(OverwriteError):
        renamed.export(renamed.folder / "memory.tsv", labeled=True)


def test_a_batchs_tsv_has_no_formula_and_training_text_is_exact(project, write, tmp_path):
    project.add_pool(write("u.txt", ["=Total sum"]))
    project.select("random", sentences=1)
    assert "\t'=Total sum" in project.export(tmp_path / "out.tsv").files[0].read_text()
    project.enter_translations({1: "=Suma total"})
    (pairs,) = project.export(tmp_path / "train.tsv", labeled=True).files
    assert pairs.read_text().endswith("1\t=Total sum\t=Suma total\n")
