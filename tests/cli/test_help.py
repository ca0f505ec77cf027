import contextvars
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from corpusal.cli import app
from corpusal.cli.options import project_target


def help_of(*words):
    result = CliRunner().invoke(app, [*words, "--help"], env={"COLUMNS": "120"})
    assert result.exit_code == 0, result.output
    return result.output


@pytest.mark.parametrize("words", [(), ("select",), ("add",), ("add", "pool"), ("setup",)])
def test_flags_show_no_type(words):
    shown = help_of(*words)
    assert "--help" in shown
    assert "bool" not in shown.lower()


def test_options_with_a_value_keep_its_name():
    assert "FOLDER" in help_of("setup")


def test_commands_stand_in_the_order_of_the_work():
    rows = [line.split()[1] for line in help_of().splitlines() if line.startswith("│ ")]
    work = ["init", "add", "aim", "select", "batch", "export", "import", "evaluate", "simulate"]
    assert [name for name in rows if name in work] == work


def test_a_mistyped_command_gets_a_suggestion():
    assert "Did you mean 'select'" in CliRunner().invoke(app, ["selct"]).output


def test_only_the_command_that_runs_is_imported():
    code = (
        "import sys; from corpusal.cli import app; app(['sql', '-h'], standalone_mode=False);"
        "print(*sys.modules)"
    )
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    loaded = set(run.stdout.split())
    assert "corpusal.cli.query" in loaded
    assert not loaded & {"corpusal.cli.adding", "corpusal.cli.models", "corpusal.cli.project"}


def test_the_target_before_the_command_is_not_the_target_of_init(tmp_path):
    words = ["--target", "de", "init", str(tmp_path / "new"), "--source", "en", "--target", "fr"]
    context = contextvars.copy_context()
    assert context.run(CliRunner().invoke, app, words).exit_code == 0
    assert context[project_target] == "de"
    assert '"fr"' in (tmp_path / "new" / "corpusal.toml").read_text()
