"""How much of a batch with no aim goes to templated mail and logs, in a pool of real text.

python benchmarks/aiming/templates.py DATA_FOLDER
"""

import argparse
import random
import tempfile
from pathlib import Path

from pools import make_setting

from corpusal import Project

TEMPLATES = (
    "Order {number} for {name} has shipped to {city}.",
    "Dear {name}, your {product} will arrive in {city} on {day} March.",
    "Your ticket #{number} was closed by agent {name}.",
    "We could not charge your card for the {product}; please update your details by {day}/03.",
    "User {user} logged in from {city}",
    "{name} commented on your review of the {product}.",
    "Hi {name}, thanks for contacting support about your {product}. We reply within {day} hours.",
    "2026-02-{day:02} 10:{day:02}:11 ERROR [payment] timeout contacting {user} after {number} ms",
)
SYLLABLES = [first + second for first in "bdklmnprstv" for second in "aeiou"]


def templated_lines(count: int, words: list[str]) -> list[str]:
    """Names come from short lists, so that they repeat; products are real words of the pool."""
    draw = random.Random(1)
    names = ["".join(draw.choices(SYLLABLES, k=3)) for _ in range(60)]
    products = [" ".join(draw.sample(words, 2)) for _ in range(40)]
    return [
        draw.choice(TEMPLATES).format(
            number=draw.randrange(10**5),
            day=draw.randrange(1, 29),
            name=" ".join(draw.sample(names[:40], 2)).title(),
            city=draw.choice(names[40:]).title(),
            user="".join(draw.choices(SYLLABLES, k=3)),
            product=draw.choice(products),
        )
        for _ in range(count)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    real = make_setting(parser.parse_args().data, "medicine", 0, seed=1).pool
    words = [word for line in real[:500] for word in line.split() if word.isalpha()]
    for count in (2_000, 10_000):
        templated = templated_lines(count, words)
        pool = random.Random(1).sample(real + templated, len(real) + count)
        with tempfile.TemporaryDirectory() as folder:
            project = Project.create(Path(folder, "project"), source="en", target="fr")
            (file := Path(folder, "pool.txt")).write_text("\n".join(pool) + "\n", "utf-8")
            project.add_pool(file)
            batch, picks = project.select(words=10_000, aim=False), project.selections()
        bought = picks.filter(picks["source"].is_in(templated))
        share = bought["words"].sum() / batch.words
        print(f"{count:,} templated lines: {bought.height} bought, {share:.1%} of the words")


if __name__ == "__main__":
    main()
