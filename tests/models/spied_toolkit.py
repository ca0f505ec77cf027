"""The engines' word-table toolkit, keeping a record of all that it is shown.

While the project holds a file `hold-N`, training on N pairs or more waits.
"""

import json
import runpy
import sys
import time
from pathlib import Path

if __name__ == "__main__":
    project = Path(sys.argv.pop(1))
    action, _, *paths = sys.argv[1:]
    inputs = paths[:1] if action == "translate" else paths
    shown = [Path(path).read_text(encoding="utf-8").splitlines() for path in inputs]
    record = project / "calls.jsonl"
    with record.open("a") as file:
        file.write(json.dumps([action, *shown]) + "\n")
    while action == "train" and any(
        len(shown[0]) >= int(hold.name[5:]) for hold in project.glob("hold-*")
    ):
        (project / "waiting").touch()
        time.sleep(0.05)
    toolkit = Path(__file__).parents[1] / "engines" / "word_table.py"
    runpy.run_path(str(toolkit), run_name="__main__")
