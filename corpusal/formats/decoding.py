"""Bytes to text, and text to lines."""

import codecs
import re
from collections.abc import Iterator
from itertools import chain, islice

from corpusal.errors import UsageError
from corpusal.formats import limits
from corpusal.formats.files import InputFile
from corpusal.runtime.progress import note
from corpusal.text.languages import base_language

_ROOT = re.compile(
    r"(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*(?:\[.*?\])?\s*>)*+<(?:\w+:)?(\w+)", re.S
)
# A byte-order mark, or a UTF-8 letter or apostrophe inside a word.
_SURELY_UTF_8 = re.compile(rb"\xef\xbb\xbf|[a-z](?:[\xc3-\xc5][\x80-\xbf]|\xe2\x80\x99)[a-z]")


def peek_text(file: InputFile) -> str:
    """The start of a file, decoded well enough to see its markup."""
    head = file.head()
    return head.decode(_wide_encoding(head) or "utf-8", "replace").lstrip("\ufeff \t\r\n")


def root_name(text: str) -> str | None:
    """The first tag of an XML or SGML document, in lower case."""
    root = _ROOT.match(text)
    return root[1].lower() if root else None


def text_blocks(
    file: InputFile, encoding: str | None, declared: str | None = None
) -> Iterator[str]:
    """The text, a block at a time. `encoding` is from --encoding, `declared` from the file.

    With neither, the first block that is not ASCII decides.
    """
    chunks = file.chunks()
    first = next(chunks, b"")
    name = _codec(encoding) if encoding else _wide_encoding(first)
    if name in ("utf-16", "utf-32") and _wide_encoding(first) != name:  # no byte-order mark
        name += "-be" if first[:1] == b"\0" else "-le"
    # Editors leave a declaration of Unicode or ASCII out of date.
    if not name and declared and not re.match(r"(?i)utf|ucs|unicode|(us-)?ascii|charset", declared):
        name = None if first.startswith(codecs.BOM_UTF8) else _codec(declared, file)
    decoder = codecs.getincrementaldecoder(name or "utf-8")()
    line = 1
    for number, chunk in enumerate(chain([first], chunks, [b""])):
        if not name and not chunk.isascii():
            chunk += b"".join(islice(chunks, 2))
            name = _detect(file, chunk)
            decoder = codecs.getincrementaldecoder(name)()
        try:
            text = decoder.decode(chunk, final=not chunk)
        except UnicodeDecodeError as error:
            line += error.object[: error.start].decode(error.encoding, "replace").count("\n")
            cause = f"the byte 0x{error.object[error.start]:02X} is not valid {name}. Mend the line"
            if error.reason in ("unexpected end of data", "truncated data"):
                cause = "the file is cut off in the middle of a character. Copy it again"
            raise file.error(f"{cause}, or name its encoding with --encoding.", line) from None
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
            if "\r" in whole:
                whole = (whole + end).replace("\r\n", "\n")[:-1]
                whole = whole.replace("\r", "\n" if end == "\r" else " ")
            lines = whole.split("\n")
            done += len(lines)
            yield lines
    if rest:
        yield rest.removesuffix("\r").replace("\r", " ").split("\n")


def numbered_lines(file: InputFile, encoding: str | None) -> Iterator[tuple[int, str]]:
    return enumerate(chain.from_iterable(line_blocks(file, encoding)), 1)


def _codec(encoding: str, declaring: InputFile | None = None) -> str:
    try:
        "a".encode(encoding)
    except LookupError:
        cure = "give --encoding one such as utf-8, utf-16 or cp1252."
        if declaring:
            raise declaring.error(
                f"it declares the unknown encoding {encoding!r}; {cure}"
            ) from None
        raise UsageError(f"{encoding!r} is not an encoding; {cure}") from None
    return codecs.lookup(encoding).name


def _wide_encoding(head: bytes) -> str | None:
    """UTF-16 or UTF-32, if the file starts like one. Other text has no zeros."""
    if b"\0" not in head[:4096] and not head.startswith((codecs.BOM_LE, codecs.BOM_BE)):
        return None
    import chardet

    name = chardet.detect(head[:4096], compat_names=False)["encoding"] or ""
    return name if name.startswith(("utf-16", "utf-32")) else None


def _detect(file: InputFile, data: bytes) -> str:
    """UTF-8 if the bytes are that, even with damage; or else the code page that chardet finds."""
    valid = data.decode("utf-8", "ignore")
    invalid = len(data.decode("utf-8", "replace")) - len(valid)
    if invalid <= len(valid) - len(valid.encode("ascii", "ignore")) or _SURELY_UTF_8.search(data):
        return "UTF-8"
    import chardet
    from chardet.registry import REGISTRY

    # chardet judges by the start of what it is given, so it gets only the cells that tell.
    telling = [cell for cell in re.split(rb"[\t\n\r,;]", data) if not cell.isascii()]
    sample = b"\n".join([*telling, b""])
    # A few words fit many code pages: prefer those of the expected languages, then those in use.
    # English, with few accents of its own, yields to the other language. Mac's Central European
    # page gets no help: it makes plausible letters of Windows's quotes, as in `Donít`.
    expected = dict.fromkeys(map(base_language, file.languages), 0.1)
    expected["en"] = 0.095 if "en" in expected else 0.005
    eras = chardet.EncodingEra.ALL & ~chardet.EncodingEra.MAINFRAME
    ranking = chardet.detect_all(
        sample, ignore_threshold=True, encoding_era=eras, prefer_superset=True, compat_names=False
    )
    scores = {
        page.name: found["confidence"]
        + max(expected.get(code, 0) for code in page.languages) * (page.name != "mac-latin2")
        + 0.01 * (page.era == chardet.EncodingEra.MODERN_WEB)
        for found in ranking
        if found["encoding"] and (page := REGISTRY[found["encoding"]]).languages
    }
    if not scores:
        raise file.error("this is not a text file. If it is, name its encoding with --encoding.")
    name = max(scores, key=scores.__getitem__)
    example = telling[0].decode(name, "replace")[:60]
    if str(file) not in file.noted:
        file.noted.add(str(file))
        note(f"{file} is not UTF-8; reading it as {name}, as in {example!r} (see --encoding).")
    return name
