"""Where each target language's tables lie, and the two prefixes by which SQL names them.

The first language has the schemas `private` and `main`. A further one, such as de, has `private@de`
and `main@de`, with its own copy of every view, and of every table that is not `SHARED`. So that one
query serves any language:

- `private.batch` is the table of the connection's language;
- `every.batch` is the rows of all languages, to read;
- `"private".batch`, with quotes, is the first language's, whichever the connection has.
"""

import re
from functools import lru_cache

ALL_LANGUAGES = "all_languages"  # the schema whose public views have a column `language`

SHARED = frozenset((
    "migration", "project", "action", "origin", "removal", "pool_line", "personal_sentence",
    "person_word", "token", "ngram", "sentence_ngrams", "guarded", "quotation", "embedder",
    "embedding", "aim", "aim_line", "aim_member", "topic", "model_id", "oov_translation_id",
))  # fmt: skip
# Shared tables that also hold the first language's states and counts. A further language reads them
# through the views of sql/languages/views.sql. Whatever writes to them must not ask for a state.
LAYERED = frozenset(("sentence", "ngram_count"))

_NAME = re.compile(r'((?:INTO|UPDATE|DELETE FROM)\s+)?(?<![\w."])(private|every)\.(\w+)')


def suffixed(name: str, further: str) -> str:
    """The name of a schema, table, folder or file in a further language; "" is the first."""
    return f"{name}@{further}" if further else name


def qualified(table: str) -> str:
    """SQL for a `suffixed` table, whichever language the connection has."""
    name, _, further = table.partition("@")
    return f'"{suffixed("private", further)}"."{name}"'


@lru_cache(maxsize=1000)
def localised(query: str, further: str, all_further: tuple[str, ...]) -> str:
    """`query` as DuckDB has to see it, in the language `further`."""

    def place(found: re.Match[str]) -> str:
        writes, prefix, name = found.groups("")
        if name in SHARED or (writes and name in LAYERED):
            return found[0]
        if prefix == "private":
            return writes + qualified(suffixed(name, further))
        tables = [qualified(suffixed(name, each)) for each in ("", *all_further)]
        return f"(FROM {' UNION ALL BY NAME FROM '.join(tables)})" if all_further else tables[0]

    return _NAME.sub(place, query)
