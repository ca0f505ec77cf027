"""The demo's files: a team wants health text translated, and its pool is mixed and messy."""

import random

import polars as pl

from corpusal.demo.sample import generate_pairs

HEALTH, _OTHERS = [1], [0, 2, 3, 4, 5]  # the domains of lexicon.toml
_SYLLABLES = ("ka", "lo", "mir", "ven", "tu", "sa", "dor", "ni", "bel", "ra", "go", "fin")
_DEBRIS = (
    ("2026-03-{day:02} 09:{day:02}:17 ERROR worker-{number} lost its link to {name}", None),
    (
        "Your parcel {number} has left our depot in {name} and is due on day {day}.",
        "Su paquete {number} salió de nuestro almacén de {name} y llegará el día {day}.",
    ),
    (
        "Ticket {number} was reopened by agent {name} after a customer reply.",
        "El agente {name} reabrió el caso {number} tras la respuesta de un cliente.",
    ),
    (
        "Please send the results to {name}{day}@example.com by Friday.",
        "Envíe los resultados a {name}{day}@example.com antes del viernes.",
    ),
    ("%({name})s", None),
    ("MAX_{name}_SIZE", None),
    ("(Applause)", "(Aplausos)"),
)


def mixed_sample(pool_size: int, labeled: int, held_out: int) -> dict[str, pl.DataFrame]:
    """Pairs by file name. An eighth of the pool is on health, and an eighth is debris."""
    dev, eighth = min(held_out, 100), pool_size // 8
    health = generate_pairs(dev + held_out + eighth, 1, HEALTH)
    others = generate_pairs(labeled + 6 * eighth, 2, _OTHERS)
    is_telling = pl.col("target").str.count_matches(" ") >= 6  # a short line shows no language
    foreign = others.filter(is_telling).tail(eighth // 10).select(source="target", target="target")
    pool = pl.concat([health[dev + held_out :], others[labeled:], foreign, _debris(eighth)])
    order = random.Random(0).sample(range(pool.height), pool.height)
    return {
        "memory": others[:labeled],
        "pool": pool[order],
        "health-dev": health[:dev],
        "health-test": health[dev : dev + held_out],
    }


def _debris(count: int) -> pl.DataFrame:
    draw, rows = random.Random(0), []
    for source, target in draw.choices(_DEBRIS, (6, 6, 4, 1, 1, 1, 1), k=count):
        name = "".join(draw.choices(_SYLLABLES, k=3)).title()
        slots = {"name": name, "number": draw.randrange(10**5), "day": draw.randrange(1, 29)}
        rows.append((source.format(**slots), (target or source).format(**slots)))
    return pl.DataFrame(rows, ["source", "target"], orient="row")
