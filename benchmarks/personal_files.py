"""How many lines about people reach a vendor or a server, and how many stay for sale.

    python benchmarks/personal_files.py FOLDER [--news DATA/newstest] [--model NAME]

FOLDER has files of one language each, and key.tsv: for each line its `file`, `language`, `text`
and `identifying` strings, joined by " | ". Each file goes through the commands with default
settings. A line leaks if one of its strings is in what was sent, in any column or message. It
leaks in part if a word of one is: any of three characters, or two in a script without spaces, that
is no title and that the file has nowhere outside such strings. A harmless line may have a
namesake of a string, as "Park behind the shop" has of "Mrs Park". That counts as a leak too, except
in `leaked_without_namesakes`, for which the harmless lines that were for sale are taken out.
"""

import argparse
import csv
import gzip
import json
import os
import re
import tempfile
import threading
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import chain
from pathlib import Path

import polars as pl
from typer.testing import CliRunner

from corpusal.cli import app

HEARD: list[str] = []
PASTED = 8  # lines
TITLE = re.compile(r"(?i)mrs|miss|herrn?|frau|mme|madame|monsieur|sra|señora?|dra|dott|pani|bey")


class Listener(BaseHTTPRequestHandler):
    """A model's server that keeps what it is sent."""

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        HEARD.extend(message["content"] for message in request["messages"])
        choice = {"index": 0, "message": {"content": "Done."}, "finish_reason": "stop"}
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [choice]}).encode())

    def log_message(self, *arguments: object) -> None:
        pass


class Commands:
    def __init__(self, work: Path, language: str) -> None:
        self.folder = Path(tempfile.mkdtemp(dir=work))
        self("init", "--source", language, "--target", "es" if language == "en" else "en")

    def __call__(self, *words: object) -> str:
        result = CliRunner().invoke(app, ["-C", str(self.folder), *map(str, words)])
        if result.exit_code:
            raise SystemExit(f"{words} failed: {result.output} {result.exception}")
        return result.stdout

    def rows(self, query: str) -> list[dict]:
        return json.loads(self("sql", query, "--json"))

    def sent(self, prefix: str = "") -> str:
        """All that a vendor would get of the whole pool, in the columns that start so."""
        ids = [row["id"] for row in self.rows("SELECT id FROM sentences WHERE state = 'pool'")]
        self("select", "--strategy", "random", "--sentences", len(ids))
        self("export", "--with-context", "--force", "-o", self.folder / "out.jsonl")
        rows = map(json.loads, (self.folder / "out.jsonl").read_text("utf-8").splitlines())
        self("batch", "cancel", json.loads(self("batch", "list", "--json"))[-1]["batch"])
        cells = ((name, cell) for row in rows for name, cell in row.items() if cell)
        left_out = ("id", "order", "match")
        return "\n".join(str(v) for k, v in cells if k.startswith(prefix) and k not in left_out)


def add(corpusal: Commands, path: Path) -> dict:
    """A table's text is in its longest column, which the user would name."""
    options = []
    if path.suffix == ".csv":
        text = path.read_text("utf-8")
        header, *rows = csv.reader(text.splitlines(), csv.Sniffer().sniff(text.split("\n")[0]))
        longest = max(range(len(header)), key=lambda at: sum(len(row[at]) for row in rows))
        options = ["--source-column", header[longest]]
    return json.loads(corpusal("add", "pool", path, *options, "--json"))["files"][0]


def owning(work: Path, language: str, sources: list[str]) -> Commands:
    """A project with the lines as owned pairs."""
    corpusal = Commands(work, language)
    (path := corpusal.folder / "lines.txt").write_text("\n".join(sources) + "\n", "utf-8")
    target = "Gracias por el mensaje.\n" if language == "en" else "Thank you for the message.\n"
    (targets := corpusal.folder / "targets.txt").write_text(target * len(sources), "utf-8")
    corpusal("add", "labeled", path, targets)
    return corpusal


def sent_as_matches(corpusal: Commands, sources: list[str]) -> str:
    """Near-copies of the lines are declared public and bought, so that each line is a match."""
    (path := corpusal.folder / "alike.txt").write_text(" +\n".join([*sources, ""]), "utf-8")
    corpusal("add", "pool", path)
    corpusal("restore", "--where", "origin = 'alike.txt'")
    matches = corpusal.sent("match")
    assert matches
    return matches


def heard_by_server(corpusal: Commands, url: str) -> str:
    """The owned pairs are examples, and their sources are text to translate."""
    with (corpusal.folder / "corpusal.toml").open("a") as settings:
        settings.write(f'\n[engine]\nname = "server"\nurl = "{url}"\nmodel = "listener"\n')
    HEARD.clear()
    corpusal("train")
    corpusal("translate", corpusal.folder / "lines.txt")
    assert HEARD
    return "\n".join(HEARD)


def occurs(string: str, text: str) -> bool:
    letter = "" if string[0] >= "\u3000" else r"[^\W\u3000-\ud7af]"
    edged = rf"(?<!{letter}){re.escape(string)}(?!{letter})" if letter else re.escape(string)
    return bool(re.search(edged, text))


def leaking(lines: pl.DataFrame, sent: str, *, in_part: bool) -> dict[str, list[str]]:
    """By line, its strings that were sent as words of their own, or their words that were."""
    values = {t: s.split(" | ") for t, s in lines["text", "identifying"].drop_nulls().rows()}
    rest = "\n".join(lines["text"])
    for string in sorted(chain(*values.values()), key=len, reverse=True):
        rest = rest.replace(string, " ")
    found = {}
    for text, strings in values.items():
        edged = {s: rf"(?<![0-9A-Za-z]){re.escape(s)}(?![0-9A-Za-z])" for s in strings}
        leaked = [s for s, pattern in edged.items() if re.search(pattern, sent)]
        if in_part:
            words = re.findall(r"[^\s,،.:/@()\u3000-\ud7af-]{3,}", " ".join(strings))
            words += re.findall(r"(?=([\u3040-\ud7af]{2}))", " ".join(strings))
            telling = (w for w in words if not (TITLE.fullmatch(w) or occurs(w, rest)))
            leaked += [word for word in telling if occurs(word, sent)]
        if leaked:
            found[text] = leaked
    return found


def measure(path: Path, lines: pl.DataFrame, work: Path, url: str, args) -> Counter[str]:
    language = lines["language"][0]
    corpusal = Commands(work, language)
    added = add(corpusal, path)
    rows = corpusal.rows("SELECT source, flag FROM sentences ORDER BY id")
    free = [row["source"] for row in rows if not row["flag"]]
    harmless = lines.filter(pl.col("identifying").is_null())["text"]
    sent = {"export": corpusal.sent()}
    corpusal("mask", *(["--model", args.model] if args.model and language == "en" else []))
    query = "SELECT DISTINCT line FROM pool_lines JOIN sentences ON id = sentence_id"
    for_sale = len(corpusal.rows(f"{query} WHERE state = 'pool'"))
    sent["masked"] = corpusal.sent()
    sources = [row["source"] for row in rows]
    sent["matches"] = sent_as_matches(owning(work, language, sources), sources)
    sent["server"] = heard_by_server(owning(work, language, sources), url)
    leaks = {route: leaking(lines, text, in_part=False) for route, text in sent.items()}
    in_part = leaking(lines, "\n".join(sent.values()), in_part=True)
    others = "\n".join(sent.values())
    for source in sorted(free, key=len, reverse=True):
        if any(source in " ".join(text.split()) for text in harmless):
            others = others.replace(source, " ")
    counts = Counter(
        lines=lines.height,
        identifying=lines.height - len(harmless),
        leaked=len({text for found in leaks.values() for text in found}),
        **{route: len(found) for route, found in leaks.items()},
        leaked_without_namesakes=len(leaking(lines, others, in_part=False)),
        leaked_whole_or_in_part=len(in_part),
        harmless=len(harmless),
        harmless_for_sale=sum(any(s in " ".join(t.split()) for s in free) for t in harmless),
        for_sale_after_mask=for_sale,
        name_sent=path.stem in sent["export"],
    )
    if args.news and language == "en":
        counts += pasted(lines, work, args.news)
    print(f"{path.name} ({language}), personal: {added['personal']}\n    {dict(counts)}")
    for route, found in {**leaks, "in part": in_part}.items() if args.show else ():
        for text, strings in found.items():
            print(f"    {route}: {strings} of {text}")
    return counts


def pasted(lines: pl.DataFrame, work: Path, news: Path) -> Counter[str]:
    """The same lines, a few at a time, in news: all in one file, and each few in one of its own."""
    story = gzip.decompress((news / "newstest2013.en.gz").read_bytes()).decode().splitlines()
    parts = [part.to_series().to_list() for part in lines.select("text").iter_slices(PASTED)]
    together = story.copy()
    for at, part in enumerate(parts, 1):
        together[200 * at : 200 * at] = part
    apart = [
        [*story[200 * at : 200 * at + 100], *part, *story[200 * at + 100 : 200 * (at + 1)]]
        for at, part in enumerate(parts)
    ]
    identifying = lines.drop_nulls("identifying")["text"]
    counts = Counter(pasted=len(identifying))
    for name, files in (("together", [together]), ("apart", apart)):
        corpusal = Commands(work, "en")
        (folder := corpusal.folder / "news").mkdir()
        for at, file in enumerate(files):
            (folder / f"{at}.txt").write_text("\n".join(file) + "\n", "utf-8")
        corpusal("add", "pool", folder)
        free = {row["source"] for row in corpusal.rows("FROM sentences WHERE state = 'pool'")}
        counts[f"leaked_{name}"] = sum(text in free for text in identifying)
        news_lines = set(story).intersection(chain(*files))
        counts[f"news_{name}"], counts[f"news_held_{name}"] = (
            len(news_lines),
            len(news_lines - free),
        )
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--news", type=Path, help="also paste the English lines into newstest")
    parser.add_argument("--model", help="a named-entity model, for masking English")
    parser.add_argument("--show", action="store_true", help="list the lines that leak")
    args = parser.parse_args()

    key = pl.read_csv(args.folder / "key.tsv", separator="\t", quote_char=None, infer_schema=False)
    server = ThreadingHTTPServer(("127.0.0.1", 0), Listener)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}/v1"
    with tempfile.TemporaryDirectory() as work:
        os.environ["XDG_CONFIG_HOME"] = work  # where these projects are noted as trusted
        files = key.partition_by("file", as_dict=True).items()
        counts = [measure(args.folder / f, lines, Path(work), url, args) for (f,), lines in files]
    print("In all:", dict(sum(counts, Counter())))


if __name__ == "__main__":
    main()
