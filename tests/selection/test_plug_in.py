import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

EXAMPLE = Path(__file__).parents[2] / "docs" / "examples" / "longest-first"


def test_the_documented_plug_in_works_once_installed(cli, project, write, tmp_path, monkeypatch):
    source, site = shutil.copytree(EXAMPLE, tmp_path / "source"), tmp_path / "site"
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--quiet"]
    pip = [sys.executable, "-m", "pip", "install", *offline, "--target", site, source]
    subprocess.run(pip, check=True, capture_output=True)
    monkeypatch.syspath_prepend(site)

    project.add_pool(
        write("u.txt", ["A short one", "A rather longer one", "The longest one of all"])
    )
    cli("select", "--strategy", "longest", "--sentences", 1)
    cli("select", "--strategy", "longest", "--sentences", 1, "--set", "cap=5")
    bought = project.sql("SELECT source, score FROM selections ORDER BY batch").rows()
    assert bought == [("The longest one of all", 22), ("A short one", 5)]
    assert project.batch().signature.startswith("strategy:longest|cap:5|")
