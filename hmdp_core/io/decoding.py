"""Bytes to text."""

import codecs
import re
from collections.abc import Callable, Iterator
from itertools import chain

import webencodings

from .errors import option

_CHUNK = 1 << 20  # as one string, a file with an emoji would take four bytes a letter


def last_line(text: bytes) -> str:
    r"""The line in which a text ends.

    >>> last_line(b"one\r\ntw")
    'line 2'
    """
    breaks = len(re.findall(rb"\r\n?|\n", text))
    return f"line {breaks + 1}"


def to_utf8(
    data: bytes, encoding: str | None, source: str, place_after: Callable[[bytes], str] = last_line
) -> bytes:
    r"""Text as checked UTF-8. A byte order mark overrules ``encoding``, by default UTF-8.

    ``place_after`` says where a fault is, given the text before it.

    >>> to_utf8(b"K\xf6ln", "cp1252", "towns.csv").decode()
    'Köln'
    """
    chunks = (data[start : start + _CHUNK] for start in range(0, len(data), _CHUNK))
    pieces: list[bytes] = []
    pieces.extend(
        utf8_chunks(chunks, encoding, source, lambda rest: place_after(b"".join([*pieces, rest])))
    )
    return b"".join(pieces)


def utf8_chunks(
    chunks: Iterator[bytes], encoding: str | None, source: str, place_after: Callable[[bytes], str]
) -> Iterator[bytes]:
    r"""``to_utf8`` in chunks. ``place_after`` gets the text since the last that was yielded.

    >>> list(utf8_chunks(iter([b"K\xf6ln"]), "cp1252", "towns.csv", last_line))
    [b'K\xc3\xb6ln']
    """
    name = encoding or "utf-8"
    try:
        "".encode(name)  # also refuses the codecs that are not for text
    except LookupError:
        raise ValueError(f"{name!r} is not an encoding, such as utf-8 or cp1252") from None
    codec, head = webencodings.Encoding(name, codecs.lookup(name)), next(chunks, b"")
    try:
        texts = webencodings.iter_decode(chain([head], chunks), codec, errors="strict")[0]
        for number, text in enumerate(texts):
            if not number and "\0" in text.partition("\n")[0]:
                raise _not_text(source)
            yield text.encode()
    except UnicodeDecodeError as error:
        if b"\0" in head and "16" not in error.encoding:
            raise _not_text(source) from None
        place = place_after(error.object[: error.start].decode(error.encoding, "ignore").encode())
        raise ValueError(
            f"{source}, {place}: this is not {name} text; give the file's encoding, such as "
            f"cp1252 for a file from Windows {option('encoding')}"
        ) from None
    except UnicodeError as error:
        raise ValueError(f"{source} is not {name} text: {error}") from None


def _not_text(source: str) -> ValueError:
    return ValueError(
        f"{source} is not a table in CSV, TSV, Excel, Parquet or JSON lines, and plain text has "
        f"no null bytes; if it is text, give its encoding, such as utf-16-le {option('encoding')}"
    )
