"""Open a file, unpack it, and decode its text."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any, AnyStr, TextIO

import pyarrow as pa

from .errors import few, file_errors, option

LARGEST_FILE = 2 * 10**9  # bytes, unpacked; the table takes several times as many
UNDECODED = re.compile("[\udc80-\udcff]")  # the bytes that were not in the encoding
_CHUNK = 2**22
ZIP = b"PK\x03\x04"
_COMPRESSIONS: dict[str, tuple[bytes, Callable[[Any], Any]]] = {
    "gzip": (rb"\x1f\x8b", gzip.open),
    "bzip2": (rb"BZh\d(1AY|\x17)", bz2.open),
    "xz": (rb"\xfd7zXZ\0", lzma.open),
    "zstd": (rb"\x28\xb5\x2f\xfd", partial(pa.CompressedInputStream, compression="zstd")),
    "lz4": (rb"\x04\x22\x4d\x18", partial(pa.CompressedInputStream, compression="lz4")),
}
_DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)
_IN_WORKBOOKS = {"[Content_Types].xml", "mimetype"}
_BYTE_ORDER_MARKS = {b"\xef\xbb\xbf": "utf-8-sig", b"\xff\xfe": "utf-16", b"\xfe\xff": "utf-16"}


@contextmanager
def opened(path: Path) -> Iterator[io.BufferedReader]:
    """The file, unpacked as its first bytes say. A failure to read it becomes a ValueError."""
    if path.is_dir():
        raise ValueError(f"{path} is a folder; give a file in it")
    with file_errors(path), path.open("rb") as file:
        packings = _COMPRESSIONS | {"zip or workbook": (ZIP, partial(_only_member, path))}
        for name, (start, unpack) in packings.items():
            if re.match(start, file.peek()):
                try:
                    with io.BufferedReader(unpack(file), 2**16) as unpacked:
                        yield unpacked
                except _DAMAGE as error:
                    raise ValueError(
                        f"{path} is a truncated or damaged {name} file, or one that must be "
                        f"unpacked first: {error}"
                    ) from None
                return
        yield file


def _only_member(path: Path, file: io.BufferedReader) -> Any:
    """The file in an archive. A workbook is an archive too, and stays one."""
    archive = zipfile.ZipFile(data := seekable(file, path))
    if _IN_WORKBOOKS & {*archive.namelist()}:
        data.seek(0)
        return data
    # macOS adds a hidden twin of each file.
    names = [name for name in archive.namelist() if not re.search(r"/$|(^|/)\.[^/]*$", name)]
    if len(names) != 1:
        raise ValueError(f"{path} holds {len(names):,} files, not one: {few(names)}; unpack it")
    try:
        return archive.open(names[0])
    except RuntimeError as error:  # a password, or a rare compression
        raise zipfile.BadZipFile(error) from None


def seekable(file: IO[bytes], source: object) -> IO[bytes]:
    """The file, or the content of a pipe."""
    return file if file.seekable() else io.BytesIO(all_of(file, source))


def all_of(file: IO[AnyStr], source: object) -> AnyStr:
    """The rest of a file, unless that is too much. A packed one shows its size only as it is read.

    >>> all_of(io.StringIO("flu"), "words.txt")
    'flu'
    """
    chunks = [file.read(_CHUNK)]
    while len(chunks[-1]) == _CHUNK:
        refuse_large(len(chunks) * _CHUNK, source)
        chunks.append(file.read(_CHUNK))
    refuse_large(sum(map(len, chunks)), source)
    return chunks[0][:0].join(chunks)


def refuse_large(size: int, source: object) -> None:
    if size > LARGEST_FILE:
        raise ValueError(
            f"{source} holds more than the {LARGEST_FILE / 1e9:g} GB that can be read whole; split "
            "it. For topics, fit_stream and --stream read CSV, Parquet and JSON lines of any size"
        )


@contextmanager
def decoded(
    file: io.BufferedReader, encoding: str | None, source: str, newline: str | None = ""
) -> Iterator[TextIO]:
    """The text, by default in UTF-8. A byte order mark overrules ``encoding``.

    A wrong byte stays in it as ``UNDECODED``, so that the reader can name its place.
    """
    start = file.peek()[:64]
    marked = (name for mark, name in _BYTE_ORDER_MARKS.items() if start.startswith(mark))
    name = next(marked, encoding or "utf-8")
    try:
        text = io.TextIOWrapper(file, name, "surrogateescape", newline)
        head = start.decode(name, "replace")
        if "\0" in (head if "\ufffd" in head[:-1] else head.partition("\n")[0]):
            raise ValueError(
                f"{source} is not a table in CSV, Excel, Parquet, JSON, Stata or SPSS, and plain "
                "text has no null bytes; if it is text, give its encoding, such as utf-16-le "
                f"{option('encoding')}"
            )
    except LookupError:
        raise ValueError(f"{name!r} is not an encoding, such as utf-8 or cp1252") from None
    try:
        yield text
    except UnicodeError as error:
        raise ValueError(f"{source} is not {name} text: {error}") from None


def wrong_encoding(place: str, encoding: str | None) -> ValueError:
    """The error for an ``UNDECODED`` byte."""
    is_utf8 = codecs.lookup(encoding or "utf-8").name.startswith("utf-8")
    other = "cp1252 for a file from Windows" if is_utf8 else "utf-8, or mac-roman for an old Mac's"
    return ValueError(
        f"{place}: this is not {encoding or 'utf-8'} text; give the file's encoding, such as "
        f"{other} {option('encoding')}"
    )


def checked(text: str, encoding: str | None, source: str, first_line: int = 1) -> str:
    """The text, if all its bytes were decoded."""
    if not text.isascii() and (wrong := UNDECODED.search(text)):
        line = first_line + text.count("\n", 0, wrong.start())
        raise wrong_encoding(f"{source}, line {line}", encoding)
    return text


def read_text(path: Path, encoding: str | None = None) -> str:
    r"""A file's text, in which every line ends with a line feed alone.

    >>> _ = (path := getfixture("tmp_path") / "town.txt").write_bytes(b"K\xf6ln\r\n")
    >>> read_text(path, "cp1252")
    'Köln\n'
    """
    with opened(path) as file, decoded(file, encoding, str(path), None) as text:
        return checked(all_of(text, path), encoding, str(path))
