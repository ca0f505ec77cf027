"""Sizes past which a file is refused: far above ordinary files, well below the machine's memory."""

LONGEST_LINE = 10_000_000  # characters in a line, a table cell or an XML segment
DEEPEST_NESTING = 256  # levels of inline tags
MAX_CODES = 5_000  # inline codes that stand for words, in one unit
MAX_COLUMNS = 16_384  # as in a spreadsheet
MAX_SYNONYMS = 100  # of one term in a glossary, each of which is paired with each translation
# Of what an XML parser holds at once: a unit, or a workbook's row, shared string or styles.
MOST_TAGS = 1_000_000
LARGEST_PIECE = 40 << 20  # bytes, in a workbook
LARGEST_DOCUMENT = 1 << 30  # bytes, of what is held whole: a PO file, a JSON array, a workbook

# Text packs about 4 to 1, and repetitive XML up to 100 to 1.
_ANY_RATIO_BELOW = 32 << 20
_HIGHEST_RATIO = 500

UNPACKS_TOO_FAR = (
    f"it unpacks to over {_HIGHEST_RATIO} times its size, which no ordinary file does. "
    "If you trust it, unpack it yourself first."
)
REPEATS_TOO_MUCH = (
    f"its cells or segments come to over {_HIGHEST_RATIO} times its size, which those of no "
    "ordinary file do. If you trust it, save it as CSV."
)
TOO_LONG = f"a cell or segment is longer than the limit of {LONGEST_LINE:,} characters."
TOO_MANY_SYNONYMS = f"a term has more synonyms than the limit of {MAX_SYNONYMS}."


def max_unpacked_size(packed: int) -> int:
    """How many bytes a compressed file of this size may give."""
    return max(_ANY_RATIO_BELOW, packed * _HIGHEST_RATIO)
