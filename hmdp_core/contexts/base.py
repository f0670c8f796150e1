"""What all contexts have in common: every context is a graph."""

from abc import ABC, abstractmethod
from collections import Counter
from copy import copy
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator

from ..checks import whole_number

MISSING = 0
UNSEEN = -1
MISSING_LABEL, UNSEEN_LABEL = "(missing)", "(unseen)"
MOST_CLUSTERS = 100_000  # that may be asked for; a Category has as many as it has levels


class Context(BaseEstimator, ABC):
    """A graph whose nodes are clusters, and a rule that puts each row into a node.

    The rows of a node are its *group*, and the nodes that the group borrows topics from are its
    *parents*. Node 0 holds the rows whose value is missing.

    Examples
    --------
    >>> from hmdp_core import Category
    >>> isinstance(Category("desk"), Context)
    True
    """

    name: str | None
    own_words: bool = False  # whether its clusters have words of their own, beside the topics
    sees_words = False  # whether a row's cluster was found from the words of its document
    _rows_each = 1.0  # the rows that each one given to ``fit`` stands for, if they are a sample

    @property
    def name_(self) -> str:
        """The name under which a model reports this context.

        Returns
        -------
        str
            ``name``, or else one made from the column.

        Examples
        --------
        >>> from hmdp_core import Cycle
        >>> Cycle("time", "week").name_, Cycle("time", "week", name="weekday").name_
        ('time:week', 'weekday')
        """
        return self._default_name() if self.name is None else self.name

    @abstractmethod
    def fit(self, metadata: pd.DataFrame, random_state: int = 0) -> Self:
        """Choose the clusters.

        Returns
        -------
        self
            The fitted context.

        Examples
        --------
        >>> from hmdp_core import Category
        >>> posts = pd.DataFrame({"desk": ["B", "A", None]})
        >>> Category("desk").fit(posts).levels_
        ['A', 'B']
        """

    @abstractmethod
    def groups(self, metadata: pd.DataFrame) -> np.ndarray:
        """Put each row into its cluster. A missing value has node 0.

        Returns
        -------
        array
            A node for each row: an index into ``labels()``, or -1 for a level that was never seen.

        Examples
        --------
        >>> from hmdp_core import Category
        >>> posts = pd.DataFrame({"desk": ["B", "A", None]})
        >>> Category("desk").fit(posts).groups(posts)
        array([2, 1, 0])
        """

    def labels(self) -> list[str]:
        """A description of each node.

        Returns
        -------
        list of str
            In the order of the nodes, so ``"(missing)"`` is first. No two are the same: a level
            that is itself spelt (missing) or (unseen) is put in quotes.

        Examples
        --------
        >>> from hmdp_core import Category
        >>> posts = pd.DataFrame({"desk": ["B", "A", None]})
        >>> Category("desk").fit(posts).labels()
        ['(missing)', 'A', 'B']
        """
        labels = [MISSING_LABEL, *self._labels()]
        taken, repeats = {UNSEEN_LABEL, *labels}, Counter([UNSEEN_LABEL])
        for node, label in enumerate(labels) if len(taken) <= len(labels) else ():
            while repeats[label] and labels[node] in taken:
                labels[node] = f'"{label}"' + f" {repeats[label]}" * (repeats[label] > 1)
                repeats[label] += labels[node] in taken
            taken.add(labels[node])
            repeats[label] += 1
        return labels

    def graph(self) -> sparse.csr_array:
        """Which clusters each group borrows its topics from.

        Returns
        -------
        csr_array
            Nodes by nodes, of truth values: row g marks the parents of group g.

        Examples
        --------
        >>> from hmdp_core import Ordinal
        >>> Ordinal("age").fit(pd.DataFrame({"age": [20, 40, 60]})).graph().toarray().astype(int)
        array([[1, 0, 0, 0],
               [0, 1, 1, 0],
               [0, 1, 1, 1],
               [0, 0, 1, 1]])
        """
        return sparse.csr_array(sparse.block_diag([[[True]], self._links()], dtype=bool))

    def members(self) -> sparse.csr_array:
        """Which groups' documents count for each cluster. Only ``Tags`` has more than its own.

        Returns
        -------
        csr_array
            Nodes by nodes, of truth values. The row of a group that is no cluster is empty.

        Examples
        --------
        >>> from hmdp_core import Tags
        >>> Tags("by").fit(pd.DataFrame({"by": ["Ann; Bo"]})).members().toarray()[1:].astype(int)
        array([[0, 1, 0, 1],
               [0, 0, 1, 1],
               [0, 0, 0, 0]])
        """
        return sparse.eye_array(len(self.labels()), dtype=bool, format="csr")

    def covering(self, metadata: pd.DataFrame) -> Self:
        """The context with a group for each row that its clusters can describe.

        Returns
        -------
        Context
            This one, or a copy with further nodes at the end: for ``Tags``, the new sets of tags.

        Examples
        --------
        >>> from hmdp_core import Tags
        >>> authors = Tags("by").fit(pd.DataFrame({"by": ["Ann", "Bo"]}))
        >>> authors.covering(pd.DataFrame({"by": ["Bo; Ann"]})).labels()
        ['(missing)', 'Ann', 'Bo', 'Ann; Bo']
        """
        return self

    def describing(self, metadata: pd.DataFrame) -> Self:
        """The context with further clusters for the rows that its own do not describe.

        Those are new levels and tags, values beyond the ends of a line or in a gap of it, and
        places far outside their likeliest region. ``groups`` alone gives them the nearest cluster,
        or none. A ``Cycle`` and an ``Embedding`` never gain any.

        Returns
        -------
        Context
            This one, or a copy that also has all of its clusters. Those of a line stay in order,
            so their nodes may move.

        Examples
        --------
        >>> from hmdp_core import Timeline
        >>> years = Timeline("year").fit(pd.DataFrame({"year": [2022, 2023]}))
        >>> years.describing(pd.DataFrame({"year": [2019, 2023, 2025]})).labels()
        ['(missing)', '2019', '2022', '2023', '2025']
        """
        return self._describing(metadata)[0]

    def _describing(self, metadata: pd.DataFrame) -> tuple[Self, np.ndarray]:
        """``describing``, and each old node's number there."""
        wider = copy(self)
        moves = wider._describe(metadata)
        before, after = (np.count_nonzero(np.diff(x.members().indptr)) for x in (self, wider))
        return (wider, moves) if after > before else (self, np.arange(len(moves)))

    def _describe(self, metadata: pd.DataFrame) -> np.ndarray:
        """As ``_extend``, for ``describing``. It runs on a shallow copy."""
        return np.arange(len(self.labels()))

    def _extend(self, metadata: pd.DataFrame) -> np.ndarray:
        """Add the clusters that further rows call for. Returns each old node's new number."""
        return np.arange(len(self.labels()))

    def _saved_params(self) -> dict[str, Any]:
        """The constructor's arguments, in types that a model file can hold."""
        return dict(self.get_params())

    @abstractmethod
    def _default_name(self) -> str: ...

    @abstractmethod
    def _labels(self) -> list[str]:
        """Like ``labels``, without node 0."""

    @abstractmethod
    def _links(self) -> sparse.sparray:
        """Like ``graph``, without node 0."""


def cluster_count(asked: int | None, default: float) -> int:
    """The number of clusters that was asked for, or else the default."""
    if asked is None:
        return max(1, round(default))
    return whole_number("n_clusters", asked, 1, MOST_CLUSTERS)


def chain(size: int, reach: int, *, closed: bool) -> sparse.csr_array:
    """A path or a ring, in which each node has those up to ``reach`` steps away as parents."""
    reach = min(whole_number("reach", reach, 0, 100), size)
    nodes = np.repeat(np.arange(size), 2 * reach + 1)
    parents = nodes + np.tile(np.arange(-reach, reach + 1), size)
    if closed:
        parents %= size
    inside = (parents >= 0) & (parents < size)
    return sparse.csr_array((inside[inside], (nodes[inside], parents[inside])), shape=(size, size))
