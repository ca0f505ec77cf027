"""Files to segments and back, one module per format. See docs/formats.md."""

from corpusal.formats.brief import Brief
from corpusal.formats.files import expand_paths
from corpusal.formats.reading import read_lines, read_segments, read_table, read_terms
from corpusal.formats.segments import SEGMENT_SCHEMA, Layout, Purpose
from corpusal.formats.writing import format_to_write, write_lines, write_segments, write_table

__all__ = [
    "SEGMENT_SCHEMA",
    "Brief",
    "Layout",
    "Purpose",
    "expand_paths",
    "format_to_write",
    "read_lines",
    "read_segments",
    "read_table",
    "read_terms",
    "write_lines",
    "write_segments",
    "write_table",
]
