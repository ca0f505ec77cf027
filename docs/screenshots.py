"""Draw the pictures of the terminal UI in docs/images, from the demo's synthetic sample.

    python docs/screenshots.py [DEMO_DIR]

Without a folder that `corpusal demo` has made, it runs the demo, which trains for some minutes.
"""

import asyncio
import shutil
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

import matplotlib
from PIL import Image, ImageDraw, ImageFont
from rich.cells import cell_len
from rich.style import Style

from corpusal import Project
from corpusal.tui.app import CorpusalApp

SIZE = (140, 40)
WIDE, HIGH = 12, 24  # pixels of a cell
FONTS = Path(matplotlib.get_data_path(), "fonts", "ttf")
BRAILLE_DOTS = ((0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3))
SHOTS = {"tui-batches": ("4", *"jjjjjjj"), "tui-curves": ("5",)}


@cache
def font(bold):
    return ImageFont.truetype(FONTS / f"DejaVuSansMono{'-Bold' * bold}.ttf", 20)


def draw_glyph(pen, x, y, glyph, colour, style):
    if "⠀" <= glyph <= "⣿":  # the font has no Braille, which the curves are made of
        for bit, (across, down) in enumerate(BRAILLE_DOTS):
            if ord(glyph) >> bit & 1:
                pen.circle((x + 3 + 6 * across, y + 3 + 6 * down), 1.6, fill=colour)
    elif "▁" <= glyph <= "█":  # and its blocks would leave seams
        top = y + HIGH - HIGH * (ord(glyph) - ord("▀")) // 8
        pen.rectangle((x, top, x + WIDE - 1, y + HIGH - 1), fill=colour)
    else:
        pen.text((x, y), glyph, fill=colour, font=font(bool(style.bold)))
    if style.strike:
        pen.line((x, y + HIGH // 2, x + WIDE, y + HIGH // 2), fill=colour)


def picture(lines, columns):
    """`lines` are lists of Rich segments."""
    image = Image.new("RGB", (columns * WIDE, len(lines) * HIGH))
    pen = ImageDraw.Draw(image)
    for row, segments in enumerate(lines):
        x, y = 0, row * HIGH
        for text, style, _ in segments:
            style = Style(color="white", bgcolor="black") + style
            ink, paper = (tuple(each.get_truecolor()) for each in (style.color, style.bgcolor))
            if style.reverse:
                ink, paper = paper, ink
            pen.rectangle((x, y, x + cell_len(text) * WIDE, y + HIGH), fill=paper)
            for glyph in text:
                draw_glyph(pen, x, y, glyph, ink, style)
                x += cell_len(glyph) * WIDE
    return image


def stage(folder):
    """Choose the open batch again, with other strategies' ranks to show."""
    project = Project(folder)
    batch = project.cancel(project.batch().batch)
    for strategy in ("dwds", "sss"):
        project.score(strategy)
    project.select(batch.strategy, words=3000)


async def shoot(folder, images):
    app = CorpusalApp(folder)
    async with app.run_test(size=SIZE) as pilot:
        for name, keys in {"": (), **SHOTS}.items():
            for key in (*keys, None):
                await pilot.pause(0.5)
                while any(worker.group != "polling" for worker in app.workers):
                    await pilot.pause(0.1)
                if key:
                    await pilot.press(key)
            if name:
                strips = app.screen._compositor.render_strips()
                image = picture([list(strip) for strip in strips], SIZE[0])
                image.quantize(256, dither=Image.Dither.NONE).save(
                    images / f"{name}.png", optimize=True
                )


def main():
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "corpusal-demo")
        if len(sys.argv) > 1:
            shutil.copytree(sys.argv[1], folder)
        else:
            subprocess.run([sys.executable, "-m", "corpusal", "demo", folder], check=True)
        stage(folder)
        asyncio.run(shoot(folder, Path(__file__).parent / "images"))


if __name__ == "__main__":
    main()
