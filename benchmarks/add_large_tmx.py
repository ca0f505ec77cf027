"""Add a TMX of a million Europarl units to a new project, and measure the peak memory.

python benchmarks/add_large_tmx.py DATA/europarl-en-fr
"""

import argparse
import lzma
import resource
import subprocess
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path
from xml.sax.saxutils import escape

LIMIT = 2e9  # bytes
CORPUSAL = Path(sys.executable).with_name("corpusal")


def write_tmx(data: Path, path: Path, units: int) -> None:
    """With the dates and properties that a translation tool puts on every unit."""
    with (
        lzma.open(data / "train.en.xz", "rt", encoding="utf-8") as english,
        lzma.open(data / "train.fr.xz", "rt", encoding="utf-8") as french,
        path.open("w", encoding="utf-8") as tmx,
    ):
        tmx.write('<?xml version="1.0" encoding="UTF-8"?>\n<tmx version="1.4">\n')
        tmx.write('<header srclang="en-GB" segtype="sentence" datatype="plaintext"/>\n<body>\n')
        for source, target in islice(zip(english, french, strict=True), units):
            tmx.write(
                '<tu creationdate="20110101T120000Z" creationid="benchmark">\n'
                '  <prop type="x-Origin">TM</prop>\n'
                f'  <tuv xml:lang="en-GB"><seg>{escape(source.strip())}</seg></tuv>\n'
                f'  <tuv xml:lang="fr-FR"><seg>{escape(target.strip())}</seg></tuv>\n'
                "</tu>\n"
            )
        tmx.write("</body>\n</tmx>\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--units", type=int, default=1_000_000)
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch:
        tmx, project = Path(scratch, "memory.tmx"), Path(scratch, "project")
        write_tmx(args.data, tmx, args.units)
        subprocess.run([CORPUSAL, "init", project, "--source", "en", "--target", "fr"], check=True)
        start = time.perf_counter()
        subprocess.run([CORPUSAL, "-C", project, "add", "labeled", tmx], check=True)
        seconds, size = time.perf_counter() - start, tmx.stat().st_size

    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    peak = used.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(
        f"{args.units:,} units, {size / 1e6:.0f} MB: peak memory {peak / 1e9:.2f} GB "
        f"({'met' if peak < LIMIT else 'MISSED'}: under {LIMIT / 1e9:.0f} GB), "
        f"{seconds:.0f} s, {used.ru_utime + used.ru_stime:.0f} CPU s"
    )


if __name__ == "__main__":
    main()
