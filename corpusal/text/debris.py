"""Tokens that teach a translation model nothing, as patterns for polars and DuckDB alike."""

# Numbers, ids and timestamps have digits. The signs are what Moses leaves of placeholders and names
# such as `{user}`, `${HOME}` and `MAX_SIZE`.
DEBRIS = r"[\pN_{}<>\\|=@#$%^~]"
LETTER = r"\pL"
