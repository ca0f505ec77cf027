"""numba's kernels in an install that cannot be written."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

import corpusal


@pytest.fixture
def locked(tmp_path, monkeypatch):
    """A package, and a home, that are no place for a cache. Files stand where folders should, since
    permissions do not stop root."""
    package = tmp_path / "corpusal"
    shutil.copytree(Path(corpusal.__file__).parent, package, ignore=lambda *_: ["__pycache__"])
    (package / "text/__pycache__").touch()
    (tmp_path / "file").touch()
    (tmp_path / "tmp").mkdir()
    for name in ("HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"):
        monkeypatch.setenv(name, str(tmp_path / "file"))
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    monkeypatch.setattr(tempfile, "tempdir", None)
    monkeypatch.setitem(sys.modules, "numba", None)  # this process keeps its own settings
    return package


def chosen(package):
    from corpusal.runtime.kernel_cache import choose_kernel_cache

    choose_kernel_cache(package)
    return Path(os.environ["NUMBA_CACHE_DIR"])


@pytest.mark.parametrize("first", ["corpusal", "numba"])
def test_kernels_load_with_no_writable_home(locked, first):
    code = f"import {first}, corpusal.text.ngram_table as kernels; print(kernels.__file__)"
    run = subprocess.run([sys.executable, "-c", code], cwd=locked.parent, capture_output=True)
    assert (run.stderr, Path(run.stdout.decode().strip()).parents[1]) == (b"", locked)
    assert list(locked.parent.glob("tmp/corpusal-kernels-*/text_*"))


def test_the_users_own_folders_come_first(locked, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    assert chosen(locked) == tmp_path / "cache/numba"
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "mine"))
    assert chosen(locked) == tmp_path / "mine"


def test_a_writable_install_changes_nothing(locked, tmp_path):
    (locked / "text/__pycache__").unlink()
    assert (chosen(locked), list(tmp_path.glob("tmp/*"))) == (tmp_path / "file", [])


@pytest.mark.parametrize("is_link", [False, True])
def test_a_folder_that_others_could_fill_is_not_used(locked, tmp_path, is_link):
    usual = tmp_path / f"tmp/corpusal-kernels-{os.getuid()}"
    if is_link:
        usual.symlink_to(locked)
    else:
        usual.mkdir()
        usual.chmod(0o777)
    folder = chosen(locked)
    assert folder != usual and folder.stat().st_mode & 0o777 == 0o700
