"""Which row of a table belongs to which file."""

import unicodedata
from collections import defaultdict
from collections.abc import Hashable
from typing import Any

import pandas as pd

from ..checks import refuse_rows
from .errors import few


def rows_of_files(table: pd.DataFrame, files: list[str], source: str) -> tuple[Hashable, list[int]]:
    """The column that names the files, and the position of each file's row.

    >>> rows_of_files(pd.DataFrame({"year": [1, 2], "id": ["B", "a"]}), ["a.txt", "x/b.txt"], "")
    ('id', [1, 0])
    """
    if not table.columns.is_unique:
        raise ValueError(
            f"{source} has two columns {table.columns[table.columns.duplicated()][0]!r}"
        )
    names = _Names(files)
    meant = {key: [*map(names.meant_by, table[key].tolist())] for key in table.columns}
    merit = {key: _merit(found) for key, found in meant.items()}
    best = max(merit.values(), default=(0, 0))
    if not best[0]:
        raise ValueError(
            f"{source} has no column with the names of the files, such as {files[0]!r}; its "
            f"columns are {few(table.columns.tolist())}"
        )
    keys = [key for key in meant if merit[key] == best]
    key = "file" if "file" in keys else keys[0]
    if key != "file" and (rivals := [other for other in keys if meant[other] != meant[key]]):
        raise ValueError(
            f"{source}: the columns {key!r} and {rivals[0]!r} could both name the files; call the "
            "right one 'file'"
        )
    return key, _rows(table[key], meant[key], files, source)


def _merit(meant: list[tuple[int, ...]]) -> tuple[int, int]:
    """The more files a column names, and the fewer of them twice, the better."""
    distinct = set(meant)
    return len(set().union(*distinct)), len(distinct - {()}) - sum(map(len, meant))


def _rows(
    column: pd.Series, meant: list[tuple[int, ...]], files: list[str], source: str
) -> list[int]:
    if several := next((found for found in meant if len(found) > 1), None):
        problem = f"could be any of {few([files[n] for n in several])}; give the whole path"
        refuse_rows(column, [len(found) > 1 for found in meant], problem)
    rows: dict[int, int] = {}
    again = [bool(found) and rows.setdefault(found[0], n) != n for n, found in enumerate(meant)]
    refuse_rows(column, again, "names the same file as an earlier row; keep one of them")
    if lacking := [file for n, file in enumerate(files) if n not in rows]:
        raise ValueError(
            f"{source}, column {column.name!r}, has no row for {few(lacking)}; add one for each "
            "file, or move the file out of the folder"
        )
    return [rows[n] for n in range(len(files))]


class _Names:
    """A name means a file if one of the two paths ends with the other."""

    def __init__(self, files: list[str]) -> None:
        self.whole: dict[str, list[int]] = defaultdict(list)
        self.tails: dict[str, list[int]] = defaultdict(list)
        for number, file in enumerate(files):
            for spelling in (file, file.rpartition(".")[0]):
                whole, *tails = _tails(spelling)
                self.whole[whole].append(number)
                for tail in tails:
                    self.tails[tail].append(number)

    def meant_by(self, cell: Any) -> tuple[int, ...]:
        if pd.isna(cell) is True:
            return ()
        whole, *tails = _tails(
            str(int(cell) if isinstance(cell, float) and cell % 1 == 0 else cell)
        )
        found = self.whole.get(whole) or self.tails.get(whole)
        return tuple(found or next(filter(None, map(self.whole.get, tails)), ()))


def _tails(path: str) -> list[str]:
    """The path, and then without one folder after another. macOS takes accents apart."""
    plain = unicodedata.normalize("NFC", path[-1_000:].strip()).casefold().replace("\\", "/")
    parts = plain.split("/")
    return ["/".join(parts[start:]) for start in range(len(parts))]
