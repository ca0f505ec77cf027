"""How fast a glossary's terms are found, and how often the check of returns raises a query.

python benchmarks/glossary.py DATA
"""

import argparse
import random
import time
from pathlib import Path

import polars as pl

from corpusal.formats import read_lines
from corpusal.text.terminology import find_terms, missing_terms

# Model-written, for TICO-19's English and Spanish.
TERMS = """
    vaccine=vacuna, symptom=síntoma, patient=paciente, disease=enfermedad, fever=fiebre, cough=tos,
    infection=infección, outbreak=brote, pandemic=pandemia, quarantine=cuarentena, cell=célula,
    antibody=anticuerpo, protein=proteína, treatment=tratamiento, government=gobierno, lung=pulmón,
    public health=salud pública, clinical trial=ensayo clínico, infected=infectado, bat=murciélago,
    respiratory=respiratorio, confirmed=confirmado, social distancing=distanciamiento social,
    incubation period=período de incubación, immune response=respuesta inmunitaria, risk=riesgo,
    pneumonia=neumonía, chest pain=dolor de pecho, prevent=prevenir, reduce=reducir, blood=sangre,
    acute=agudo, clinical=clínico, genome=genoma, transmission=transmisión, human=humano
"""


def speed(data: Path) -> None:
    lines = read_lines(data / "europarl-en-es/sample20k.tok.en.gz")
    draw, terms = random.Random(0), set()
    while len(terms) < 50_000:
        words = draw.choice(lines).split()
        start = draw.randrange(len(words))
        terms.add(" ".join(words[start : start + draw.randint(1, 4)]))
    glossary = pl.DataFrame({"source": sorted(terms), "target": sorted(terms)})
    rows = pl.Series(lines[:5000])
    started = time.process_time()
    found = sum(map(len, find_terms(glossary, rows, "en")))
    finding = time.process_time()
    missing_terms(glossary, rows, rows, "en")
    print(
        f"50,000 terms in 5,000 rows: {found:,} found in {finding - started:.2f} CPU s;"
        f" a return checked in {time.process_time() - finding:.2f} CPU s"
    )


def queries(data: Path) -> None:
    pairs = [pair.strip().split("=") for pair in TERMS.split(",")]
    glossary = pl.DataFrame(pairs, ["source", "target"], orient="row")
    sources, targets = (
        pl.Series(read_lines(data / f"tico19/test.{code}.gz")) for code in ("en", "es")
    )
    found = find_terms(glossary, sources, "en")
    exact = find_terms(glossary.select("target", source="target"), targets, "es")
    inexact = sum(
        len({term.targets[0] for term in wanted} - {term.source for term in given})
        for wanted, given in zip(found, exact, strict=True)
    )
    own, others = (
        sum(map(len, missing_terms(glossary, sources, texts, "en")))
        for texts in (targets, targets.shuffle(seed=0))
    )
    print(
        f"{sum(map(len, found)):,} terms in TICO-19's test set. Missing from its translations:"
        f" {own:,} ({inexact:,} if endings counted); from shuffled ones: {others:,}"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    folder = parser.parse_args().data
    speed(folder)
    queries(folder)
