"""`corpusal setup` with the real pip, in a fresh environment, from a folder of small wheels."""

import os
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

import packaging
import pytest

import corpusal
from corpusal.errors import MissingPartError, UsageError
from corpusal.runtime import install

pytestmark = pytest.mark.slow

METADATA = """Name: corpusal
Version: 1
Requires-Dist: not-wanted
Requires-Dist: torch>=2.6; extra == "neural"
Requires-Dist: ctranslate2>=4; extra == "neural"
Requires-Dist: fasttext; extra == "embed"
Requires-Dist: corpusal[cluster]; extra == "embed"
Requires-Dist: distributed; extra == "cluster"
"""


def wheel(folder, name, version, needs=""):
    info = f"{name}-{version}.dist-info"
    with zipfile.ZipFile(folder / f"{name}-{version}-py3-none-any.whl", "w") as file:
        requires = f"Requires-Dist: {needs}\n" if needs else ""
        head = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
        file.writestr(f"{info}/METADATA", head + requires)
        file.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        file.writestr(f"{info}/RECORD", "")


def test_setup_without_pip_keeps_torch_and_goes_on_past_a_failed_build(tmp_path):
    venv.create(tmp_path / "env", symlinks=True)
    [site] = tmp_path.glob("env/lib/*/site-packages")
    for package in (corpusal, packaging):
        (site / package.__name__).symlink_to(Path(package.__file__).parent)
    for name, text in [("corpusal-1", METADATA), ("torch-2.7", "Name: torch\nVersion: 2.7\n")]:
        (site / f"{name}.dist-info").mkdir()
        (site / f"{name}.dist-info/METADATA").write_text(f"Metadata-Version: 2.1\n{text}")
    (wheels := tmp_path / "wheels").mkdir()
    wheel(wheels, "fairseq", "0.12.2", needs="omegaconf<2.1")
    for name, version in [("torch", 3), ("ctranslate2", 4), ("ctranslate2", 5), ("distributed", 1)]:
        wheel(wheels, name, version)
    (tmp_path / "constraints.txt").write_text("ctranslate2==4\n")
    (tmp_path / "pip.py").write_text("raise SystemExit('a file of the current folder was run')")
    environment = {"PATH": "", "PIP_CONFIG_FILE": os.devnull, "PIP_NO_INDEX": "1"}
    environment |= {"PIP_FIND_LINKS": str(wheels), "PIP_CONSTRAINT": "constraints.txt"}
    environment |= {"PIP_DISABLE_PIP_VERSION_CHECK": "1"}

    def run(code):
        command = [tmp_path / "env/bin/python", "-Pc", f"from {install.__name__} import *; {code}"]
        return subprocess.run(
            command, env=environment, cwd=tmp_path, capture_output=True, text=True
        )

    assert "fasttext could not be installed. It needs a C++ compiler" in run("install()").stderr
    installed = {path.name.removesuffix(".dist-info") for path in site.glob("*.dist-info")}
    assert {name for name in installed if not name.startswith(("pip", "setuptools"))} == {
        *("corpusal-1", "torch-2.7", "ctranslate2-4", "distributed-1", "fairseq-0.12.2")
    }
    assert run("print(install(['neural']), len(plan()))").stdout == "[] 1\n"


def test_where_uv_made_the_environment_uv_installs(monkeypatch):
    monkeypatch.setattr(install, "find_spec", lambda _: None)
    monkeypatch.setattr(install.shutil, "which", lambda name: f"/bin/{name}")
    monkeypatch.setenv("PIP_CONSTRAINT", "pins.txt")
    uv = ["/bin/uv", "pip", "install", "--python", sys.executable, "--constraint=pins.txt"]
    assert install._installer() == uv


def test_a_missing_part_names_the_command_that_brings_it():
    install.require("neural", "Training")
    with pytest.raises(MissingPartError, match=r"ss-ce needs absent_module.*`corpusal setup hf`"):
        install.require("hf", "ss-ce", ["absent_module"])
    with pytest.raises(UsageError, match="Known: neural, embed"):
        install.plan(["nueral"])


def test_a_torch_below_the_bound_is_refused_and_left_in_place(monkeypatch, cli):
    version = install._version
    monkeypatch.setattr(install, "_version", lambda n: "2.5.1" if n == "torch" else version(n))
    monkeypatch.setattr(install, "_installer", pytest.fail)
    assert "torch 2.5.1 is installed" in cli("setup", "neural", code=1).stderr


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("raise AttributeError('no jit')", "AttributeError: no jit"),
        ("import os; os._exit(9)", "exit code 9"),
    ],
)
def test_setup_ends_by_loading_each_part(code, said, monkeypatch, write, cli):
    monkeypatch.syspath_prepend(write("site/fasttext.py", code).parent)
    write("site/faiss.py", "")
    write("site/distributed.py", "")
    result = cli("setup", "embed", "cluster", code=1)
    assert "embed is installed, but fasttext does not load" in result.stderr
    assert said in result.stderr
    assert "installed" not in result.stdout.lower()
    assert cli("setup", "cluster").stdout == "Already installed: cluster.\n"


def test_fairseq_loads_where_torch_has_no_torchscript():
    code = "import torch; vars(torch.jit).pop('script', None)\n"
    code += "import corpusal.engines.fairseq.compat; assert not hasattr(torch.jit, 'script')"
    subprocess.run([sys.executable, "-c", code], check=True)
