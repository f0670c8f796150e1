"""An input folder of promoss, the thesis's own tool, ready for ``HMDP``."""

import re
from collections import Counter
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from .contexts import Category, Context, Cycle, Network, Ordinal, Place, Timeline
from .io import promoss as files
from .io.cells.strings import value_text
from .io.errors import option
from .io.promoss import read_lines, refuse_lines

__all__ = ["PromossInput", "read_promoss"]

_EXAMPLE = "such as 'G(1000);T(L1000,Y100,M10,W20,D10);O;N'"
_PART = re.compile(r"[GOC](?:\((\d+)\))?|N|T(?:\(([LYMWD]\d*(?:,[LYMWD]\d*)*)\))?", re.ASCII)
_PERIODS = {"Y": "year", "M": "month", "W": "week", "D": "day"}
_LATEST = 1e11  # seconds; a larger number is in another unit
_YEAR_OR_DATE = r"(?:1[5-9]|20)\d\d(?:(?:0[1-9]|1[0-2])(?:[0-2]\d|3[01])?)?"
_RING = 100  # the most clusters of a C without a number

_Read = tuple[dict[str, pd.Series], list[Context]]  # columns, and the contexts that read them


class PromossInput(NamedTuple):
    r"""The arguments of ``HMDP(contexts=contexts).fit(documents, metadata)``.

    Attributes
    ----------
    documents, metadata
        A list of tokens for each line, and its row of values.
    contexts
        The contexts that read these values, not yet fitted.

    Examples
    --------
    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> from hmdp_core.promoss import read_promoss
    >>> with TemporaryDirectory() as folder:
    ...     _ = Path(folder, "corpus.txt").write_text("flu shots\n")
    ...     _ = Path(folder, "meta.txt").write_text("bbc\n")
    ...     found = read_promoss(folder, "N")
    >>> found.documents[1], found.metadata.loc[1, "nominal"], found.contexts[0].name_
    (['flu', 'shots'], 'bbc', 'nominal')
    """

    documents: pd.Series
    metadata: pd.DataFrame
    contexts: list[Context]


def read_promoss(
    folder: str | PathLike[str],
    meta_params: str | None = None,
    *,
    tz: str | None = None,
    encoding: str | None = None,
) -> PromossInput:
    r"""Read ``corpus.txt`` or ``wordsets``, with any ``meta.txt``; or ``texts.txt`` and its groups.

    Parameters
    ----------
    folder
        A line of ``corpus.txt`` is tokens between spaces, and one of ``wordsets`` is counts in the
        format of SVMlight. A line of ``texts.txt`` is a group for each context, as in ``3,0``, and
        then tokens. A line of ``groups.txt`` is a context, a group, and the group's parent
        clusters. If there is a ``words.txt``, only the words on its lines are kept.
    meta_params
        Describes the values in a line of ``meta.txt``, which ``;`` separates. ``G(1000)`` is
        ``latitude,longitude``; ``T(L1000,Y100,M10,W20,D10)`` is a Unix time in seconds, with its
        line and its yearly, monthly, weekly and daily cycles; ``O`` is an ordinal value, ``C`` one
        on a ring and ``N`` a category. The numbers count clusters. Further values are ignored.
    tz
        The zone on whose clock the cycles run; by default UTC.
    encoding
        By default UTF-8.

    Returns
    -------
    PromossInput
        The documents, their metadata and the contexts. The index of both tables is the line number.

    Examples
    --------
    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     _ = Path(folder, "corpus.txt").write_text("flu shots\n")
    ...     _ = Path(folder, "meta.txt").write_text("1414776600;bbc\n")
    ...     documents, metadata, contexts = read_promoss(folder, "T(L100,W7);N")
    >>> [context.name_ for context in contexts]
    ['time', 'time:week', 'nominal']
    """
    folder = Path(folder)
    found = [name for name in files.DOCUMENTS if (folder / name).exists()]
    if not found:
        raise ValueError(
            f"{folder} is a folder with neither corpus.txt, wordsets nor texts.txt; for a table, "
            "give its file"
            if folder.is_dir()
            else f"{folder} is not a folder"
        )
    grouped = meta_params is None and "texts.txt" in found
    name = "texts.txt" if grouped else "wordsets" if found[0] == "wordsets" else "corpus.txt"
    lines, words, source = read_lines(folder / name, encoding), None, folder / name
    if name == "wordsets" or (folder / "words.txt").exists():
        words = read_lines(folder / "words.txt", encoding)
    read: _Read = {}, []
    if grouped:
        parents = files.parents_in(read_lines(folder / "groups.txt", encoding))
        lines, groups = files.groups_in(lines, parents)
        columns = {f"context_{n}": values for n, values in enumerate(groups)}
        read = (
            columns,
            [Network(one, parents[n], own_cluster=False) for n, one in enumerate(columns)],
        )
    elif meta_params is not None:
        lines, meta = files.paired(lines, read_lines(source := folder / "meta.txt", encoding))
        read = _described(meta, meta_params, tz)
    elif (folder / "meta.txt").exists():
        raise ValueError(
            f"{folder / 'meta.txt'} needs a description of its values, {_EXAMPLE} "
            f"{option('meta_params')}"
        )
    else:
        lines = lines.iloc[: files.last_line(lines)]
    tokens = (
        files.counted_tokens(lines, words)
        if words is not None and name == "wordsets"
        else files.tokens_in(lines, words)
    )
    metadata = pd.DataFrame(read[0], lines.index)
    metadata.attrs = {"source": str(source)}
    return PromossInput(pd.Series(tokens, lines.index, object, "text"), metadata, read[1])


def _described(meta: pd.Series, description: str, tz: str | None) -> _Read:
    parts = re.sub(r"\s", "", description).upper().removesuffix(";").split(";")
    letters, count = Counter(part[:1] for part in parts), len(parts)
    sizes = [_sizes(part, f"part {n} of {description!r}") for n, part in enumerate(parts, 1)]
    problem = f"does not have the {count} value{'s' * (count > 1)} of {description!r}"
    refuse_lines(meta, meta.str.count(";") < count - 1, problem)
    columns, contexts = {}, []
    for n, (part, values) in enumerate(zip(parts, files.values_in(meta, ";", count), strict=True)):
        some, more = _read(part[0], sizes[n], values, f"_{n + 1}" * (letters[part[0]] > 1), tz)
        columns.update(some)
        contexts.extend(more)
    return columns, contexts


def _sizes(part: str, where: str) -> dict[str, int | None]:
    """The numbers of clusters, by the part's letter, or by those within a T."""
    if not (match := _PART.fullmatch(part)):
        raise ValueError(f"{where} is not one of a description {_EXAMPLE}")
    asked = (match[2] or "L").split(",") if part[0] == "T" else [part[0] + (match[1] or "")]
    sizes = {one[0]: int(one[1:]) if one[1:] else None for one in asked}
    if len(sizes) < len(asked) or 0 in sizes.values():
        raise ValueError(f"{where} repeats a letter or asks for 0 clusters")
    return sizes


def _read(
    kind: str, sizes: dict[str, int | None], values: pd.Series, suffix: str, tz: str | None
) -> _Read:
    if kind == "N":
        return {(name := f"nominal{suffix}"): values}, [Category(name)]
    values = value_text(values)
    if kind == "O":
        return {(name := f"ordinal{suffix}"): _ordered(values)}, [
            Ordinal(name, n_clusters=sizes["O"])
        ]
    if kind == "C":
        column = _ordered(values).rename(name := f"cyclic{suffix}")
        return {name: column}, [_ring(column, sizes["C"] or _RING)]
    if kind == "G":
        bad = values.notna() & (values.str.count(",") != 1)
        refuse_lines(values, bad, "is not latitude,longitude")
        north, east = files.values_in(values, ",", 2)
        latitude, longitude = f"latitude{suffix}", f"longitude{suffix}"
        return {
            latitude: _numbers(north, "a latitude, which comes first", -90, 90),
            longitude: _numbers(east, "a longitude in degrees", -180, 360),
        }, [Place(latitude, longitude, n_clusters=sizes["G"], name=f"place{suffix}")]
    if values.dropna().str.fullmatch(_YEAR_OR_DATE).all():  # as seconds, all would lie in 1970
        refuse_lines(
            values, values.notna(), "is a year or a date, not a Unix time; describe it as O"
        )
    seconds, name = _numbers(values, "a Unix time in seconds", -_LATEST, _LATEST), f"time{suffix}"
    times = pd.to_datetime((seconds * 1e6).round().astype("Int64"), unit="us", utc=True)
    return {name: times}, [
        Cycle(name, _PERIODS[one], tz=tz, n_clusters=n)
        if one in _PERIODS
        else Timeline(name, n_clusters=n)
        for one, n in sizes.items()
    ]


def _numbers(values: pd.Series, what: str, least: float, most: float) -> pd.Series:
    numbers = pd.to_numeric(values, errors="coerce").astype(float)
    refuse_lines(values, values.notna() & ~numbers.between(least, most), f"is not {what}")
    return numbers


def _ordered(values: pd.Series) -> pd.Series:
    """Numbers; or levels, among which numbers come first and then text by its characters."""
    numbers = pd.to_numeric(values, errors="coerce").astype(float)
    if np.isfinite(numbers[values.notna()]).all():
        return numbers
    order = pd.DataFrame({"number": numbers, "text": values}).sort_values(["number", "text"])
    return values.astype(pd.CategoricalDtype(order["text"].dropna().unique(), ordered=True))


def _ring(values: pd.Series, n_clusters: int) -> Network:
    """Bins of about equally many rows. A value borrows from its own and the two beside it."""
    sizes = values.value_counts().sort_index()
    bins = np.arange(len(sizes))
    if len(sizes) > n_clusters:
        bins = pd.factorize((sizes.cumsum() - sizes) * n_clusters // sizes.sum())[0]
    firsts = sizes.index[np.unique(bins, return_index=True)[1]].tolist()  # they name the bins
    parents = {
        value: sorted({firsts[(own + step) % len(firsts)] for step in (-1, 0, 1)})
        for value, own in zip(sizes.index, bins, strict=True)
    }
    return Network(str(values.name), parents, own_cluster=False)
