"""The input folders of promoss, the thesis's own tool, as plain tables.

A folder holds ``corpus.txt`` or ``wordsets``, perhaps with ``meta.txt``; or ``texts.txt`` with
``groups.txt``. ``words.txt`` is the vocabulary.
"""

import re
from collections import Counter
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..checks import TEXT
from .cells.strings import value_text
from .errors import file_errors, option
from .formats import read_text

DOCUMENTS = ("corpus.txt", "wordsets", "texts.txt")

_KINDS = {"G": "place", "T": "time", "O": "ordinal", "C": "cyclic", "N": "nominal"}
_TIME_PARTS = {"L": "line", "Y": "year", "M": "month", "W": "week", "D": "day"}
_EXAMPLE = "such as 'G(1000);T(L1000,Y100,M10,W20,D10);O;N'"
_FIELD = re.compile(r"([GOC])(?:\((\d+)\))?|(N)|(T)(?:\(([LYMWD]\d*(?:,[LYMWD]\d*)*)\))?", re.ASCII)
_TOKEN = re.compile(r"\S+", re.ASCII)
_MOST_TOKENS = 5 * 10**8
_LATEST = 1e11  # seconds; a larger number is in another unit
_YEAR_OR_DATE = r"(?:1[5-9]|20)\d\d(?:(?:0[1-9]|1[0-2])(?:[0-2]\d|3[01])?)?"


class Field(NamedTuple):
    """One context of a folder.

    >>> parse_description("T(W20)")[0]
    [Field(kind='week', columns=('time',), n_clusters=20, parents=None)]
    """

    kind: str  # place, line, year, month, week, day, ordinal, cyclic, nominal or groups
    columns: tuple[str, ...]
    n_clusters: int | None = None
    parents: dict[str, list[str]] | None = None  # of groups: the clusters of each


class Folder(NamedTuple):
    """What a folder holds. The index of both tables is the line number.

    >>> Folder._fields
    ('documents', 'metadata', 'fields')
    """

    documents: pd.Series
    metadata: pd.DataFrame
    fields: list[Field]


def read_folder(
    path: str | PathLike[str], description: str | None = None, encoding: str | None = None
) -> Folder:
    r"""The documents as lists of tokens. Without a ``description``, ``texts.txt`` comes first.

    >>> folder = getfixture("tmp_path")
    >>> _ = (folder / "corpus.txt").write_text("flu shots\n")
    >>> _ = (folder / "meta.txt").write_text("50.4,7.6;bbc\n")
    >>> read_folder(folder, "G(10);N").metadata
       latitude  longitude nominal
    1      50.4        7.6     bbc
    """
    folder = Path(path)
    if not folder.is_dir():
        raise ValueError(f"{folder} is not a folder")
    found = [name for name in DOCUMENTS if (folder / name).exists()]
    if description is None and not found:
        raise ValueError(
            f"{folder} is a folder with neither corpus.txt, wordsets nor texts.txt; for a table, "
            "give its file"
        )
    grouped = description is None and "texts.txt" in found
    name = "texts.txt" if grouped else "wordsets" if found[:1] == ["wordsets"] else "corpus.txt"
    lines, words = _lines(folder / name, encoding), None
    if name == "wordsets" or (folder / "words.txt").exists():
        words = _lines(folder / "words.txt", encoding)
    if grouped:
        lines, table, fields = _with_groups(lines, _lines(folder / "groups.txt", encoding))
    elif description is not None:
        lines, table, fields = _with_meta(lines, _lines(folder / "meta.txt", encoding), description)
    elif (folder / "meta.txt").exists():
        raise ValueError(
            f"{folder / 'meta.txt'} needs a description of its values, {_EXAMPLE} "
            f"{option('meta_params')}"
        )
    else:
        lines = lines.loc[: lines.index[lines != ""][-1]]
        table, fields = pd.DataFrame(index=lines.index), []
    if words is not None and name == "wordsets":
        tokens = _from_counts(lines, words)
    else:
        tokens = [_TOKEN.findall(line) for line in lines.tolist()]
        if words is not None:
            known = set(words)
            tokens = [[token for token in some if token in known] for some in tokens]
    return Folder(pd.Series(tokens, lines.index, object, "text"), table, fields)


def parse_description(description: str) -> list[list[Field]]:
    """For each value in a line of ``meta.txt``, the contexts that it gives.

    >>> [[field.columns[0] for field in fields] for fields in parse_description("T(L9,D4);N;N")]
    [['time', 'time'], ['nominal_2'], ['nominal_3']]
    """
    parts = re.sub(r"\s", "", description).upper().removesuffix(";").split(";")
    letters = Counter(part[:1] for part in parts)
    described = []
    for number, part in enumerate(parts, 1):
        if not (match := _FIELD.fullmatch(part)):
            raise ValueError(
                f"part {number} of {description!r} is not one of a description {_EXAMPLE}"
            )
        kind, suffix = _KINDS[part[0]], f"_{number}" * (letters[part[0]] > 1)
        names = ("latitude", "longitude") if kind == "place" else (kind,)
        counts = [(kind, match[2])]
        if kind == "time":
            counts = [(_TIME_PARTS[one[0]], one[1:]) for one in (match[5] or "L").split(",")]
        if len(dict(counts)) < len(counts) or any(n and not int(n) for _, n in counts):
            raise ValueError(f"{part} in {description!r} repeats a letter or asks for 0 clusters")
        columns = tuple(name + suffix for name in names)
        described.append([Field(one, columns, int(n) if n else None) for one, n in counts])
    return described


def _lines(path: Path, encoding: str | None) -> pd.Series:
    """The lines by their number, without spaces around them."""
    with file_errors(path):
        text = read_text(path, encoding)
    if not text.strip():
        raise ValueError(f"{path} is empty")
    end = "\n" if "\n" in text else "\r"  # splitlines would also cut at marks inside a document
    lines = text.removesuffix(end).split(end)
    return pd.Series(lines, range(1, len(lines) + 1), TEXT, str(path)).str.strip()


def _refuse(lines: pd.Series, bad: pd.Series | np.ndarray, problem: str) -> None:
    if bad.any():
        line = lines.index[bad][0]
        raise ValueError(f"{lines.name}, line {line}: {lines[line][:80]!r} {problem}")


def _split(lines: pd.Series, mark: str, count: int) -> list[pd.Series]:
    """The first ``count`` values of each line, missing where they are empty."""
    parts = lines.str.split(mark, n=count, expand=True).reindex(columns=range(count))
    values = [
        parts[place].astype(TEXT).str.strip().rename(str(lines.name)) for place in range(count)
    ]
    return [one.mask(one == "") for one in values]


def _numbers(values: pd.Series, what: str, least: float, most: float) -> pd.Series:
    numbers = pd.to_numeric(values, errors="coerce").astype(float)
    _refuse(values, values.notna() & ~numbers.between(least, most), f"is not {what}")
    return numbers


def _from_counts(lines: pd.Series, words: pd.Series) -> list[list[str]]:
    """Lines of SVMlight. scikit-learn's reader would skip empty ones, and refuse unsorted ids."""
    fits = lines.str.fullmatch(r"(?:[^\s:]+(?:\s+|$))?(?:[0-9]{1,9}:[0-9]{1,7}(?:\.0*)?(?:\s+|$))*")
    _refuse(lines, ~fits, "is not a label and then pairs of whole numbers, as in 2 0:1 7:3")
    pairs = lines.str.extractall(r"([0-9]+):([0-9]+)").astype(np.int64)
    ids, counts, rows = pairs[0], pairs[1], pairs.index.get_level_values(0)
    size = words.index[words != ""][-1]
    first = int(not (ids == 0).any())
    beyond = lines.index.isin(rows[ids >= size + first])
    _refuse(lines, beyond, f"has an id beyond the {size:,} words of words.txt")
    if first and ids.max() < size:
        raise ValueError(
            f"{lines.name} uses neither the first nor the last id of words.txt, so they may count "
            f"from 0 or from 1; to tell which, add 0:0 or {size}:0 to a line"
        )
    if counts.sum() > _MOST_TOKENS:
        raise ValueError(f"{lines.name} counts more than {_MOST_TOKENS:,} tokens")
    tokens = words.to_numpy(object)[ids - first].repeat(counts)
    ends = np.bincount(rows, counts, len(lines) + 1).cumsum().astype(int)
    return [some.tolist() for some in np.split(tokens, ends[1:-1])]


def _with_meta(documents: pd.Series, meta: pd.Series, description: str) -> Folder:
    described = parse_description(description)
    # Blank lines at the end are empty documents only as far as the other file goes on.
    size = max(lines.index[lines != ""][-1] for lines in (documents, meta))
    if min(len(documents), len(meta)) < size:
        short, long = sorted([documents, meta], key=len)
        raise ValueError(
            f"{short.name} ends at line {len(short):,}, but {long.name} goes on to line {size:,}; "
            "each needs a line for every document"
        )
    documents, meta = documents.iloc[:size], meta.iloc[:size]
    count = len(described)
    few = meta.str.count(";") < count - 1
    _refuse(meta, few, f"does not have the {count} value{'s' * (count > 1)} of {description!r}")
    table = pd.DataFrame(index=meta.index)
    for (field, *_), values in zip(described, _split(meta, ";", count), strict=True):
        for name, column in zip(field.columns, _columns(field.kind, values), strict=True):
            table[name] = column
    table.attrs = {"source": meta.name}
    return Folder(documents, table, [one for many in described for one in many])


def _columns(kind: str, values: pd.Series) -> list[pd.Series]:
    if kind == "nominal":
        return [values]
    values = value_text(values)
    if kind in ("ordinal", "cyclic"):
        numbers = pd.to_numeric(values, errors="coerce").astype(float)
        if np.isfinite(numbers[values.notna()]).all():
            return [numbers]
        order = pd.DataFrame({"number": numbers, "text": values}).sort_values(["number", "text"])
        return [values.astype(pd.CategoricalDtype(order["text"].dropna().unique(), ordered=True))]
    if kind == "place":
        _refuse(values, values.notna() & (values.str.count(",") != 1), "is not latitude,longitude")
        latitude, longitude = _split(values, ",", 2)
        return [
            _numbers(latitude, "a latitude, which comes first", -90, 90),
            _numbers(longitude, "a longitude in degrees", -180, 360),
        ]
    if values.dropna().str.fullmatch(_YEAR_OR_DATE).all():  # as seconds, all would lie in 1970
        _refuse(values, values.notna(), "is a year or a date, not a Unix time; describe it as O")
    seconds = _numbers(values, "a Unix time in seconds", -_LATEST, _LATEST)
    return [pd.to_datetime((seconds * 1e6).round().astype("Int64"), unit="us", utc=True)]


def _with_groups(lines: pd.Series, links: pd.Series) -> Folder:
    parents = _read_groups(links)
    lines = lines[lines != ""]  # even an empty document has its groups
    count = len(parents)
    fits = lines.str.fullmatch(rf"(?s)[0-9]+(?:,[0-9]+){{{count - 1}}}(?:\s.*)?")
    shape = ",".join(f"g{context}" for context in range(count))
    _refuse(lines, ~fits, f"does not begin with {shape}, a group for each context of groups.txt")
    groups = lines.str.replace(r"(?s)\s.*", "", regex=True)
    table, fields = pd.DataFrame(index=lines.index), []
    for context, values in enumerate(_split(groups, ",", count)):
        name, values = f"context_{context}", values.str.replace(r"^0+(.)", r"\1", regex=True)
        problem = f"is not a group of context {context} in groups.txt"
        _refuse(values, ~values.isin(parents[context]), problem)
        table[name] = values
        fields.append(Field("groups", (name,), parents=parents[context]))
    table.attrs = {"source": lines.name}
    return Folder(lines.str.replace(r"^[0-9,]+\s?", "", regex=True), table, fields)


def _read_groups(lines: pd.Series) -> dict[int, dict[str, list[str]]]:
    """By context, the parent clusters of each group."""
    lines = lines[lines != ""]
    fits = lines.str.fullmatch(r"[0-9]{1,18}(?:\s+[0-9]{1,18}){2,}")
    _refuse(lines, ~fits, "is not whole numbers: a context, a group, and the group's parents")
    rows = pd.Series([[*map(int, line.split())] for line in lines], lines.index)
    _refuse(lines, rows.map(lambda row: tuple(row[:2])).duplicated(), "repeats a group")
    parents: dict[int, dict[str, list[str]]] = {}
    for context, group, *clusters in rows:
        parents.setdefault(context, {})[str(group)] = [*map(str, dict.fromkeys(clusters))]
    skipping = rows.map(lambda row: row[0] >= len(parents))
    _refuse(lines, skipping, "skips a context; number the contexts 0, 1, ... without gaps")
    return parents
