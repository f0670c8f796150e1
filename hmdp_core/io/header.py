"""Find the row that names a table's columns, and the columns that were asked for."""

import re
import unicodedata
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from difflib import get_close_matches
from statistics import median_high
from typing import Any

HEAD_ROWS = 100  # the header is among this many rows
_NUMBER = re.compile(r"[-+]?\d[\d.,]*")
_NAMES_SHOWN = 20
_NO_ANSWER = {"na", "nan", "nat", "null", "none"}
_SURVEY_LABELS = {"openendedresponse", "responseid"}  # of SurveyMonkey, and the older Qualtrics


def name_key(name: Any) -> str:
    """One spelling for names that differ only in case, spacing or Unicode form.

    >>> name_key(" Voting  WEIGHT")
    'voting weight'
    """
    return " ".join(unicodedata.normalize("NFKC", str(name)).casefold().split())


def count_named(row: Iterable[Any], wanted: Iterable[str]) -> int:
    """How many of the wanted names stand in a row.

    >>> count_named([" Weight", "name"], ["weight", "party"])
    1
    """
    keys = {*map(name_key, wanted)}
    return len(keys and keys & {*map(name_key, row)})


def looks_like_data(row: Iterable[Any]) -> bool:
    """Whether a row holds a number, which a header seldom does.

    >>> looks_like_data(["Ann", "3"])
    True
    """
    return any(_NUMBER.fullmatch(name_key(cell)) for cell in row)


def find_header(rows: Sequence[Sequence[Any]], wanted: Sequence[str] = ()) -> int:
    """The position of the header among a table's first rows, in which an empty cell is ``""``.

    It is the row with most of the wanted names. Their shape decides between equal rows.

    >>> find_header([["Our voters"], [], ["name", "weight"], ["Ann", "3"]])
    2
    """
    if not rows:
        return 0
    filled = [[place for place, cell in enumerate(row) if str(cell).strip()] for row in rows]
    named = [count_named(row, wanted) for row in rows]
    by_shape, by_names = _header_by_shape(filled), named.index(max(named))
    # One name in the midst of a table is a value, such as "text" in a column of types.
    amid_rows = by_names > 0 and len(filled[by_names - 1]) >= max(len(filled[by_names]), 2)
    if named[by_shape] == named[by_names] or (named[by_names] == 1 and amid_rows):
        return by_shape
    return by_names


def _header_by_shape(filled: list[list[int]]) -> int:
    """The first row that reaches as far right as most do. A row lists its filled places."""
    usual_end = median_high([places[-1] for places in filled if places] or [0])
    header = next((n for n, places in enumerate(filled) if places and places[-1] >= usual_end), 0)
    # Several cells right above are no title, but a header that is shorter than its rows.
    while header and len(filled[header - 1]) > 1:
        header -= 1
    return header


def count_header_rows(rows: Sequence[Sequence[Any]]) -> int | None:
    """How many of a table's first rows describe its columns, or None if that is in doubt.

    Survey programs put the questions, or the kinds of answer, below the names.

    >>> count_header_rows([["EndDate", "Q1"], ["End Date", "Why?"], ["2024-03-14", "The noise"]])
    2
    """
    if len(rows) < 2:
        return 1
    for number, row in enumerate(rows[1:3], 2):
        if any(str(cell).startswith('{"ImportId"') for cell in row):
            return number
    if re.fullmatch(r"[-: ]*--[-: ]*", "".join(map(str, rows[1]))) and len(rows[1]) > 1:
        return 2  # the rule of Markdown and of database shells
    names, second = ([re.sub(r"[\W_]", "", name_key(cell)) for cell in row] for row in rows[:2])
    if _SURVEY_LABELS & {*second}:
        return 2
    starts = ({str(row[n])[:1] for row in rows[2:]} - {""} for n in range(len(names)))
    numeric = [n for n, found in enumerate(starts) if "".join(found - {"-"}).isdigit()]
    labels = {second[n] for n in numeric if second[n][:1].isalpha()} - _NO_ANSWER
    if any(second[n] == names[n] and second[n] in labels for n in numeric):
        return 2
    if (names[0], second[0]) == ("respondentid", "") and not any(second[n] for n in numeric):
        return 2 if len(numeric) > 1 or "" in names else None  # or a respondent lacks the id
    return None if len(labels) == len(numeric) > 1 and len(rows) > 4 else 1


def suggest(name: Hashable, names: Sequence[Hashable]) -> str:
    """What to tell someone who asked for a name that is not there.

    >>> suggest("wieght", ["name", "Weight"])
    "did you mean 'Weight'?"
    """
    by_key = {name_key(other): other for other in names}
    if near := get_close_matches(name_key(name), by_key, n=1, cutoff=0.65):
        return f"did you mean {by_key[near[0]]!r}?"
    return f"it has {list(names[:_NAMES_SHOWN])}" + " and more" * (len(names) > _NAMES_SHOWN)


def name_columns(
    header: Sequence[str], columns: Sequence[str], optional: Sequence[str], source: str
) -> list[str]:
    """A distinct name for each cell of the header: the name that it was asked for by, or its own.

    >>> name_columns(["WEIGHT ", "note", "note"], ["weight"], ["name"], "voters.csv")
    ['weight', 'note', 'note (2)']
    """
    names = [cell.strip() for cell in header]
    asked: dict[int, str] = {}
    for name in (*columns, *optional):
        places = [place for place, cell in enumerate(names) if name_key(cell) == name_key(name)]
        places = [place for place in places if names[place] == name] or places
        if len(places) > 1:
            raise ValueError(f"{source} has {len(places)} columns named {name!r}; rename one")
        if places and asked.setdefault(places[0], name) != name:
            raise ValueError(f"{source}: {asked[places[0]]!r} and {name!r} are the same column")
        if not places and name in columns:
            raise ValueError(f"{source} has no column {name!r}; {suggest(name, names)}")
    seen: Counter[str] = Counter()
    for place, own in enumerate(names):
        name = asked.get(place, own)
        while seen[name]:
            seen[own] += 1
            name = f"{own} ({seen[own]})"
        seen[name] += 1
        names[place] = name
    return names
