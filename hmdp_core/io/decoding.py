"""Bytes to text."""

import codecs
from collections.abc import Iterator
from itertools import chain

import webencodings

_CHUNK = 1 << 20  # as one string, a file with an emoji would take four bytes a letter


def to_utf8(data: bytes, encoding: str | None, source: str) -> bytes:
    r"""Text as checked UTF-8. A byte order mark overrules ``encoding``, by default UTF-8.

    >>> to_utf8(b"K\xf6ln", "cp1252", "towns.csv").decode()
    'Köln'
    """
    chunks = (data[start : start + _CHUNK] for start in range(0, len(data), _CHUNK))
    return b"".join(utf8_chunks(chunks, encoding, source))


def utf8_chunks(chunks: Iterator[bytes], encoding: str | None, source: str) -> Iterator[bytes]:
    """``to_utf8`` of a file that comes in chunks."""
    name = encoding or "utf-8"
    try:
        "".encode(name)  # also refuses the codecs that are not for text
    except LookupError:
        raise ValueError(f"{name!r} is not an encoding, such as utf-8 or cp1252") from None
    codec = webencodings.Encoding(name, codecs.lookup(name))
    head, last, line = next(chunks, b""), b"", 1
    try:
        for text in webencodings.iter_decode(chain([head], chunks), codec, errors="strict")[0]:
            piece = text.encode()
            if not last and b"\0" in piece.partition(b"\n")[0]:
                raise _not_text(source)
            line, last = line + _line_ends(piece, last), piece[-1:]
            yield piece
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode(error.encoding, "ignore").encode()
        if b"\0" in head and "16" not in error.encoding:
            raise _not_text(source) from None
        raise ValueError(
            f"{source}, line {line + _line_ends(before, last)}: this is not {name} text; give the "
            "file's encoding, such as cp1252 for a file from Windows (option --encoding)"
        ) from None
    except UnicodeError as error:
        raise ValueError(f"{source} is not {name} text: {error}") from None


def _line_ends(text: bytes, byte_before: bytes) -> int:
    lone_returns = text.count(b"\r") - text.count(b"\r\n") if b"\r" in text else 0
    return text.count(b"\n") + lone_returns - (byte_before + text[:1] == b"\r\n")


def _not_text(source: str) -> ValueError:
    return ValueError(
        f"{source} is not a table in CSV, TSV, Excel, Parquet or JSON lines; if it is text, "
        "give its encoding, such as utf-16-le (option --encoding)"
    )
