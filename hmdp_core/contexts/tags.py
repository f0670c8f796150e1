"""A context in which a document has several levels: its authors, or its keywords."""

from copy import copy
from typing import Any, Self

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like, is_scalar
from scipy import sparse

from ..checks import refuse_rows
from ..io.cells.levels import level_name
from .base import MISSING, UNSEEN
from .columns import column_of, find_levels, new_levels
from .levels import Category


class Tags(Category):
    """A cluster for each tag. A document borrows its topics from all of its tags.

    That is the author-topic model. Each set of two or more tags is a group, whose parents are its
    tags. New documents may combine the tags in any way; a tag that training did not see is passed
    over. In ``prevalence``, a document counts for each of its tags.

    Parameters
    ----------
    column
        Each cell is a list of tags, or a text with ``separator`` between them.

    Examples
    --------
    >>> papers = pd.DataFrame({"authors": ["Bo; Ann", "Ann", None]})
    >>> authors = Tags("authors").fit(papers)
    >>> authors.labels(), authors.groups(papers).tolist()
    (['(missing)', 'Ann', 'Bo', 'Ann; Bo'], [3, 1, 0])
    """

    def __init__(self, column: str, *, separator: str = ";", name: str | None = None) -> None:
        self.column = column
        self.separator = separator
        self.name = name

    def fit(self, metadata: pd.DataFrame, random_state: int = 0) -> Self:
        """Make a cluster of each tag, and a group of each set of several.

        Returns
        -------
        self
            The fitted context.

        Examples
        --------
        >>> from hmdp_core import Tags
        >>> Tags("keywords").fit(pd.DataFrame({"keywords": [["tax", "law"], ["law"]]})).levels_
        ['law', 'tax']
        """
        self.sets_: list[list[int]] = []  # places in levels_
        return super().fit(metadata, random_state)

    def _extend(self, metadata: pd.DataFrame) -> np.ndarray:
        old_nodes, n_old = np.arange(len(self.labels())), len(self.levels_)
        names = {name for cell in self.cells(metadata)[1] for name in cell}
        self.levels_ = self.levels_ + new_levels(names, self.levels_)
        self.sets_ = self.covering(metadata).sets_
        old_nodes[1 + n_old :] += len(self.levels_) - n_old
        return old_nodes

    def covering(self, metadata: pd.DataFrame) -> Self:
        known = set(map(tuple, self.sets_))
        new = {one for one in self._sets_in(metadata)[1] if one and len(one) > 1} - known
        if not new:
            return self
        wider = copy(self)
        wider.sets_ = self.sets_ + sorted(map(list, new))
        return wider

    def groups(self, metadata: pd.DataFrame) -> np.ndarray:
        """Find each row's set of tags. A row without any has node 0.

        Returns
        -------
        array
            A node for each row: an index into ``labels()``, or -1 for a set that was never seen.
            A model adds such sets by ``covering``.

        Examples
        --------
        >>> from hmdp_core import Tags
        >>> authors = Tags("by").fit(pd.DataFrame({"by": ["Ann; Bo"]}))
        >>> authors.groups(pd.DataFrame({"by": ["Bo;Ann", "Bo; Cy", "Cy", ""]}))
        array([ 3,  2, -1,  0])
        """
        codes, sets = self._sets_in(metadata)
        every = [None, *((tag,) for tag in range(len(self.levels_))), *map(tuple, self.sets_)]
        node = {one: place for place, one in enumerate(every, MISSING)}
        return np.array([node.get(one, UNSEEN) for one in sets], np.intp)[codes]

    def members(self) -> sparse.csr_array:
        return sparse.csr_array(self.graph().T)

    def cells(self, metadata: pd.DataFrame) -> tuple[np.ndarray, list[list[str]]]:
        """Read the column.

        Returns
        -------
        codes : array
            Each row's place among the distinct cells.
        cells : list
            The tags of each.

        Examples
        --------
        >>> from hmdp_core import Tags
        >>> Tags("by").cells(pd.DataFrame({"by": ["Ann; Bo;", None, "Ann; Bo;"]}))
        (array([0, 1, 0]), [['Ann', 'Bo'], []])
        """
        if not isinstance(self.separator, str) or not self.separator:
            raise ValueError(f"separator must be some text, such as ';', not {self.separator!r}")
        column = column_of(metadata, self.column)
        if column.dtype == object or isinstance(column.dtype, pd.ArrowDtype):
            flat = [tuple(x) if is_list_like(x) else x for x in column]
            nested = [isinstance(x, tuple) and not all(map(is_scalar, x)) for x in flat]
            mapped = [isinstance(x, dict) for x in column]
            refuse_rows(column, np.logical_or(nested, mapped), "is not a list of tags")
            column = pd.Series(flat, dtype=object)
        codes, values = pd.factorize(column, use_na_sentinel=False)
        return codes, [self._tags_in(value) for value in values]

    def _tags_in(self, cell: Any) -> list[str]:
        if not isinstance(cell, tuple):
            cell = cell.split(self.separator) if isinstance(cell, str) else [cell]
        return [name for one in cell if pd.isna(one) is not True and (name := level_name(one))]

    def _sets_in(self, metadata: pd.DataFrame) -> tuple[np.ndarray, list[tuple[int, ...] | None]]:
        """As ``cells``, with the known tags by their places. None stands for an empty cell."""
        codes, cells = self.cells(metadata)
        names = list({name for cell in cells for name in cell})
        place = dict(zip(names, find_levels(names, self.levels_).tolist(), strict=True))
        return codes, [
            tuple(sorted({place[x] for x in one} - {-1})) if one else None for one in cells
        ]

    def _labels(self) -> list[str]:
        joint = "; "
        while any(joint in tag for tag in self.levels_):  # or a set could read like a tag
            joint = f";{joint}"
        return self.levels_ + [joint.join(self.levels_[tag] for tag in one) for one in self.sets_]

    def _links(self) -> sparse.sparray:
        parents = [[tag] for tag in range(len(self.levels_))] + self.sets_
        starts, tags = np.cumsum([0, *map(len, parents)]), [tag for one in parents for tag in one]
        return sparse.csr_array((np.ones(len(tags), bool), tags, starts), (len(parents),) * 2)
