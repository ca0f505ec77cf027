import asyncio
import gc
import shutil
from itertools import product
from unittest.mock import AsyncMock, patch

import polars as pl
import pytest
from textual._compositor import Compositor

from corpusal import Project
from corpusal.demo.sample import generate_pairs
from corpusal.tui.app import CorpusalApp


class User:
    """Works the real app through its pilot. Each step ends when the app has come to rest."""

    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app
        self.told = []  # every toast, as (severity, message)
        notify = self.app.notify

        def record(message, *, severity="information", **options):
            self.told.append((severity, message))
            notify(message, severity=severity, **options)

        self.app.notify = record

    @property
    def screen(self):
        """What the terminal would show, as text."""
        strips = self.app.screen._compositor.render_strips()
        return "\n".join(strip.text.rstrip() for strip in strips).replace("\u00a0", " ")

    def find(self, selector):
        return self.app.screen.query_one(selector)

    def field(self, name):
        """The one that is displayed: several jobs' forms have fields of the same name."""
        fields = self.app.screen.query(f"#{name}")
        (shown,) = (f for f in fields if all(node.display for node in f.ancestors_with_self))
        return shown

    async def rest(self):
        def working():
            return [w for w in self.app.workers if w.group not in ("welcome", "polling")]

        calm = 0
        while calm < 2:
            while workers := working():
                await asyncio.gather(*(w.wait() for w in workers), return_exceptions=True)
                await asyncio.sleep(0.001)
            await self.pilot.pause(0.002)
            calm = 0 if working() or self._has_messages() else calm + 1

    def _has_messages(self):
        screen = self.app.screen
        nodes = self.app, *screen.walk_children(with_self=True)
        return not screen.is_mounted or any(node.message_queue_size for node in nodes)

    async def press(self, *keys):
        for key in keys:
            with patch("textual.app.wait_for_idle", AsyncMock()):  # 40 ms or more, at every key
                await self.pilot.press(key)
            await self.rest()
        assert self.screen  # it can be drawn

    async def resize(self, width, height):
        await self.pilot.resize_terminal(width, height)
        await self.rest()

    async def fill(self, **fields):
        for name, text in fields.items():
            self.field(name).focus().value = str(text)
        await self.rest()

    async def until(self, condition, *, rest=True):
        """For what another process does. `condition` is a function, or text to see."""
        tries = iter(range(300))
        while not (condition() if callable(condition) else condition in self.screen):
            assert next(tries, None) is not None, f"Still waiting for {condition}:\n{self.screen}"
            await asyncio.sleep(0.2)
        if rest:
            await self.rest()


@pytest.fixture
def drive(monkeypatch, tmp_path):
    """`drive(folder, scenario)` opens the app and awaits `scenario(user)`. Files go to tmp_path."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(CorpusalApp, "POLL_SECONDS", 0.4)
    monkeypatch.setattr("corpusal.tui.widgets.pick_detail._DEBOUNCE_SECONDS", 0.02)
    # Nobody sees the frames between two steps. `User.screen` draws those that count.
    monkeypatch.setattr(Compositor, "render_update", lambda it, **_: it._dirty_regions.clear())

    def drive(folder, scenario, *, size=(120, 36), opens=True, **options):
        async def run():
            app = CorpusalApp(folder, **options)
            app.animation_level = "none"
            async with app.run_test(size=size) as pilot:
                user = User(pilot)
                if opens:
                    opening = (w.wait() for w in app.workers if w.group == "welcome")
                    await asyncio.wait_for(asyncio.gather(*opening), 60)
                await user.rest()
                await scenario(user)
                assert not [told for told in user.told if "Unexpected" in told[1]]

        gc.disable()  # else each burst of widgets sets off a walk through every loaded library
        try:
            asyncio.run(run())
        finally:
            gc.enable()

    return drive


@pytest.fixture(scope="session")
def pool_folder(tmp_path_factory):
    """`pool_folder(files)` is a project whose pool has these files' lines, to be copied."""

    def make(files):
        folder = tmp_path_factory.mktemp("pool")
        project = Project.create(folder / "project", source="en", target="es", rate="0.10")
        for name, lines in files.items():
            (folder / name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
            project.add_pool(folder / name)
        return project.folder

    return make


@pytest.fixture(scope="session")
def stocked_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stocked")
    generate_pairs(1500, 1).write_csv(folder / "sample.tsv", separator="\t")
    project = Project.create(folder / "shop", source="en", target="es", rate="0.10", currency="EUR")
    project.add_corpus(folder / "sample.tsv", labeled=100, test=100)
    project.simulate(["random", "dwds"], words=300, rounds=2, train=False, name="trial")
    project.score("sss")
    project.select("dwds", words=300)
    project.topics()  # or each copy would find them anew
    return project.folder


@pytest.fixture
def stocked(stocked_folder, tmp_path):
    """A project of 1,500 sentences, with a simulation and a draft batch."""
    return Project(shutil.copytree(stocked_folder, tmp_path / "shop"))


@pytest.fixture(scope="session")
def delivered_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("delivered")
    project = Project.create(folder / "shop", source="en", target="es", rate="0.10", currency="EUR")
    with (project.folder / "corpusal.toml").open("a") as settings:
        settings.write(
            "\n[vendors]\nnorth = { rate = 0.10, bands = { 75 = 0.5 }, minimum = 1.50 }\n"
            "south = 0.20\n"
        )
    project = Project(project.folder)
    colours = {"red": "roja", "blue": "azul", "green": "verde", "white": "blanca"}
    things = {"door": "puerta", "box": "caja", "window": "ventana", "tent": "tienda"}
    pairs = {
        f"Please open the {colour} {thing}.": f"Por favor, abra la {cosa} {color}."
        for (colour, color), (thing, cosa) in product(colours.items(), things.items())
    }
    (folder / "pool.txt").write_text("\n".join(pairs))
    project.add_pool(folder / "pool.txt")
    project.select("random", sentences=16)
    project.split_batch(1, {"north": None, "south": None})
    project.export(folder / "out.tsv")
    for vendor, good, shifted in (("north", 3, 3), ("south", 2, 0)):
        picks = project.selections().filter(vendor=vendor).head(good + 2 + shifted)
        right = [pairs[source] for source in picks["source"]]
        copies = picks["source"][good : good + 2].to_list()
        targets = right[:good] + copies + right[good + 1 :][:shifted]
        comments = [None] * picks.height
        comments[good] = "A [b]brand[/b]?"
        rows = picks.select("source", id="sentence_id", order="order_reference")
        rows = rows.with_columns(target=pl.Series(targets), comment=pl.Series(comments))
        rows.write_csv(folder / f"{vendor}.tsv", separator="\t")
        # So short a run is not found for certain.
        with patch("corpusal.ledger.judging.find_shifted_runs") as find:
            find.return_value = [range(good + 2, picks.height)]
            project.import_translations(folder / f"{vendor}.tsv")
    return project.folder


@pytest.fixture
def delivered(delivered_folder, tmp_path):
    """Two orders, each of 8 sentences of 5 words.

    North has 3 rows accepted, and held are 2 copied sources and a shifted run of 3. South has 2
    accepted, 2 copied sources held, and 4 that have not come back.
    """
    return Project(shutil.copytree(delivered_folder, tmp_path / "shop"))
