import asyncio
import shutil

import pytest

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
        def is_busy():
            return any(worker.group not in ("welcome", "polling") for worker in self.app.workers)

        calm = 0
        while calm < 2:
            while is_busy():
                await asyncio.sleep(0.02)
            await self.pilot.pause(0.02)
            calm = 0 if is_busy() else calm + 1

    async def press(self, *keys):
        for key in keys:
            await self.pilot.press(key)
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

    def drive(folder, scenario, *, size=(120, 36), opens=True, **options):
        async def run():
            app = CorpusalApp(folder, **options)
            app.animation_level = "none"
            async with app.run_test(size=size) as pilot:
                user = User(pilot)
                if opens:
                    await user.until(lambda: app.page is not None)
                await user.rest()
                await scenario(user)
                assert not [told for told in user.told if "Unexpected" in told[1]]

        asyncio.run(run())

    return drive


@pytest.fixture(scope="session")
def stocked_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stocked")
    generate_pairs(1500, 1).write_csv(folder / "sample.tsv", separator="\t")
    project = Project.create(folder / "shop", source="en", target="es", rate="0.10", currency="EUR")
    project.add_corpus(folder / "sample.tsv", labeled=100, test=100)
    project.simulate(["random", "dwds"], words=300, rounds=2, train=False, name="trial")
    project.score("sss")
    project.select("dwds", words=300)
    return project.folder


@pytest.fixture
def stocked(stocked_folder, tmp_path):
    """A project of 1,500 sentences, with a simulation and a draft batch."""
    return Project(shutil.copytree(stocked_folder, tmp_path / "shop"))
