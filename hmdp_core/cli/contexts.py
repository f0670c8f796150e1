"""The options that name contexts become contexts."""

import csv
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from ..checks import refuse_rows
from ..contexts import Category, Context, Cycle, Network, Ordinal, Place, Timeline
from ..contexts.columns import find_levels, level_name
from ..contexts.sampling import columns_of
from ..io import cells
from ..io.header import suggest
from ..io.reading import read_table
from .topics import Fit

PERIODS = ("day", "week", "month", "year")


class Links(NamedTuple):
    """``--network``: a column of levels, and the file or the column that gives their parents."""

    column: str
    parents: Path | str


def contexts_from(options: Fit) -> list[Context]:
    """All contexts but the networks, which need the table."""
    for option in ("timeline", "cycle", "category", "ordinal", "place", "network"):
        given = getattr(options, option)
        if twice := [value for value in given if given.count(value) > 1]:
            raise ValueError(f"--{option} {twice[0]} is given twice")
    orders = dict(_order(value, options.ordinal) for value in options.levels)
    return [
        *map(Timeline, options.timeline),
        *(_cycle(value, options.timezone) for value in options.cycle),
        *map(Category, options.category),
        *(Ordinal(column, levels=orders.get(column)) for column in options.ordinal),
        *map(_place, options.place),
    ]


def named_apart(contexts: list[Context]) -> list[Context]:
    """The contexts, of which one whose name is taken gets a longer one."""
    taken = {"none"}
    for context in contexts:
        if context.name_ in taken:
            context.name = f"{','.join(columns_of([context]))}:{type(context).__name__.lower()}"
        taken.add(context.name_)
    return contexts


def give_own_words(contexts: list[Context], columns: list[str]) -> None:
    """``--own-words``: to every context that reads one of the columns."""
    for column in columns:
        if column not in (known := columns_of(contexts)):
            hint = suggest(column, known) if known else f"add one, such as --category {column}"
            raise ValueError(f"--own-words: no context has the column {column!r}; {hint}")
    for context in contexts:
        context.own_words = any(column in columns for column in columns_of([context]))


def _items(text: str) -> list[str]:
    """A list with commas, in which an item with a comma has quotes."""
    return [
        item.strip()
        for item in next(csv.reader([" ".join(text.splitlines())], skipinitialspace=True))
    ]


def _cycle(value: str, zone: str | None) -> Cycle:
    column, _, period = value.rpartition(":")
    if not column or period.strip().lower() not in PERIODS:
        raise ValueError(
            f"--cycle takes COLUMN:PERIOD, where the period is one of {', '.join(PERIODS)}; "
            f"not {value!r}"
        )
    return Cycle(column, period.strip().lower(), tz=zone)


def _place(value: str) -> Place:
    columns = _items(value)
    if len({*columns} - {""}) != 2 or len(columns) != 2:
        raise ValueError(f"--place takes two columns, as in LATITUDE,LONGITUDE; not {value!r}")
    return Place(columns[0], columns[1])


def _order(value: str, ordinals: list[str]) -> tuple[str, list[str]]:
    for column in ordinals:
        if value.startswith(f"{column}="):
            return column, _items(value.removeprefix(f"{column}="))
    raise ValueError(
        f"--levels takes COLUMN=LOWEST,...,HIGHEST for a column given to --ordinal; not {value!r}"
    )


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
