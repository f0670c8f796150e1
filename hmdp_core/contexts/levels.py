"""Contexts whose clusters are the levels of a column."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from ..io.cells.levels import level_name
from .base import Context, chain
from .columns import as_levels, column_of, find_levels, new_levels


def _refuse_tags(column: str, levels: list[str]) -> None:
    """Many levels that are sets of a few parts, which come first in one and later in another.

    The parts of "France;female" keep their places, so such levels are what they seem.
    """
    lists = [[part.strip() for part in level.split(";")] for level in levels if ";" in level]
    first, later = {one[0] for one in lists}, {part for one in lists for part in one[1:]}
    tags = (first | later) - {""}
    if 2 * len(first & later) >= len(tags) > 0 and len(lists) > 2 * len(tags):
        raise ValueError(
            f"the column {column!r} lists {len(tags):,} tags, as in {';'.join(lists[0])!r}, which "
            f"would be {len(levels):,} unrelated levels; use --tags (Tags in Python), or replace "
            "the semicolons if each set is meant as a level"
        )


class Category(Context):
    """A cluster for each level of ``column``, and no links.

    Spaces around a level are ignored, and an empty one is missing. ``3`` and ``3.0`` are one
    level, even as text, and so are composed and decomposed accents. A level that training did not
    see gets the global prior.

    Examples
    --------
    >>> outlets = Category("outlet").fit(pd.DataFrame({"outlet": ["npr", "bbc", "npr"]}))
    >>> outlets.groups(pd.DataFrame({"outlet": ["bbc", None, "cnn"]}))
    array([ 1,  0, -1])
    """

    def __init__(self, column: str, *, own_words: bool = False, name: str | None = None) -> None:
        self.column = column
        self.own_words = own_words
        self.name = name

    def fit(self, metadata: pd.DataFrame, random_state: int = 0) -> Self:
        """Make a cluster of each level, in the order of their names.

        Returns
        -------
        self
            The fitted context.

        Examples
        --------
        >>> from hmdp_core import Category
        >>> Category("desk").fit(pd.DataFrame({"desk": ["B", "A", "B "]})).levels_
        ['A', 'B']
        """
        self.levels_: list[str] = []
        self._extend(metadata)
        if type(self) is Category:
            _refuse_tags(self.column, self.levels_)
        return self

    def _extend(self, metadata: pd.DataFrame) -> np.ndarray:
        old_nodes = super()._extend(metadata)
        self.levels_ = self.levels_ + new_levels(self._levels_in(metadata), ["", *self.levels_])
        return old_nodes

    def _describe(self, metadata: pd.DataFrame) -> np.ndarray:
        return self._extend(metadata)

    def groups(self, metadata: pd.DataFrame) -> np.ndarray:
        """Find each row's level. A missing value has node 0.

        Returns
        -------
        array
            A node for each row: an index into ``labels()``, or -1 for a level that was never seen.

        Examples
        --------
        >>> from hmdp_core import Category
        >>> floors = Category("floor").fit(pd.DataFrame({"floor": [1, 3]}))
        >>> floors.groups(pd.DataFrame({"floor": [3.0, None, 2.0]}))
        array([ 2,  0, -1])
        """
        codes, names = as_levels(column_of(metadata, self.column))
        return np.asarray(find_levels(names, ["", *self.levels_])[codes])

    def _levels_in(self, metadata: pd.DataFrame) -> set[str]:
        return set(as_levels(column_of(metadata, self.column))[1])

    def _default_name(self) -> str:
        return str(self.column)

    def _labels(self) -> list[str]:
        return self.levels_

    def _links(self) -> sparse.sparray:
        return chain(len(self.levels_), 0, closed=False)


class Network(Category):
    """Levels that borrow topics from other levels: a paper from those that it cites.

    Parameters
    ----------
    column
        The column that holds each row's level.
    parents
        Maps a level to the levels that it borrows from. These need not occur in the column.
    own_cluster
        Whether a level also has topics of its own. A level with no parents always has.

    Examples
    --------
    >>> cites = Network("paper", {"b": ["a"]}).fit(pd.DataFrame({"paper": ["a", "b"]}))
    >>> cites.graph().toarray().astype(int)
    array([[1, 0, 0],
           [0, 1, 0],
           [0, 1, 1]])
    """

    def __init__(
        self,
        column: str,
        parents: Mapping[Any, Iterable[Hashable]],
        *,
        own_cluster: bool = True,
        own_words: bool = False,
        name: str | None = None,
    ) -> None:
        super().__init__(column, own_words=own_words, name=name)
        self.parents = parents
        self.own_cluster = own_cluster

    def _saved_params(self) -> dict[str, Any]:
        return super()._saved_params() | {"parents": self._named_parents()}

    def _named_parents(self) -> dict[str, list[str]]:
        if not hasattr(self.parents, "items"):
            raise TypeError(f"parents must map levels to lists of levels, not {self.parents!r}")
        named: dict[str, list[str]] = {}
        for level, parents in self.parents.items():
            if not pd.api.types.is_list_like(parents):
                raise TypeError(f"the parents of {level!r} must be a list, not {parents!r}")
            if any(pd.isna(one) is True or not level_name(one) for one in (level, *parents)):
                raise ValueError(f"parents has a missing level, in {level!r}: {parents!r}")
            named.setdefault(level_name(level), []).extend(sorted(map(level_name, parents)))
        return named

    def _levels_in(self, metadata: pd.DataFrame) -> set[str]:
        named = self._named_parents()
        return super()._levels_in(metadata).union(named, *named.values())

    def _links(self) -> sparse.sparray:
        named, size = self._named_parents(), len(self.levels_)
        names = list(set(named).union(*named.values()))
        node = dict(zip(names, find_levels(names, self.levels_).tolist(), strict=True))
        links = [(node[level], node[parent]) for level in named for parent in named[level]]
        borrowers = {level for level, _ in links}
        links += [(i, i) for i in range(size) if self.own_cluster or i not in borrowers]
        ends = np.array(links, dtype=int).reshape(-1, 2).T
        return sparse.csr_array((np.ones(len(links), bool), tuple(ends)), shape=(size, size))
