"""How large the clusters are, and how those of different contexts go together."""

from collections.abc import Mapping
from typing import TypeAlias

import numpy as np
from scipy import sparse

from ..inference.graph import ContextGraph

Known: TypeAlias = Mapping[int, np.ndarray]  # for some contexts, each row's node in the graph

CELLS_AT_ONCE = 2**22  # of a temporary table
_STRENGTHS = 4.0 ** np.arange(-1, 13)


class Population:
    """Documents of which the contexts are known.

    ``sizes`` counts them by node. With ``nodes``, a row for each, one context says something about
    another. Without, the contexts are independent. Results include a context's root node.
    """

    def __init__(
        self, graph: ContextGraph, sizes: np.ndarray, nodes: np.ndarray | None = None
    ) -> None:
        self.graph, self.sizes, self.nodes = graph, sizes, nodes
        self._pairs: dict[tuple[int, int], sparse.csr_array] = {}

    def shares(self, f: int) -> np.ndarray:
        """p(j): the share of the documents in each cluster of a context."""
        sizes = self.sizes[self.graph.span(f)]
        return np.asarray(sizes / sizes.sum())

    def chances(self, f: int, known: Known, n_rows: int) -> np.ndarray:
        """p(j | known) for rows by clusters, but for a factor in each row."""
        shares = self.shares(f)
        if self.nodes is None or not known:
            return np.broadcast_to(shares, (n_rows, len(shares)))
        return np.asarray(shares * (1 + self._excess(f, known, n_rows).toarray()))

    def average(self, f: int, by_node: np.ndarray, known: Known, n_rows: int) -> np.ndarray:
        """Σ_j p(j | known) by_node[j] for each row, over the clusters j of a context."""
        shares = self.shares(f)
        weighted = np.column_stack([shares[:, None] * by_node[self.graph.span(f)], shares])
        total = weighted.sum(axis=0)
        if self.nodes is None or not known:
            return np.broadcast_to(total[:-1], (n_rows, by_node.shape[1]))
        known, n_distinct, rows = distinct_rows(known, n_rows)
        sums = np.empty((n_distinct, len(total)))
        for part in slices(n_distinct, len(shares)):
            some = {g: nodes[part] for g, nodes in known.items()}
            sums[part] = total + self._excess(f, some, len(sums[part])) @ weighted
        return np.asarray((sums[:, :-1] / sums[:, -1:])[rows])

    def _excess(self, f: int, known: Known, n_rows: int) -> sparse.csr_array:
        """E in p(j | known) ∝ p(j) (1 + E). Given j, the known contexts count as independent."""
        excess = sparse.csr_array((n_rows, len(self.shares(f))))
        for g, nodes in known.items():
            more = self._pair(g, f)[nodes - self.graph.first_nodes[g]]
            excess = excess + more + excess * more
        return excess

    def _pair(self, g: int, f: int) -> sparse.csr_array:
        """N_ij / (s p_j), since p(j | i) = (N_ij + s p_j) / (N_i + s) for cluster i of context g.

        The strength s is the one that best predicts each document from the others.
        """
        if self.nodes is not None and (g, f) not in self._pairs:
            shares = self.shares(f)
            shape = (len(self.shares(g)), len(shares))
            ends = (self.nodes[:, [g, f]] - self.graph.first_nodes[[g, f]]).T
            pairs = sparse.coo_array((np.ones(len(self.nodes)), tuple(ends)), shape=shape)
            pairs.sum_duplicates()
            together, share = pairs.data, shares[pairs.col]
            size = self.sizes[self.graph.span(g)][pairs.row]
            # A document leaves p_j too, or its rare cluster would seem foreseen.
            left_out = np.maximum(share - 1 / len(self.nodes), 1e-12)
            fits = [
                together @ np.log((together - 1 + s * left_out) / (size - 1 + s))
                for s in _STRENGTHS
            ]
            pairs.data = together / (_STRENGTHS[np.argmax(fits)] * share)
            self._pairs[g, f] = sparse.csr_array(pairs)
        return self._pairs[g, f]


def distinct_rows(known: Known, n_rows: int) -> tuple[Known, int, np.ndarray]:
    """The rows that differ, their number, and which of them each row is."""
    firsts, rows = np.arange(min(n_rows, 1)), np.zeros(n_rows, np.int64)
    for nodes in known.values():
        _, firsts, rows = np.unique(rows << 32 | nodes, return_index=True, return_inverse=True)
    return {f: nodes[firsts] for f, nodes in known.items()}, len(firsts), rows


def slices(n_rows: int, width: int) -> list[slice]:
    """Runs of rows whose tables of this width are small."""
    step = max(CELLS_AT_ONCE // width, 1)
    return [slice(first, first + step) for first in range(0, n_rows, step)]
