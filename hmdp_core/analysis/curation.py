"""What a user makes of fitted topics: names, merges, and topics that tables leave out."""

import json
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from ..checks import whole_number
from ..io.header import suggest


@dataclass(frozen=True)
class Curation:
    """Topics keep their numbers. A topic that is merged into another is left empty."""

    names: Mapping[int, str] = field(default_factory=dict)
    merged: Mapping[int, int] = field(default_factory=dict)  # from a part to its whole
    hidden: frozenset[int] = frozenset()

    def added(self, values: np.ndarray) -> np.ndarray:
        """With each part added to its whole, along the last axis.

        >>> Curation(merged={2: 0}).added(np.array([0.5, 0.2, 0.3]))
        array([0.8, 0.2, 0. ])
        """
        values = values.copy() if self.merged else values
        for part, whole in self.merged.items():
            values[..., whole] += values[..., part]
            values[..., part] = 0
        return values

    def listed(self, n_topics: int) -> np.ndarray:
        """The topics that tables have."""
        return np.setdiff1d(np.arange(n_topics), [*self.merged, *self.hidden]).astype(int)

    def long_table(self, table: pd.DataFrame) -> pd.DataFrame:
        """The rows of listed topics. If any has a name, ``name`` follows the column ``topic``."""
        if unlisted := [*self.merged, *self.hidden]:
            table = table[~table["topic"].isin(unlisted)].reset_index(drop=True)
        if self.names:
            names = table["topic"].map(self.names).fillna("")
            table.insert(list(table).index("topic") + 1, "name", names)
        return table

    def wide_table(self, table: pd.DataFrame, axis: Literal["index", "columns"]) -> pd.DataFrame:
        """The listed topics along ``axis``, under their names where they have any."""
        table = table.drop([*self.merged, *self.hidden], axis=axis, errors="ignore")
        return table.rename(self.names, axis=axis) if self.names else table

    def number_of(self, topic: Any, shares: np.ndarray) -> int:
        """The topic that a number or a name stands for. ``shares`` tells which are in use."""
        if isinstance(topic, str):
            numbers = {name: number for number, name in self.names.items()}
            if topic not in numbers and topic.isdecimal():
                return self.number_of(int(topic), shares)
            if topic not in numbers:
                hint = suggest(topic, list(numbers)) if numbers else "none has a name"
                raise ValueError(f"no topic is called {topic!r}; {hint}")
            return numbers[topic]
        number = whole_number("a topic", topic, 0, len(shares) - 1)
        if not shares[number := self.merged.get(number, number)]:
            raise ValueError(f"topic {number} is empty")
        return number

    def revised(self, names: Any, merge: Any, hide: Any, shares: np.ndarray) -> "Curation":
        """With these changes too. A part that is named or hidden stands for its whole."""
        if not hasattr(names, "items"):
            raise TypeError(f"names must map topics to names, as in {{3: 'Trade'}}, not {names!r}")

        def numbers(what: str, topics: Any) -> list[int]:
            return [self.number_of(topic, shares) for topic in _items(what, topics)]

        wholes = np.arange(len(shares))
        wholes[list(self.merged)] = list(self.merged.values())
        for group in _items("merge", merge):
            parts = numbers("an item of merge, as in merge=[[3, 7]],", group)
            if len(set(parts)) < 2:
                raise ValueError(f"merge needs at least two topics in each list, not {group!r}")
            wholes[np.isin(wholes, wholes[parts])] = wholes[parts[0]]
        given: dict[int, str] = {}
        for topic, name in names.items():
            if not isinstance(name, str) or not name.strip():
                raise ValueError(f"the name of topic {topic!r} must be some text, not {name!r}")
            whole = int(wholes[self.number_of(topic, shares)])
            if given.setdefault(whole, name.strip()) != name.strip():
                raise ValueError(f"topic {whole} is named both {given[whole]!r} and {name!r}")
        inherited = {int(wholes[k]): name for k, name in self.names.items()}
        named = inherited | {k: name for k, name in self.names.items() if wholes[k] == k} | given
        if (twice := pd.Series(named, dtype=object).duplicated()).any():
            raise ValueError(
                f"two topics are named {named[twice.idxmax()]!r}; merge or rename them"
            )
        hidden = {k for k in self.hidden if wholes[k] == k}
        hidden |= set(wholes[numbers("hide", hide)].tolist())
        if hidden >= set(wholes[shares > 0].tolist()):
            raise ValueError("hide would leave no topic")
        merged = {part: whole for part, whole in enumerate(wholes.tolist()) if part != whole}
        return Curation(dict(sorted(named.items())), merged, frozenset(hidden))

    def plain(self) -> dict[str, Any]:
        """As in a curation file."""
        return {
            "names": {str(topic): name for topic, name in self.names.items()},
            "merge": [[whole, part] for part, whole in self.merged.items()],
            "hide": sorted(self.hidden),
        }


def _items(what: str, items: Any) -> Iterable[Any]:
    if not pd.api.types.is_list_like(items):
        raise TypeError(f"{what} must be a list, not {items!r}")
    return list(items)


def changes_in(plain: Any) -> tuple[Any, Any, Any]:
    """The arguments of ``revised``. JSON has only text for keys."""
    if not isinstance(plain, dict) or not plain.keys() <= {"names", "merge", "hide"}:
        raise ValueError('it must be an object with no keys but "names", "merge" and "hide"')
    if isinstance(names := plain.get("names", {}), dict):
        names = {int(key) if key.isdecimal() else key: name for key, name in names.items()}
    return names, plain.get("merge", []), plain.get("hide", [])


def revised_by_file(
    curation: Curation, path: str | os.PathLike[str], shares: np.ndarray
) -> Curation:
    """``revised``, by a JSON file."""
    try:
        return curation.revised(*changes_in(json.loads(Path(path).read_bytes())), shares)
    except (TypeError, ValueError) as error:
        raise ValueError(f"the curation file {path}: {error}") from None
