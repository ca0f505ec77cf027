import pytest
from typer.testing import CliRunner

from corpusal.cli import app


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
