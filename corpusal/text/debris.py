"""Tokens that teach a translation model nothing, as patterns for polars and DuckDB alike."""

# Numbers, ids and timestamps have digits. The signs are what Moses leaves of markup and of names
# such as `$HOME` and `MAX_SIZE`.
DEBRIS = r"[\pN_{}<>\\|=@#$%^~]"
LETTER = r"\pL"
