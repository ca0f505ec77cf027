"""How many harmless lines the screen holds back, and at what cost.

python benchmarks/private_data.py DATA
"""

import argparse
import gzip
import lzma
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import polars as pl
import polib

from corpusal.text.private import Screen, weigh_surveyed
from corpusal.text.private_files import judge

BLOCK = 50_000  # lines
CORPORA = {
    "Europarl": "europarl-en-fr/train.{}.xz",
    "Europarl, tokenised": "europarl-en-es/sample20k.tok.{}.gz",
    "newstest": "newstest/newstest20*.{}.gz",
    "TICO-19": "tico19/*.{}.gz",
    "wagtail-ui": "wagtail-ui/all.{}.gz",
}


def read_lines(path: Path) -> list[str]:
    opener = lzma.open if path.suffix == ".xz" else gzip.open
    with opener(path, "rt", encoding="utf-8") as lines:
        return [line.rstrip("\n") for line in lines]


def corpora(data: Path) -> Iterator[tuple[str, str, list[str]]]:
    """The name, language and lines of each."""
    for name, files in CORPORA.items():
        for language in ("en", "fr", "es"):
            # TICO-19's English-French test set repeats English lines of its other test set.
            paths = [p for p in data.glob(files.format(language)) if "enfr.en" not in p.name]
            if paths:
                yield name, language, [line for path in sorted(paths) for line in read_lines(path)]
    for language in ("en", "es"):
        parts = [data / "tico19" / f"{part}.{{}}.gz" for part in ("dev", "test")]
        ids, lines = (
            [line for part in parts for line in read_lines(Path(str(part).format(ending)))]
            for ending in ("id", language)
        )
        papers = [line for at, line in zip(ids, lines, strict=True) if at.startswith("PubMed")]
        yield "TICO-19's papers", language, papers
    entries = [entry for path in data.glob("formats/po/*.po") for entry in polib.pofile(str(path))]
    texts = [" ".join(text.split()) for entry in entries for text in (entry.msgid, entry.msgstr)]
    yield "PO catalogues, both sides", "en", [text for text in texts if text]


def print_flagged(name: str, language: str, lines: list[str], shown: int) -> None:
    screen, texts = Screen(language), pl.Series(lines)
    started = time.process_time()
    blocks = [texts[at : at + BLOCK] for at in range(0, len(texts), BLOCK)]
    rows = pl.concat(screen.survey(block).with_columns(source=block) for block in blocks)
    personal = pl.Series(judge(weigh_surveyed(rows)).lines)
    kinds = rows["private_kinds"].clone()
    kinds.scatter(personal.arg_true(), screen.kinds_in(texts.filter(personal), personal=True))
    seconds = time.process_time() - started
    flagged = texts.filter(kinds.is_not_null())
    print(
        f"{name} ({language}): {len(flagged)} of {len(texts):,} lines, "
        f"{len(flagged) / len(texts):.4%}, in {seconds:.2f} CPU seconds",
        dict(Counter(kinds.drop_nulls())),
    )
    flagged = flagged.sample(min(shown, len(flagged)), seed=0)
    for row, kind, start, end in screen.find(flagged, personal=True).iter_rows():
        text = flagged[row]
        print(f"    {kind}: {text[max(0, start - 50) : start]}⟦{text[start:end]}⟧{text[end:][:30]}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--show", type=int, default=20, help="flagged lines of each corpus")
    args = parser.parse_args()

    for name, language, lines in corpora(args.data):
        print_flagged(name, language, lines, args.show)


if __name__ == "__main__":
    main()
