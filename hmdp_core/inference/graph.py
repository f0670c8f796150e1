"""The graphs of all contexts as one, which is all that inference knows of them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse


class ContextGraph:
    """Nodes are numbered through all contexts, and edges by group and then by parent.

    Each context gains a last *root* node, which stands for the global prior π₀ and takes the unseen
    levels. After the contexts comes one called "none", which is a root and nothing else.
    """

    def __init__(self, graphs: Sequence[sparse.csr_array]) -> None:
        root = sparse.csr_array([[True]])
        links = sparse.csr_array(sparse.block_diag([*(b for g in graphs for b in (g, root)), root]))
        links.sum_duplicates()
        sizes = np.array([graph.shape[0] + 1 for graph in graphs] + [1])
        self.n_contexts = len(graphs)
        self.n_nodes, self.n_edges = int(sizes.sum()), links.nnz
        self.roots = np.cumsum(sizes) - 1
        self.first_nodes = self.roots + 1 - sizes
        self.node_context = np.repeat(np.arange(len(sizes)), sizes)
        self.links = links
        self.edge_starts = links.indptr.astype(np.int64)
        self.edge_group = np.repeat(np.arange(self.n_nodes), np.diff(self.edge_starts))
        self.edge_parent = links.indices.astype(np.int64)
        self.edge_context = self.node_context[self.edge_group]
        self.borrowed = self.edge_parent != self.edge_group
        self.sum_by_group = summing(self.edge_group, self.n_nodes)
        self.sum_by_parent = summing(self.edge_parent, self.n_nodes)

    def span(self, f: int) -> slice:
        """The nodes of a context, with its root."""
        return slice(self.first_nodes[f], self.roots[f] + 1)

    def nodes(self, groups: Sequence[np.ndarray], n_rows: int) -> np.ndarray:
        """Rows by contexts: each context's groups (-1 if unseen) as nodes, and then "none"."""
        nodes = np.empty((n_rows, self.n_contexts + 1), np.int32)
        nodes[:, -1] = self.roots[-1]
        for f, (group, first, root) in enumerate(
            zip(groups, self.first_nodes[:-1], self.roots[:-1], strict=True)
        ):
            if group.shape != (n_rows,) or ((group < -1) | (group >= root - first)).any():
                raise ValueError(f"context {f} gave a row no group, or one outside its graph")
            nodes[:, f] = np.where(group < 0, root, first + group)
        return nodes

    def nodes_of(self, old: "ContextGraph") -> np.ndarray:
        """Where the nodes of ``old`` are, if contexts and nodes were only added at the end."""
        nodes = (
            np.arange(old.n_nodes)
            + (self.first_nodes[: len(old.roots)] - old.first_nodes)[old.node_context]
        )
        nodes[old.roots] = np.append(self.roots[: old.n_contexts], self.roots[-1])
        return np.asarray(nodes)

    def place_of(
        self, old: "ContextGraph", moves: Sequence[np.ndarray]
    ) -> tuple[np.ndarray, np.ndarray]:
        """Where the nodes and edges of a smaller graph are now, given each context's moves."""
        parts = zip([*moves, np.empty(0, int)], self.first_nodes, self.roots, strict=True)
        nodes = np.concatenate([np.append(first + move, root) for move, first, root in parts])
        keys = self.edge_group * self.n_nodes + self.edge_parent
        old_keys = nodes[old.edge_group] * self.n_nodes + nodes[old.edge_parent]
        return nodes, np.searchsorted(keys, old_keys)


class Corpus(NamedTuple):
    """Checked counts, and each document's node in every context."""

    counts: sparse.csr_array
    nodes: np.ndarray

    def rows(self, chosen: np.ndarray | slice) -> "Corpus":
        return Corpus(self.counts[chosen], self.nodes[chosen])

    def group_sizes(self, graph: ContextGraph) -> np.ndarray:
        return np.bincount(self.nodes.ravel(), minlength=graph.n_nodes).astype(float)


def sum_over_nodes(by_node: np.ndarray, nodes: np.ndarray) -> np.ndarray:
    """For each row of ``nodes``, the sum of its nodes' rows."""
    starts = np.arange(len(nodes) + 1) * nodes.shape[1]
    rows = (np.ones(nodes.size, by_node.dtype), nodes.ravel(), starts)
    return np.asarray(sparse.csr_array(rows, (len(nodes), len(by_node))) @ by_node)


def summing(keys: np.ndarray, n_keys: int) -> sparse.csr_array:
    """The matrix that adds up rows with the same key."""
    ones = np.ones(len(keys), np.float32)
    return sparse.csr_array((ones, (keys, np.arange(len(keys)))), shape=(n_keys, len(keys)))
