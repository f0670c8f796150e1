"""The files of promoss, the thesis's own tool. Each is a series of lines, by their numbers."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from ..checks import TEXT
from .opening import read_text

DOCUMENTS = ("corpus.txt", "wordsets", "texts.txt")

_TOKEN = re.compile(r"\S+", re.ASCII)
_COUNTS = r"(?:[^\s:]+(?:\s+|$))?(?:[0-9]{1,9}:[0-9]{1,9}(?:\.0*)?(?:\s+|$))*"
_MOST_TOKENS = 5 * 10**8


def read_lines(path: Path, encoding: str | None) -> pd.Series:
    """The lines, without spaces around them."""
    text = read_text(path, encoding)
    if not text.strip():
        raise ValueError(f"{path} is empty")
    lines = text.removesuffix("\n").split("\n")  # splitlines would cut at marks in a document
    return pd.Series(lines, range(1, len(lines) + 1), TEXT, str(path)).str.strip()


def last_line(lines: pd.Series) -> int:
    """The number of the last that is not blank."""
    return int(lines.index[lines != ""][-1])


def refuse_lines(lines: pd.Series, bad: pd.Series | np.ndarray, problem: str) -> None:
    """Raise for the first line that ``bad`` marks, if there is one."""
    if bad.any():
        line = lines.index[bad][0]
        raise ValueError(f"{lines.name}, line {line}: {lines[line][:80]!r} {problem}")


def values_in(lines: pd.Series, mark: str, count: int) -> list[pd.Series]:
    """The first ``count`` values of each line, missing where they are empty."""
    parts = lines.str.split(mark, n=count, expand=True).reindex(columns=range(count))
    values = [parts[n].astype(TEXT).str.strip().rename(str(lines.name)) for n in range(count)]
    return [one.mask(one == "") for one in values]


def tokens_in(lines: pd.Series, words: pd.Series | None) -> list[list[str]]:
    """What stands between spaces; with ``words``, only those."""
    each, known = map(_TOKEN.findall, lines.tolist()), None if words is None else set(words)
    return [some if known is None else [one for one in some if one in known] for some in each]


def counted_tokens(lines: pd.Series, words: pd.Series) -> list[list[str]]:
    """From SVMlight. scikit-learn's reader would skip empty lines, and refuse unsorted ids."""
    problem = "is not a label and then pairs of whole numbers, as in 2 0:1 7:3"
    refuse_lines(lines, ~lines.str.fullmatch(_COUNTS), problem)
    pairs = lines.str.extractall(r"([0-9]+):([0-9]+)").astype(np.int64)
    ids, counts, rows = pairs[0], pairs[1], pairs.index.get_level_values(0)
    size, first = last_line(words), int(not (ids == 0).any())
    beyond = lines.index.isin(rows[ids >= size + first])
    refuse_lines(lines, beyond, f"has an id beyond the {size:,} words of words.txt")
    if first and ids.max() < size:
        raise ValueError(
            f"{lines.name} uses neither the first nor the last id of words.txt, so they may count "
            f"from 0 or from 1; to tell which, add 0:0 or {size}:0 to a line"
        )
    if counts.sum() > _MOST_TOKENS:
        raise ValueError(f"{lines.name} counts more than {_MOST_TOKENS:,} tokens")
    tokens = words.to_numpy(object)[ids - first].repeat(counts)
    ends = np.bincount(rows.to_numpy(int), counts, len(lines) + 1).cumsum().astype(int)
    return [some.tolist() for some in np.split(tokens, ends[1:-1])]


def paired(documents: pd.Series, meta: pd.Series) -> tuple[pd.Series, pd.Series]:
    """Blank lines at the end are empty documents only as far as the other file goes on."""
    size = max(last_line(documents), last_line(meta))
    short, long = sorted([documents, meta], key=len)
    if len(short) < size:
        raise ValueError(
            f"{short.name} ends at line {len(short):,}, but {long.name} goes on to line {size:,}; "
            "each needs a line for every document"
        )
    return documents.iloc[:size], meta.iloc[:size]


def parents_in(lines: pd.Series) -> dict[int, dict[str, list[str]]]:
    """Of ``groups.txt``: by context, the parent clusters of each group."""
    lines = lines[lines != ""]
    fits = lines.str.fullmatch(r"[0-9]{1,18}(?:\s+[0-9]{1,18}){2,}")
    refuse_lines(lines, ~fits, "is not whole numbers: a context, a group, and the group's parents")
    rows = pd.Series([[*map(int, line.split())] for line in lines], lines.index)
    refuse_lines(lines, rows.map(lambda row: tuple(row[:2])).duplicated(), "repeats a group")
    parents: dict[int, dict[str, list[str]]] = {}
    for context, group, *clusters in rows:
        parents.setdefault(context, {})[str(group)] = [*map(str, dict.fromkeys(clusters))]
    skipping = rows.map(lambda row: row[0] >= len(parents))
    refuse_lines(lines, skipping, "skips a context; number the contexts 0, 1, ... without gaps")
    return parents


def groups_in(
    lines: pd.Series, parents: dict[int, dict[str, list[str]]]
) -> tuple[pd.Series, list[pd.Series]]:
    """Of ``texts.txt``: the lines without their groups, and the groups of each context."""
    lines, count = lines[lines != ""], len(parents)  # even an empty document has its groups
    parts = lines.str.extract(rf"(?s)^([0-9]+(?:,[0-9]+){{{count - 1}}})(?:\s|$)(.*)")
    shape = ",".join(f"g{context}" for context in range(count))
    problem = f"does not begin with {shape}, a group for each context of groups.txt"
    refuse_lines(lines, parts[0].isna(), problem)
    plain = parts[0].str.replace(r"\b0+([0-9])", r"\1", regex=True).rename(str(lines.name))
    for n, values in enumerate(groups := values_in(plain, ",", count)):
        refuse_lines(
            values, ~values.isin(parents[n]), f"is not a group of context {n} in groups.txt"
        )
    return parts[1], groups
