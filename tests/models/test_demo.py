import subprocess
import sys

import pytest

from corpusal import Project

pytestmark = pytest.mark.slow

WITHOUT_TORCH = """
import sys
sys.modules.update(dict.fromkeys(["torch", "fairseq", "ctranslate2", "sentencepiece"]))
from corpusal.demo import preparation as demo
demo._SAMPLE_PAIRS = 1000
from corpusal.cli import main
main()
"""


def test_without_torch_it_leaves_curves_and_an_open_batch(tmp_path):
    (tmp_path / "corpusal-demo").mkdir()  # an earlier one is left alone
    command = [sys.executable, "-c", WITHOUT_TORCH, "demo"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    assert "synthetic" in run.stdout
    assert "corpusal setup" in run.stdout
    project = Project(tmp_path / "corpusal-demo-2")
    assert (project.folder / "reports" / "coverage" / "report.html").is_file()
    assert [batch.is_open for batch in project.batches()] == [False, True]
    mail = project.sql("SELECT DISTINCT flag FROM sentences WHERE source LIKE 'Your parcel%'")
    assert mail.rows() == [(None,)]
    project.fill(tmp_path / "returned.tsv")
    # So small a pool runs out of health text, and a line in Spanish may be bought.
    returned = project.import_translations(tmp_path / "returned.tsv", accept_copies=True)
    assert returned.words == project.batch().words


@pytest.mark.parametrize(
    ("names", "lengths", "message"),
    [
        (("a.en", "a.fr"), (300, 299), "300 lines"),
        (("a.en", "a.fr"), (20, 20), "at least 200"),
        (("a.txt", "b.gz"), (300, 300), "Give --source and --target"),
    ],
)
def test_unfit_data_leaves_no_folder(cli, write, tmp_path, names, lengths, message):
    files = [write(name, ["A line."] * length) for name, length in zip(names, lengths, strict=True)]
    assert message in cli("demo", tmp_path / "new", "--data", *files, code=1).stderr
    assert not (tmp_path / "new").exists()
