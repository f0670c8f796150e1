"""JSON as a table: an object a line, or one document that holds the rows somewhere."""

import io
import json
import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import chain
from typing import Any, TextIO

import pandas as pd

from .errors import few
from .header import count_named
from .opening import all_of, checked

_SCRIPT = r"(?:window\.[\w.]+ = )?"  # before the JSON in an archive of Twitter
START = _SCRIPT + r'\s*(\[\s*)?\{\s*["}]'
_DECODER = json.JSONDecoder(parse_float=Decimal)
# Where a line that is a page of a web service has its rows. Other lists, such as a post's
# hashtags, are values.
_PAGE_KEYS = ("data", "results", "items")


def read_records(
    blocks: Iterator[str],
    text: TextIO,
    wanted: Sequence[str],
    encoding: str | None,
    source: str,
) -> Iterator[pd.DataFrame]:
    """A table for each block of lines. The rest of a single document is taken from ``text``.

    >>> next(read_records(iter(['{"posts": [{"id": 7}], "next": 2}']), None, ["id"], None, ""))
      id
    1  7
    """
    head = re.sub(_SCRIPT, "", next(blocks), count=1)
    if "\n" not in head[:-1]:  # a long first line need not be the only one
        head += next(blocks, "")
    by_line = re.match(r"\s*\{[^\r\n]*\}[ \t]*([\r\n]|$)", head)
    parts = (io.StringIO(block, None).readlines() for block in chain([head], blocks))
    wanted = [*wanted, *(name.partition(".")[0] for name in wanted)]
    line, row, key = 1, 1, None
    for lines in parts if by_line else [[head + all_of(text, source)]]:
        records = {
            number: _parsed(checked(one, encoding, source, number), number, source)
            for number, one in enumerate(lines, line)
            if not one.isspace()
        }
        if line == 1 and by_line:
            key = _page_key(_objects(records, source), wanted)
            by_path = key in wanted
        if key:
            pages = (page.get(key) or [] for page in _objects(records, source))
            records = dict(enumerate(chain.from_iterable(pages), row))
            if by_path:
                records = {number: {key: one} for number, one in records.items()}
        elif line == len(records) == 1:
            records = dict(enumerate(_rows_of(records.popitem()[1], wanted, source), 1))
        table = pd.DataFrame(_objects(records, source), [*records], dtype=object)
        if {"text", "text_entities"} <= {*table}:
            table["text"] = table["text"].map(_unmarked)
        line, row = line + len(lines), row + len(records)
        yield table


def _unmarked(text: Any) -> Any:
    """Telegram cuts a text into a list wherever it has a link or a style."""
    if not isinstance(text, list):
        return text
    return "".join(str(one.get("text", "") if isinstance(one, dict) else one) for one in text)


def _parsed(text: str, line: int, source: str) -> Any:
    try:
        return _DECODER.decode(text.rstrip())
    except json.JSONDecodeError as error:
        raise ValueError(
            f"{source}, line {line + error.lineno - 1}: this is not a whole JSON object "
            f"({error.msg}, character {error.colno})"
        ) from None
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{source}, line {line}: {error}") from None


def _objects(records: dict[int, Any], source: str) -> list[dict[str, Any]]:
    for row, record in records.items():
        if not isinstance(record, dict):
            raise ValueError(f'{source}, row {row} is not an object such as {{"name": "value"}}')
    return [*records.values()]


def _n_named(rows: Any, wanted: Sequence[str]) -> int:
    """How many of the wanted names a list of objects has; -1 for anything else."""
    is_table = isinstance(rows, list) and {*map(type, rows)} == {dict}
    return count_named(set().union(*rows), wanted) if is_table else -1


def _page_key(pages: list[dict[str, Any]], wanted: Sequence[str]) -> str | None:
    for key in _PAGE_KEYS:
        inner = [name.removeprefix(f"{key}.") for name in wanted if name != key]
        if _n_named(pages[0].get(key), inner) > 0 and not _n_named(pages, inner):
            return key
    return None


def _rows_of(document: Any, wanted: Sequence[str], source: str) -> list[Any]:
    """The objects in a document that have most of the wanted names."""
    if isinstance(document, list):
        return document
    tables = dict(_tables_in(document, ""))
    named = {place: _n_named(rows, wanted) for place, rows in tables.items()}
    most = max(named.values(), default=-1)
    # Reddit has "data" both around its rows and in each.
    around = {place.partition(".")[0] for place in tables if "." in place and named[place] > 0}
    own = count_named(document.keys() - around, wanted)
    if most > own or (most == own == 0):
        best = [place for place in tables if named[place] == most]
        if len(best) > 1 and most:
            raise ValueError(f"{source} has rows under each of {few(best)}; save one by itself")
        if most or best[0]:
            return tables[best[0]]
    lengths = {len(one) if isinstance(one, dict | list) else 0 for one in document.values()}
    if len(lengths) == 1 and lengths != {0}:  # column by column, as pandas writes it
        return [*pd.DataFrame(document, dtype=object).to_dict("records")]
    return [document]


def _tables_in(value: dict[str, Any], place: str) -> Iterator[tuple[str, list[Any]]]:
    """Lists at any depth, and then the objects that are kept by their ids."""
    for key, inner in value.items():
        if isinstance(inner, list):
            yield place + key, inner
        elif isinstance(inner, dict):
            yield from _tables_in(inner, f"{place}{key}.")
    if len(value) > 1:
        yield place.rstrip("."), [*value.values()]
