"""The options that name contexts become contexts."""

import csv
import re
from collections.abc import Container, Iterable
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from ..checks import refuse_rows
from ..contexts import Category, Context, Cycle, Embedding, Network, Ordinal, Place, Tags, Timeline
from ..contexts.columns import find_levels
from ..contexts.periods import PERIODS
from ..contexts.sampling import columns_of
from ..io import cells
from ..io.cells.levels import level_name
from ..io.header import suggest
from ..io.reading import read_table
from .topics import Fit

CYCLES = ("day", "week", "month", "year")
KINDS = "timeline cycle category ordinal tags embedding place network".split()


class Links(NamedTuple):
    """``--network``: a column of levels, and the file or the column that gives their parents."""

    column: str
    parents: Path | str


def contexts_from(options: Fit, columns: Container[str] = ()) -> list[Context]:
    """All contexts but the networks. Among ``columns``, one such as "sent:year" has no period."""
    for option in KINDS:
        given = getattr(options, option)
        if twice := [value for value in given if given.count(value) > 1]:
            raise ValueError(f"--{option} {twice[0]} is given twice")
    lines = [_timeline(value, columns) for value in options.timeline]
    usage = "--levels takes COLUMN=LOWEST,...,HIGHEST for a column given to --ordinal"
    orders = dict(_listed(value, options.ordinal, usage) for value in options.levels)
    usage = "--breaks takes COLUMN=18,30,65 for a column given to --ordinal or --timeline"
    ordered = [
        *options.ordinal,
        *options.timeline,
        *(one.rpartition(":")[0] for one in options.timeline),
    ]
    breaks = dict(_listed(value, ordered, usage) for value in options.breaks)
    zone = options.timezone
    return [
        *(
            Timeline(column, period=period, breaks=_dated(breaks.get(column), options), tz=zone)
            for column, period in lines
        ),
        *(_cycle(value, zone) for value in options.cycle),
        *map(Category, options.category),
        *(Ordinal(one, levels=orders.get(one), breaks=breaks.get(one)) for one in options.ordinal),
        *map(Tags, options.tags),
        *map(Embedding, options.embedding),
        *map(_place, options.place),
    ]


def named_apart(contexts: list[Context]) -> list[Context]:
    """The contexts, of which one whose name is taken gets a longer one."""
    taken = {"none"}
    for context in contexts:
        if context.name_ in taken:
            dated = isinstance(context, Timeline) and context.period
            kind = dated or type(context).__name__.lower()
            context.name = f"{','.join(columns_of([context]))}:{kind}"
        taken.add(context.name_)
    return contexts


def give_own_words(contexts: list[Context], columns: list[str]) -> None:
    """``--own-words``: to every context that reads one of the columns."""
    for column in columns:
        if column not in (known := columns_of(contexts)):
            hint = suggest(column, known) if known else f"add one, such as --category {column}"
            raise ValueError(f"--own-words: no context has the column {column!r}; {hint}")
    for context in contexts:
        if any(column in columns for column in columns_of([context])):
            if "own_words" not in context.get_params():
                raise ValueError(f"--own-words: the context {context.name_!r} cannot have any")
            context.own_words = True


def items_in(text: str) -> list[str]:
    """A list with commas, in which an item with a comma has quotes."""
    return [
        item.strip()
        for item in next(csv.reader([" ".join(text.splitlines())], skipinitialspace=True))
    ]


def _timeline(value: str, columns: Container[str]) -> tuple[str, str | None]:
    column, _, period = value.rpartition(":")
    has_period = column and period.strip().lower() in PERIODS and value not in columns
    return (column, period.strip().lower()) if has_period else (value, None)


def _dated(breaks: list[str] | None, options: Fit) -> list[str] | None:
    """A break such as 01/06/2019 is read in the order of the file's dates, if that was given."""
    if not (breaks and (options.day_first or options.month_first)):
        return breaks
    order = r"\3-\2-\1" if options.day_first else r"\3-\1-\2"
    return [re.sub(r"^(\d\d?)[./-](\d\d?)[./-](\d{4})", order, one) for one in breaks]


def _cycle(value: str, zone: str | None) -> Cycle:
    column, _, period = value.rpartition(":")
    if not column or period.strip().lower() not in CYCLES:
        raise ValueError(
            f"--cycle takes COLUMN:PERIOD, where the period is one of {', '.join(CYCLES)}; "
            f"not {value!r}"
        )
    return Cycle(column, period.strip().lower(), tz=zone)


def _place(value: str) -> Place:
    columns = items_in(value)
    if len({*columns} - {""}) != 2 or len(columns) != 2:
        raise ValueError(f"--place takes two columns, as in LATITUDE,LONGITUDE; not {value!r}")
    return Place(columns[0], columns[1])


def _listed(value: str, columns: list[str], usage: str) -> tuple[str, list[str]]:
    for column in columns:
        if value.startswith(f"{column}=") and value.removeprefix(f"{column}=").strip():
            return column, items_in(value.removeprefix(f"{column}="))
    raise ValueError(f"{usage}; not {value!r}")


def links_from(value: str) -> Links:
    column, _, parents = value.partition(":")
    if not column or not parents:
        raise ValueError(
            "--network takes COLUMN:FILE, for a table of links with the columns level and parent, "
            f"or COLUMN:PARENTS, for a column that lists parents with ';'; not {value!r}"
        )
    file = Path(parents).expanduser()
    is_file = file.is_file() or file.suffix.lower() in (".csv", ".tsv", ".xlsx", ".txt")
    return Links(column, file if is_file else parents)


def network_from(links: Links, table: pd.DataFrame, encoding: str | None) -> Network:
    levels = table[links.column].map(level_name, na_action="ignore")
    known = levels.dropna().unique().tolist()
    if isinstance(links.parents, Path):
        pairs = _read_links(links.parents, known, encoding)
    else:
        listed = table[links.parents].map(_parents_in, na_action="ignore")
        refuse_rows(
            table[links.column], levels.isna() & listed.notna(), "has parents, but no level"
        )
        pairs = pd.DataFrame({"level": levels, "parent": listed}).explode("parent").dropna()
    parents: dict[str, list[str]] = {}
    for level, parent in pairs.drop_duplicates().to_numpy().tolist():
        parents.setdefault(level, []).append(parent)
    if not _has_any(known, parents):
        problem = f"{links.parents} gives no parent for any level of {links.column!r}"
        if other := next(iter(parents), None):
            problem += f", only for others such as {other!r} ({suggest(other, known)})"
        raise ValueError(problem)
    return Network(links.column, parents)


def _has_any(levels: list[str], names: Iterable[str]) -> bool:
    """By the rule of the contexts, to which 3 and 3.0 are one level."""
    return bool((find_levels(names, levels) >= 0).any())


def _parents_in(cell: Any) -> list[str]:
    items = cell if pd.api.types.is_list_like(cell) else level_name(cell).split(";")
    return [name for name in map(level_name, items) if name]


def _read_links(path: Path, levels: list[str], encoding: str | None) -> pd.DataFrame:
    table = read_table(path, optional=["level", "parent"], encoding=encoding)
    if {"level", "parent"} <= {*table.columns}:
        table = table[["level", "parent"]]
    elif table.shape[1] != 2 or _has_any(levels, table.columns):  # a link is no header
        raise ValueError(f"{path} needs a first row that names two columns, level and parent")
    for name in table.columns:
        refuse_rows(table[name], cells.text(table[name]).isna(), "is not a level")
    return table.map(level_name)
