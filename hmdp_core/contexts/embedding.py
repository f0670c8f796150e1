"""A context that is a graph of nearest neighbours: cells of the documents' vectors."""

from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse
from threadpoolctl import threadpool_limits

from ..checks import whole_number
from .base import MISSING, UNSEEN, Context, cluster_count
from .columns import column_of
from .vectors import unit_vectors

FEWEST_VECTORS = 5  # distinct ones in a cell, so that no centre gives a document's away
_VECTORS_A_CELL = 40  # a sample of this size is enough to place the cells


class Embedding(Context):
    """Cells of documents with similar vectors, each linked to the cells nearest to it.

    The vectors may come from any sentence encoder. Only their directions count. They have seen the
    documents' words, so ``perplexity`` leaves this context out.

    A model keeps the centre of each cell, which is the mean of at least five different vectors.

    Parameters
    ----------
    column
        Each cell is an array, a list of numbers, or text such as ``"[0.1, -0.2]"``. An empty
        vector and one of zeros are missing.
    n_clusters
        The most cells. By default the square root of the number of rows, up to 500.
    n_neighbours
        How many other cells a group borrows from.

    Examples
    --------
    >>> posts = pd.DataFrame({"vector": [[9, n] for n in range(5)] + [[-9, n] for n in range(5)]})
    >>> cells = Embedding("vector").fit(posts)
    >>> cells.labels(), np.bincount(cells.groups(posts)).tolist()
    (['(missing)', 'cell 1', 'cell 2'], [0, 5, 5])
    """

    sees_words = True

    def __init__(
        self,
        column: str,
        *,
        n_clusters: int | None = None,
        n_neighbours: int = 3,
        name: str | None = None,
    ) -> None:
        self.column = column
        self.n_clusters = n_clusters
        self.n_neighbours = n_neighbours
        self.name = name

    def fit(self, metadata: pd.DataFrame, random_state: int = 0) -> Self:
        """Find the cells by k-means, on a sample of the rows that ``random_state`` draws.

        Returns
        -------
        self
            The fitted context.

        Examples
        --------
        >>> from hmdp_core import Embedding
        >>> posts = pd.DataFrame({"vector": list(np.random.default_rng(0).random((100, 8)))})
        >>> Embedding("vector", n_clusters=2).fit(posts).centres_.shape
        (2, 8)
        """
        whole_number("n_neighbours", self.n_neighbours, 0, 100)
        column = column_of(metadata, self.column)
        rows = np.flatnonzero(column.notna())
        count = cluster_count(self.n_clusters, min(np.sqrt(len(rows) * self._rows_each), 500))
        if len(rows) > (size := max(_VECTORS_A_CELL * count, 10_000)):
            drawn = np.random.default_rng(random_state).choice(rows, size, replace=False)
            rows = np.union1d(rows[:1], drawn)  # the first sets the length
        sample = [vectors for _, vectors in unit_vectors(column, rows=rows)]
        self.centres_ = np.empty((0, 0), np.float32)
        if sample:
            self.centres_ = _centres(np.concatenate(sample), count, random_state)
        return self

    def _extend(self, metadata: pd.DataFrame) -> np.ndarray:
        old_nodes = super()._extend(metadata)
        if not len(self.centres_):
            self.fit(metadata)
        return old_nodes

    def groups(self, metadata: pd.DataFrame) -> np.ndarray:
        """Find the cell whose centre is nearest to each row. A missing vector has node 0.

        Returns
        -------
        array
            A node for each row: an index into ``labels()``, or -1 if training had no vector.

        Examples
        --------
        >>> from hmdp_core import Embedding
        >>> cells = Embedding("vector").fit(pd.DataFrame({"vector": [[0.6, 0.8]]}))
        >>> cells.groups(pd.DataFrame({"vector": ["[1, 0]", None]}))
        array([1, 0])
        """
        nodes, column = np.full(len(metadata), MISSING), column_of(metadata, self.column)
        with threadpool_limits(1, "blas"):  # or a near tie would depend on the threads
            for rows, vectors in unit_vectors(column, self.centres_.shape[1]):
                nodes[rows] = 1 + _nearest(vectors, self.centres_) if len(self.centres_) else UNSEEN
        return nodes

    def _default_name(self) -> str:
        return str(self.column)

    def _labels(self) -> list[str]:
        return [f"cell {number + 1}" for number in range(len(self.centres_))]

    def _links(self) -> sparse.sparray:
        size, centres = len(self.centres_), self.centres_.astype(float)
        parents = np.argsort(-centres @ centres.T, kind="stable")[:, : self.n_neighbours + 1]
        ends = np.repeat(np.arange(size), parents.shape[1]), parents.ravel()
        return sparse.csr_array((np.ones(parents.size, bool), ends), shape=(size, size))


def _nearest(vectors: np.ndarray, centres: np.ndarray) -> np.ndarray:
    return np.asarray((vectors @ centres.T).argmax(axis=1))


def _centres(vectors: np.ndarray, count: int, seed: int) -> np.ndarray:
    """The directions of up to ``count`` means. A lone cell needs none, and gets zeros."""
    from sklearn.cluster import KMeans  # slow to import

    vectors = np.unique(vectors, axis=0)
    if (count := min(count, len(vectors) // FEWEST_VECTORS)) > 1:
        with threadpool_limits(1):
            found = KMeans(count, max_iter=20, random_state=seed).fit(vectors)
        centres = found.cluster_centers_[
            np.bincount(found.labels_, minlength=count) >= FEWEST_VECTORS
        ]
        if len(centres) > 1:
            return np.asarray(centres / np.linalg.norm(centres, axis=1, keepdims=True))
    return np.zeros((1, vectors.shape[1]), np.float32)
