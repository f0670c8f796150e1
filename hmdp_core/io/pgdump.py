"""Tables out of a plain-SQL dump of PostgreSQL. The SQL is parsed, and never executed."""

import re
from collections.abc import Collection, Iterator, Mapping
from itertools import islice
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from .opening import opened

_NAME = rb'(?:"(?:[^"]|"")+"|[^\s".,()]+)'
_TABLE = rb"(?:%s\.)?(%s)" % (_NAME, _NAME)
_COPY = re.compile(rb"COPY\s+%s\s*(?:\((.*)\))?\s*FROM\s+stdin\s*(.*);\s*" % _TABLE, re.I)
_INSERT = re.compile(rb"INSERT INTO %s" % _TABLE)
_ESCAPE = re.compile(rb"\\([0-7]{1,3}|x[0-9A-Fa-f]{1,2}|.)", re.S)
_LETTERS = {b"b": b"\b", b"f": b"\f", b"n": b"\n", b"r": b"\r", b"t": b"\t", b"v": b"\v"}
_CONVERT = "convert it with `pg_restore --file=dump.sql`"
_OTHER_FORMATS = {
    b"PGDMP": f"is a custom-format dump: {_CONVERT}",
    b"toc.dat": f"is a tar-format dump: {_CONVERT}",
    b"\xff\xfe": "is in UTF-16, as PowerShell's > writes it: use `pg_dump --file=dump.sql`",
}
_BATCH = 20_000

Lines = Iterator[tuple[int, bytes]]


def _identifier(name: bytes) -> str:
    text = name.decode(errors="replace")
    return text[1:-1].replace('""', '"') if text.startswith('"') else text.lower()


def _unescaped(match: re.Match[bytes]) -> bytes:
    code = match[1]
    if code[:1] in b"01234567":
        return bytes([int(code, 8) & 255])
    return bytes([int(code[1:], 16)]) if len(code) > 1 else _LETTERS.get(code, code)


def _decoded(fields: list[bytes]) -> np.ndarray:
    """Equal cells share one string, which keeps millions of ids small."""
    codes, values = pd.factorize(np.array(fields, object))
    texts = [
        None if value == b"\\N" else _ESCAPE.sub(_unescaped, value).decode(errors="replace")
        for value in values
    ]
    return np.array(texts, object)[codes]


def _rows(lines: Lines, width: int, source: str) -> Iterator[bytes]:
    """The rows of one COPY block. Tabs and line breaks within a cell are always escaped."""
    for number, line in lines:
        row = line.rstrip(b"\r\n")
        if row == b"\\.":
            return
        if row.count(b"\t") != width - 1 and line.endswith(b"\n"):
            found = row.count(b"\t") + 1
            raise ValueError(f"{source}, row {number}: {found} cells for {width} columns")
        yield row
    raise ValueError(f"{source}: the dump is truncated within this table")


def _table(rows: Iterator[bytes], names: list[str], wanted: Collection[str]) -> pd.DataFrame:
    parts = {name: [np.empty(0, object)] for name in names if name in wanted}
    while batch := list(islice(rows, _BATCH)):
        fields = b"\t".join(batch).split(b"\t")
        for name, part in parts.items():
            part.append(_decoded(fields[names.index(name) :: len(names)]))
    return pd.DataFrame({name: np.concatenate(part) for name, part in parts.items()}, dtype=object)


def _tables(
    lines: Lines, wanted: Mapping[str, Collection[str]], file: str
) -> dict[str, pd.DataFrame]:
    tables: dict[str, pd.DataFrame] = {}
    in_data = unfinished = has_inserts = False
    for number, line in lines:
        if number == 1:
            line = line.removeprefix(b"\xef\xbb\xbf")
            for start, problem in _OTHER_FORMATS.items():
                if line.startswith(start):
                    raise ValueError(f"{file} {problem}")
        if line.startswith(b"-- PostgreSQL database dump"):
            unfinished = b"complete" not in line
        elif (insert := _INSERT.match(line)) and _identifier(insert[1]) in wanted:
            has_inserts = True
            # Before the data, this may be a line in the body of a function.
            if in_data:
                break
        elif line.startswith(b"-- Data for Name"):
            in_data, has_inserts = True, False
        elif copy := _COPY.fullmatch(line):
            in_data, has_inserts, name = True, False, _identifier(copy[1])
            source = f"{file}, table {name!r}"
            names = [_identifier(column) for column in re.findall(_NAME, copy[2] or b"")]
            if name not in wanted:
                if not any(row.rstrip(b"\r\n") == b"\\." for _, row in lines):
                    raise ValueError(f"{source}: the dump is truncated within this table")
                continue
            if name in tables:
                raise ValueError(f"{source} occurs twice: dump one database and one schema")
            if copy[3] or not names:
                raise ValueError(f"{source}: COPY must name its columns and have no options")
            tables[name] = _table(_rows(lines, len(names), source), names, wanted[name])
            tables[name].index += number + 1
            tables[name].attrs["source"] = source
    if has_inserts:
        raise ValueError(
            f"{file} holds INSERT statements: dump it without --inserts and --column-inserts"
        )
    if unfinished:
        raise ValueError(f"{file} is truncated: it lacks the line 'database dump complete'")
    return tables


def read_dump(
    path: str | PathLike[str], wanted: Mapping[str, Collection[str]]
) -> dict[str, pd.DataFrame]:
    r"""Those of the wanted tables and columns that a dump holds, plain or compressed.

    Cells are text, or None for NULL, and the index is the line number. Other columns are never
    decoded or kept, and no error shows them.

    >>> path = getfixture("tmp_path") / "dump.sql"
    >>> _ = path.write_text("COPY member (id, name) FROM stdin;\n7\tsecret\n\\.\n")
    >>> read_dump(path, {"member": ["id"]})["member"].to_dict()
    {'id': {2: '7'}}
    """
    path = Path(path)
    if path.is_dir():
        raise ValueError(f"{path} is a folder: if it is a directory-format dump, {_CONVERT}")
    with opened(path) as file:
        return _tables(enumerate(file, 1), wanted, path.name)
