"""Bytes to text, and text to lines."""

import codecs
import re
from collections.abc import Iterator
from itertools import chain

from corpusal.errors import UsageError
from corpusal.formats import limits
from corpusal.formats.files import InputFile
from corpusal.runtime.progress import note

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_ROOT = re.compile(
    r"(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*(?:\[.*?\])?\s*>)*+<(?:\w+:)?(\w+)", re.S
)
_CONTROLS = bytes([*range(1, 9), *range(14, 27), *range(28, 32)])
# What other encodings look like when read as Windows-1252, and Western text does not: UTF-8
# sequences, whole words of accented letters, and signs or stray capitals inside a word.
_NOT_WESTERN = re.compile(
    r"[ÂÃ][\xa1-\xbf]|â€|[À-ÿ]{4}|[ƒˆ˜ðþýÐÞÝ\ufffd]|[a-z][ŠŽšžŸ‡†‰]"
    r"|[A-Za-zÀ-ÿ][¡¢£¤¥¦§¨¬¯±³¶¸¹º¼¾¿‚„‹][a-zà-ÿ]|[a-z][À-ÖØ-Þ][a-z]"
)


def unicode_encoding(head: bytes) -> str | None:
    """The encoding that a byte-order mark or UTF-16's pattern of zeros gives away."""
    for mark, name in _BYTE_ORDER_MARKS:
        if head.startswith(mark):
            return name
    even, odd = head[:4096:2].count(0), head[1:4096:2].count(0)
    if max(even, odd) > max(len(head[:4096]) // 8, 8 * min(even, odd), 1):
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def peek_text(file: InputFile) -> str:
    """The start of a file, decoded well enough to see its markup."""
    head = file.head()
    return head.decode(unicode_encoding(head) or "utf-8", "replace").lstrip("\ufeff \t\r\n")


def root_name(text: str) -> str | None:
    """The first tag of an XML or SGML document, in lower case."""
    root = _ROOT.match(text)
    return root[1].lower() if root else None


def text_blocks(
    file: InputFile, encoding: str | None, declared: str | None = None
) -> Iterator[str]:
    """The text, a block at a time. `encoding` is from --encoding, `declared` from the file.

    With neither, and no byte-order mark, it is UTF-8, or else Windows-1252 if that reads as
    Western text.
    """
    chunks = file.chunks()
    first = next(chunks, b"")
    name = (
        _codec(encoding) if encoding else unicode_encoding(first) or _declared_codec(declared, file)
    )
    if name in ("utf-16", "utf-32") and unicode_encoding(first) != name:  # no byte-order mark
        name += "-be" if first[:1] == b"\0" else "-le"
    if name is None and len(first) - len(first.translate(None, _CONTROLS)) > 4 + len(first) // 20:
        raise file.error("this is not a text file. If it is, name its encoding with --encoding.")
    decoder = codecs.getincrementaldecoder(name or "utf-8")()
    undecided, western, line = name is None, False, 1
    for number, chunk in enumerate(chain([first], chunks, [b""])):
        try:
            text = decoder.decode(chunk, final=not chunk)
        except UnicodeDecodeError as error:
            bad = error.object
            if not (undecided and bad.decode("utf-8", "ignore").isascii()):
                line += bad[: error.start].decode(error.encoding, "replace").count("\n")
                raise file.error(_undecodable(error, name or "UTF-8"), line) from None
            decoder, western = codecs.getincrementaldecoder("cp1252")("replace"), True
            text = decoder.decode(bad)
            if _first_non_western(text) is None:
                note(f"{file} is not UTF-8; reading it as Windows-1252 (see --encoding).")
        if western and (odd := _first_non_western(text)) is not None:
            raise file.error(
                "the text is not UTF-8, and does not look like Windows-1252. Save it as UTF-8, or "
                "name its encoding: --encoding cp1250, cp1251, cp1252, gbk, mac-roman and so on.",
                line + text.count("\n", 0, odd),
            )
        undecided = undecided and text.isascii()
        line += text.count("\n")
        if text:
            yield text if number else text.removeprefix("\ufeff")


def line_blocks(file: InputFile, encoding: str | None) -> Iterator[list[str]]:
    """Lines without their ends. Only LF ends one, as for `wc -l`, unless the file has only CRs."""
    end, rest, done = "", "", 0
    for text in text_blocks(file, encoding):
        text = rest + text
        if not end and ("\n" in text or "\r" in text[:-1]):
            end = "\n" if "\n" in text else "\r"
        # Blocks are far shorter than the limit, so only the first line can pass it.
        if len(text) > limits.LONGEST_LINE and (end or "\n") not in text[: limits.LONGEST_LINE + 1]:
            raise file.error(
                f"the line is longer than the limit of {limits.LONGEST_LINE:,} characters. "
                "Put one sentence or paragraph on each line.",
                done + 1,
            )
        whole, found, rest = text.rpartition(end or "\n")
        if found:
            lines = _split(whole + end, end)
            done += len(lines)
            yield lines
    if rest:
        yield _split(rest.removesuffix("\r") + "\n", "\n")


def numbered_lines(file: InputFile, encoding: str | None) -> Iterator[tuple[int, str]]:
    return enumerate(chain.from_iterable(line_blocks(file, encoding)), 1)


def _split(text: str, end: str) -> list[str]:
    if end == "\r":
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    elif "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", " ")
    return text.split("\n")[:-1]


def _codec(encoding: str) -> str:
    try:
        "a".encode(encoding)
    except LookupError:
        raise UsageError(
            f"{encoding!r} is not an encoding; use one such as utf-8, utf-16 or cp1252."
        ) from None
    return codecs.lookup(encoding).name


def _first_non_western(text: str) -> int | None:
    """The first offset that looks wrong as Windows-1252, or None if such places are rare."""
    odd = [match.start() for match in _NOT_WESTERN.finditer(text)]
    accented = len(text) - len(text.encode("ascii", "ignore"))
    return odd[0] if len(odd) > accented / 30 or "\ufffd" in text else None


def _declared_codec(declared: str | None, file: InputFile) -> str | None:
    """The declared codec, or None for Unicode and ASCII: editors leave those out of date."""
    if declared is None or re.match(r"utf|ucs|unicode|(us-)?ascii|charset", declared, re.I):
        return None
    try:
        return _codec(declared)
    except UsageError:
        raise file.error(
            f"it declares the unknown encoding {declared!r}. Name the right one with --encoding."
        ) from None


def _undecodable(error: UnicodeDecodeError, name: str) -> str:
    if error.reason in ("unexpected end of data", "truncated data"):
        return "the file is cut off in the middle of a character. Copy or download it again."
    return (
        f"the byte 0x{error.object[error.start]:02X} is not valid {name}. Mend the line, or name "
        "the file's encoding with --encoding."
    )
