"""Bytes to text."""

import codecs
import re
from collections.abc import Callable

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
    name = encoding or "utf-8"
    try:
        "".encode(name)  # also refuses the codecs that are not for text
    except LookupError:
        raise ValueError(f"{name!r} is not an encoding, such as utf-8 or cp1252") from None
    codec = webencodings.Encoding(name, codecs.lookup(name))
    chunks = (data[start : start + _CHUNK] for start in range(0, len(data), _CHUNK))
    pieces: list[bytes] = []
    try:
        for piece in webencodings.iter_decode(chunks, codec, errors="strict")[0]:
            pieces.append(piece.encode())
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode(error.encoding, "ignore").encode()
        if b"\0" in data[:_CHUNK] and "16" not in error.encoding:
            raise _not_text(source) from None
        place = place_after(b"".join([*pieces, before]))
        raise ValueError(
            f"{source}, {place}: this is not {name} text; give the file's encoding, such as "
            f"cp1252 for a file from Windows {option('encoding')}"
        ) from None
    except UnicodeError as error:
        raise ValueError(f"{source} is not {name} text: {error}") from None
    if pieces and b"\0" in pieces[0].partition(b"\n")[0]:
        raise _not_text(source)
    return b"".join(pieces)


def _not_text(source: str) -> ValueError:
    return ValueError(
        f"{source} is not a table in CSV, TSV, Excel, Parquet or JSON lines; if it is text, "
        f"give its encoding, such as utf-16-le {option('encoding')}"
    )
