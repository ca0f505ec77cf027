"""Highlighting n-grams or a search term in a sentence's original text."""

import re
from collections.abc import Iterable

from textual.content import Content

from .text import plain

NEW, FOUND = "$text-accent", "$text-accent on $accent 25%"

# N-grams are made of normalised tokens, in which these stand for one another.
_EQUIVALENTS = {'"': "[\"“”„«»‘’‚'`´]+", "'": "['‘’‚`´]", "-": "[-–—]"}


def with_ngrams(source: str, ngrams: Iterable[str]) -> Content:
    content = plain(source)
    # Folding can lengthen a character (ß is ss), so keep where each came from.
    places = [at for at, letter in enumerate(content.plain) for _ in letter.casefold()]
    folded = content.plain.casefold()
    for ngram in ngrams:
        tokens = (
            "".join(_EQUIVALENTS.get(c, re.escape(c)) for c in t) for t in ngram.casefold().split()
        )
        pattern = r"\s*".join(tokens).replace(r"\.\.\.", r"(?:\.\.\.|…)")
        whole = r"(?<!\w)" * ngram[:1].isalnum() + pattern + r"(?!\w)" * ngram[-1:].isalnum()
        # A script without spaces has no edges of words to go by.
        for found in list(re.finditer(whole, folded)) or re.finditer(pattern, folded):
            if found[0].strip():
                content = content.stylize(NEW, places[found.start()], places[found.end() - 1] + 1)
    return content


def with_search(content: Content, search: str) -> Content:
    if not search:
        return content
    return content.highlight_regex(re.compile(re.escape(search), re.IGNORECASE), style=FOUND)
