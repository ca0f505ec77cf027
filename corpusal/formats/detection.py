"""Telling a file's format, from --format, its content, or its name."""

import re

from corpusal.formats import structured
from corpusal.formats.decoding import peek_text, root_name
from corpusal.formats.files import ZIP_MAGIC, InputFile
from corpusal.formats.registry import FORMATS, TEXT, Format, format_of_extension, named_format

ARCHIVE = Format("zip", ("zip",))  # has no reader: its members are read one by one

_UNSUPPORTED = {
    rb"\xd0\xcf\x11\xe0": "an old or password-protected Office file. Save it as plain .xlsx or CSV",
    rb"\xde\x12\x04\x95|\x95\x04\x12\xde": (
        "a compiled gettext catalogue. Give its .po file, or make one: `msgunfmt FILE -o text.po`"
    ),
    rb"%PDF-": "a PDF. Save its text as a plain text file",
    rb"\{\\rtf": "an RTF document. Save it as plain text",
    rb"\x28\xb5\x2f\xfd": "compressed with Zstandard. Unpack it first",
    rb"7z\xbc\xaf|Rar!\x1a": "a 7z or RAR archive. Unpack it first",
    rb"(?s).{257}ustar(  )?\0": "a tar archive. Unpack it first",
    rb"SQLite format 3\0": "a database, such as a Trados memory. Export it as TMX",
    rb"(?s)PK.{28}mimetypeapplication/vnd\.oasis": "an OpenDocument file. Save it as .xlsx or text",
}


def detect_format(file: InputFile, asked: str | None) -> Format:
    """`asked` is the value of --format. A zip file that is not a workbook gives `ARCHIVE`."""
    head = file.head()
    for magic, what in _UNSUPPORTED.items():
        if re.match(magic, head):
            raise file.error(f"this is {what}.")
    named = named_format(asked) if asked else format_of_extension(file.extension)
    if head.startswith(ZIP_MAGIC):
        return named if named and named.name == "xlsx" else _zip_format(file)
    if asked:
        return named_format(asked)
    text = peek_text(file)
    root = root_name(text)
    for each in FORMATS:
        if root in each.roots or (each.magic and head.startswith(each.magic)):
            return each
    if named in (None, TEXT) and (advice := structured.advice(file, text, root)):
        raise file.error(f"{advice} To read its lines as they are, add --format text.")
    if named in (None, TEXT) and (file.extension == "xml" or text[:5] == "<?xml"):
        found = f"its root is <{root}>" if root else "it has no root element"
        raise file.error(
            f"this is not TMX, XLIFF or WMT XML: {found}. Save its text as a plain text file, or "
            "add --format text to read its lines as they are."
        )
    return named or TEXT


def _zip_format(file: InputFile) -> Format:
    if file.is_packed():
        raise file.error("this is an archive inside an archive. Unpack it first.")
    names = {member.member for member in file.members()}
    if "xl/workbook.xml" in names:
        return named_format("xlsx")
    if "[Content_Types].xml" in names:
        raise file.error("this is an Office document. Save it as plain text or as .xlsx.")
    return ARCHIVE
