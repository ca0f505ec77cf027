"""`corpusal tui`."""

from importlib import import_module

from corpusal.cli.options import project_folder, project_target


def tui() -> None:
    """Run the whole loop in the terminal UI. Where there is no project, it makes one."""
    app = import_module("corpusal.tui.app")  # tui/ is beside this package until it is installed
    app.CorpusalApp(project_folder.get(), target=project_target.get()).run()
