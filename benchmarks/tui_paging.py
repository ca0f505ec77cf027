"""Time the terminal UI on a large project against a small one.

    corpusal demo small --no-train
    python benchmarks/tui_paging.py small LARGE_PROJECT

Both need a batch. Each run is a new process that drives the real app at 160x48, without a
terminal. A step ends when its rows have been read and drawn.
"""

import argparse
import asyncio
import json
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

SCREENS = 13  # turned on the Corpus page: enough to pass the end of a fetch
SLOW_READS = ("_look_up", "_draw_histograms")  # fill the side of the Batches page in later


async def measure(folder):
    started = time.perf_counter()
    from textual.events import Key

    from corpusal.tui.app import CorpusalApp

    app, seconds = CorpusalApp(folder), {}

    async def rest(until=lambda: True, but=SLOW_READS):
        calm = 0
        while calm < 3:
            await asyncio.sleep(0.002)
            is_busy = any(worker.group not in ("polling", *but) for worker in app.workers)
            calm = calm + 1 if app.page and not is_busy and until() else 0
        app.screen._compositor.render_strips()

    async def step(name, key, until, times=1):
        began = time.perf_counter()
        for _ in range(times):
            before = state()
            app.post_message(Key(key, key if len(key) == 1 else None))
            await rest(lambda: until(before))  # noqa: B023 (awaited at once)
        seconds[name] = (time.perf_counter() - began) / times
        return began

    def state():
        return getattr(app.focused, "current", None)

    def moved(before):
        return state() not in (None, before)

    async with app.run_test(size=(160, 48)):
        await rest(lambda: len(app.screen.query_one("#history").rows))
        seconds["open the app"] = time.perf_counter() - started
        await step("open Corpus", "6", moved)
        await step("Corpus: next screen", "pagedown", moved, SCREENS)
        await step("Corpus: to the end", "end", moved)
        await step("Corpus: previous screen", "pageup", moved, SCREENS)
        began = await step("open Batches", "4", moved)
        await rest(but=())
        seconds["  with histograms, ranks, nearest"] = time.perf_counter() - began
        await step("Batches: next screen", "pagedown", moved, 5)
        await rest(but=())
        middle = app.project.sentences(backward=True, limit=1)["id"][0] // 2
        began = time.perf_counter()
        for page in range(5):
            app.project.sentences(start=middle + 500 * page, limit=500)
        seconds["one fetch alone (500 rows)"] = (time.perf_counter() - began) / 5
    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("small", type=Path)
    parser.add_argument("large", type=Path, nargs="?")
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    if arguments.large is None:
        print(json.dumps(asyncio.run(measure(arguments.small))))
        return
    small, large = [], []
    for _ in range(arguments.runs):
        for runs, folder in ((small, arguments.small), (large, arguments.large)):
            runs.append(json.loads(subprocess.check_output([sys.executable, __file__, folder])))
            print(folder, runs[-1], file=sys.stderr)
    print(f"{'median, ms':34}{'small':>8}{'large':>8}{'ratio':>8}")
    for name in small[0]:
        ours, theirs = (1000 * median(run[name] for run in runs) for runs in (small, large))
        print(f"{name:34}{ours:8.0f}{theirs:8.0f}{theirs / ours:8.2f}")


if __name__ == "__main__":
    main()
