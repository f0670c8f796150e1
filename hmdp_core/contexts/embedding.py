"""A context that is a graph of nearest neighbours: cells of the documents' vectors."""

from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse
from threadpoolctl import threadpool_limits

from ..checks import whole_number
from ..kernels.threads import one_blas_thread
from .base import MISSING, UNSEEN, Context
from .columns import column_of
from .eigenmap import Eigenmap, directions, fit_eigenmap
from .vectors import unit_vectors

SAMPLE_SIZE = 20_000  # vectors that place the cells
MOST_CELLS = 2_000  # that such a sample can place


class Embedding(Context):
    """Cells of documents with similar vectors, each linked to the cells nearest to it.

    The vectors may come from any sentence encoder. Only their directions count. They have seen the
    documents' words, so ``perplexity`` leaves this context out.

    The cells are cut by k-means in a Laplacian eigenmap of the vectors. A model keeps no
    document's vector, only means of at least five different ones.

    Parameters
    ----------
    column
        Each value is an array, a list of numbers, or text such as ``"[0.1, -0.2]"``. An empty
        vector and one of zeros are missing.
    n_clusters
        The most cells. By default the square root of the number of rows, up to 300; at most 2,000.
    n_neighbours
        How many other cells a group borrows from.

    Examples
    --------
    >>> vectors = np.random.default_rng(0).normal(size=(400, 8)) + np.repeat([[9], [-9]], 200, 0)
    >>> posts = pd.DataFrame({"vector": list(vectors)})
    >>> cells = Embedding("vector").fit(posts).groups(posts)
    >>> set(cells[:200]) & set(cells[200:])
    set()
    """

    sees_words = True

    def __init__(
        self,
        column: str,
        *,
        n_clusters: int | None = None,
        n_neighbours: int = 8,
        name: str | None = None,
    ) -> None:
        self.column = column
        self.n_clusters = n_clusters
        self.n_neighbours = n_neighbours
        self.name = name

    def fit(self, metadata: pd.DataFrame, random_state: int = 0) -> Self:
        """Find the cells, on a sample of up to 20,000 rows that ``random_state`` draws.

        Returns
        -------
        self
            The fitted context.

        Examples
        --------
        >>> from hmdp_core import Embedding
        >>> posts = pd.DataFrame({"vector": list(np.random.default_rng(0).random((100, 8)))})
        >>> Embedding("vector", n_clusters=2).fit(posts).labels()
        ['(missing)', 'cell 1', 'cell 2']
        """
        whole_number("n_neighbours", self.n_neighbours, 0, 100)
        column = column_of(metadata, self.column)
        rows = np.flatnonzero(column.notna())
        count = round(min(np.sqrt(len(rows) * self._rows_each), 300))
        if self.n_clusters is not None:
            count = whole_number("n_clusters", self.n_clusters, 1, MOST_CELLS)
        if len(rows) > SAMPLE_SIZE:
            drawn = np.random.default_rng(random_state).choice(rows, SAMPLE_SIZE, replace=False)
            rows = np.union1d(rows[:1], drawn)  # the first sets the length
        sample = [vectors for _, vectors in unit_vectors(column, rows=rows)]
        self.length_ = sample[0].shape[1] if sample else 0
        # Too few vectors make one cell, which needs no map.
        self.eigenmap_: list[np.ndarray] = []
        self.centres_ = np.zeros((min(len(sample), 1), 1))
        if sample:
            with threadpool_limits(1):  # or the last digits would depend on the threads
                self._place_cells(np.unique(np.concatenate(sample), axis=0), count, random_state)
        nearest = np.argsort(-self.centres_ @ self.centres_.T, kind="stable")
        self.parents_ = nearest[:, : self.n_neighbours + 1].copy()
        return self

    def _place_cells(self, vectors: np.ndarray, count: int, seed: int) -> None:
        if eigenmap := fit_eigenmap(vectors, seed):
            centres = directions(eigenmap.coordinates(vectors), count, seed)
            if len(centres):
                self.eigenmap_, self.centres_ = [*eigenmap], centres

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
        with one_blas_thread():
            for rows, vectors in unit_vectors(column, self.length_):
                nodes[rows] = 1 if self.length_ else UNSEEN
                if self.eigenmap_:
                    points = Eigenmap(*self.eigenmap_).coordinates(vectors)
                    nodes[rows] += (points @ self.centres_.T).argmax(axis=1)
        return nodes

    def _default_name(self) -> str:
        return str(self.column)

    def _labels(self) -> list[str]:
        return [f"cell {number + 1}" for number in range(len(self.centres_))]

    def _links(self) -> sparse.sparray:
        size = len(self.centres_)
        linked = np.ones(self.parents_.size, bool)
        ends = np.repeat(np.arange(size), self.parents_.shape[1]), self.parents_.ravel()
        return sparse.csr_array((linked, ends), shape=(size, size))
