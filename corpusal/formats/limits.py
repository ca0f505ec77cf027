"""Sizes past which a file is refused: far above ordinary files, well below the machine's memory."""

LONGEST_LINE = 10_000_000  # characters in a line, a table cell or an XML segment
DEEPEST_NESTING = 256  # levels of inline tags
MAX_COLUMNS = 16_384  # as in a spreadsheet
LARGEST_DOCUMENT = 1 << 30  # bytes, of what is held whole: a PO file, a JSON array, a workbook

# Text packs about 4 to 1, and repetitive XML up to 100 to 1.
_ANY_RATIO_BELOW = 256 << 20
_HIGHEST_RATIO = 500

UNPACKS_TOO_FAR = (
    f"it unpacks to over {_HIGHEST_RATIO} times its size, which no ordinary file does. "
    "If you trust it, unpack it yourself first."
)


def max_unpacked_size(packed: int) -> int:
    """How many bytes a compressed file of this size may give."""
    return max(_ANY_RATIO_BELOW, packed * _HIGHEST_RATIO)
