"""Codes that stand for words which a program fills in, such as `{name}` and `%s`."""

# For polars, DuckDB and `re` alike.
PLACEHOLDER = r"\{\{ ?[\w.:-]+ ?\}\}|\$?\{[\w.:]*\}|%(?:\d+\$|\(\w+\))?\d*(?:\.\d+)?[sdif]\b"
