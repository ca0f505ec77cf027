"""Time the Returns page with 50,000 held rows.

    python benchmarks/tui_returns.py TEXT_FILE

TEXT_FILE has at least 60,000 English lines. Each comes back as a copy of itself, and so is held.
"""

import argparse
import asyncio
import tempfile
import time
from itertools import islice
from pathlib import Path

from textual.events import Key

from corpusal import Project
from corpusal.tui.app import CorpusalApp

ROWS = 50_000
STEPS = {
    "open the page": ["0"],
    "next screen": ["pagedown"],
    "mark a row": ["space"],
    "ask to accept it": ["y"],
    "accept it, and reload": ["enter"],
    "search, for a letter": ["slash", "e"],
    "clear the search": ["backspace", "enter"],
    "mark all": ["a"],
    "ask to accept all": ["y"],
    "accept all, and reload": ["enter"],
}


def prepare(folder, text):
    with text.open(encoding="utf-8") as lines:
        (folder / "pool.txt").write_text("".join(islice(lines, 60_000)), encoding="utf-8")
    project = Project.create(folder / "project", source="en", target="es", rate="0.10")
    project.add_pool(folder / "pool.txt")
    project.select("random", sentences=ROWS)
    copies = project.selections().select("source", id="sentence_id", target="source")
    copies.write_parquet(folder / "copies.parquet")
    print(f"{project.import_translations(folder / 'copies.parquet').held:,} rows held")
    return project


async def measure(project):
    app = CorpusalApp(project.folder)

    async def rest():
        calm = 0
        while calm < 3:
            await asyncio.sleep(0.005)
            is_busy = any(worker.group != "polling" for worker in app.workers)
            is_busy |= not app.page or app.page._stale  # it has not begun to read yet
            calm = 0 if is_busy else calm + 1
        app.screen._compositor.render_strips()

    async with app.run_test(size=(160, 48)) as pilot:
        await rest()
        for name, keys in STEPS.items():
            wall, cpu = time.perf_counter(), time.process_time()
            for key in keys:
                app.post_message(Key(key, key if len(key) == 1 else None))
                await pilot.pause(0)
                await rest()
            wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
            print(f"{name:<24}{wall:6.2f} s{cpu:6.2f} s of CPU")
    print(f"{project.returns(status='accepted').height:,} rows accepted")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path)
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(measure(prepare(Path(folder), parser.parse_args().text)))


if __name__ == "__main__":
    main()
