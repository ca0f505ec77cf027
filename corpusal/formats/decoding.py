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
_UTF_8_IN_A_WORD = re.compile(rb"[a-z](?:[\xc3-\xc5][\x80-\xbf]|\xe2\x80\x99)[a-z]")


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

    With neither it is UTF-8, unless its first byte past ASCII rules that out.
    """
    chunks = file.chunks()
    first = next(chunks, b"")
    name = _codec(encoding) if encoding else _wide_encoding(first)
    if name in ("utf-16", "utf-32") and _wide_encoding(first) != name:  # no byte-order mark
        name += "-be" if first[:1] == b"\0" else "-le"
    # Editors leave a declaration of Unicode or ASCII out of date.
    if not name and declared and not re.match(r"(?i)utf|ucs|unicode|(us-)?ascii|charset", declared):
        name = None if first.startswith(codecs.BOM_UTF8) else _codec(declared)
    decoder = codecs.getincrementaldecoder(name or "utf-8")()
    undecided, line, text = name is None, 1, ""
    for number, chunk in enumerate(chain([first], chunks, [b""])):
        try:
            try:
                text = decoder.decode(chunk, final=not chunk)
            except UnicodeDecodeError as error:
                data = error.object + b"".join(islice(chunks, 4))
                if not undecided or not (name := _legacy_encoding(file, text.encode() + data)):
                    raise
                decoder = codecs.getincrementaldecoder(name)()
                text = decoder.decode(data, final=not chunk)
        except UnicodeDecodeError as error:
            line += error.object[: error.start].decode(error.encoding, "replace").count("\n")
            raise file.error(_undecodable(error, name or "UTF-8"), line) from None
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


def _wide_encoding(head: bytes) -> str | None:
    """UTF-16 or UTF-32, if the file starts like one. Other text has no zeros."""
    if b"\0" not in head[:4096] and not head.startswith((codecs.BOM_LE, codecs.BOM_BE)):
        return None
    import chardet

    name = chardet.detect(head[:4096], compat_names=False)["encoding"] or ""
    return name if name.startswith(("utf-16", "utf-32")) else None


def _legacy_encoding(file: InputFile, data: bytes) -> str | None:
    """chardet's choice for bytes that are not UTF-8, or None if they are UTF-8 with damage."""
    import chardet
    from chardet.registry import REGISTRY

    # chardet judges by the start of what it is given, so it gets only the cells that tell.
    telling = [cell for cell in re.split(rb"[\t\n\r,;]", data) if not cell.isascii()]
    sample = b"\n".join([*telling, b""])
    letters = re.findall("[^\0-\x7f]", sample.decode("utf-8", "replace"))
    if 2 * letters.count("\ufffd") <= len(letters) or _UTF_8_IN_A_WORD.search(sample):
        return None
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


def _undecodable(error: UnicodeDecodeError, name: str) -> str:
    if error.reason in ("unexpected end of data", "truncated data"):
        return "the file is cut off in the middle of a character. Copy or download it again."
    return (
        f"the byte 0x{error.object[error.start]:02X} is not valid {name}. Mend the line, or name "
        "the file's encoding with --encoding."
    )
