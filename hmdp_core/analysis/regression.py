"""Documents' topic shares regressed on the clusters of a context, as random effects."""

from dataclasses import replace

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg, splu

from ..inference.graph import ContextGraph, Corpus
from ..inference.state import first_eta
from .fitted import Fitted
from .scores import stretch
from .sums import membership

_BORROWING = 0.3  # a neighbour's effect counts this much, against a group's own
# Each round leaves the part of the error that comes from the words that topics share.
_MOST_ROUNDS, _SETTLED = 16, 0.005  # the latter is the mean change of a prior, over all its topics


class RandomEffects:
    """A ridge regression: small clusters are shrunk to the mean, and linked ones to each other.

    ``nodes`` has each document's node in context f. The centred ``shares`` set the ridge.
    """

    def __init__(self, graph: ContextGraph, f: int, nodes: np.ndarray, shares: np.ndarray) -> None:
        links = (first_eta(graph, _BORROWING), graph.edge_parent, graph.edge_starts)
        self.smoothing = sparse.csr_array(links)[:, graph.span(f)]
        # A group that only borrows, such as a set of tags, is judged with its first parent's.
        own = graph.links.diagonal()[nodes]
        peers = np.where(own, nodes, graph.edge_parent[graph.edge_starts[nodes]])
        dilution = np.mean(np.where(own, 1.0, np.diff(graph.edge_starts)[nodes]) ** -2)
        self.nodes, self.ridge, self.tangled = (
            nodes,
            _ridge(peers, shares) * dilution,
            not own.all(),
        )

    def effects(self, values: np.ndarray, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        """Nodes by topics, from the centred ``values`` of these documents."""
        design = self.smoothing[self.nodes[rows]]
        gram = design.T @ design + self.ridge * sparse.eye_array(design.shape[1])
        if self.tangled:  # tags meet in any combination, so a factorisation would fill in
            return np.asarray(self.smoothing @ _conjugate_gradients(gram, design.T @ values))
        solver = splu(sparse.csc_array(gram), "MMD_AT_PLUS_A", 0, options={"SymmetricMode": True})
        return np.asarray(self.smoothing @ solver.solve(design.T @ values))


def _conjugate_gradients(gram: sparse.csr_array, targets: np.ndarray) -> np.ndarray:
    """All columns as one system, scaled by the diagonal."""
    shape = (targets.size, targets.size)
    product = LinearOperator(
        shape, lambda x: (gram @ x.reshape(targets.shape)).ravel(), dtype=float
    )
    scaling = sparse.diags_array(1 / gram.diagonal().repeat(targets.shape[1]))
    return np.asarray(cg(product, targets.ravel(), rtol=1e-6, M=scaling)[0]).reshape(targets.shape)


def _ridge(groups: np.ndarray, u: np.ndarray) -> float:
    """The variance within groups over that between them, from a one-way analysis of variance."""
    _, local, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    if len(sizes) == len(u):
        return 1e9
    between = (((membership(local[:, None], len(sizes)).T @ u) ** 2).sum(axis=1) / sizes).sum()
    within = (np.einsum("mk,mk->", u, u) - between) / (len(u) - len(sizes))
    of_groups = (between - (len(sizes) - 1) * within) / max(len(u) - sizes @ sizes / len(u), 1)
    # No less than its standard error, or a faint context would get an interval of no width.
    error = within * np.sqrt(2 * (len(sizes) - 1) / u.shape[1]) / len(u)
    return float(np.clip(within / max(of_groups, error, 1e-300), 1e-3, 1e9))


def with_priors_from(
    fitted: Fitted, corpus: Corpus, contexts: list[int], n_jobs: int | None
) -> Fitted:
    """The same topics, with priors that come from these documents alone (empirical Bayes).

    Under the priors of training, new documents would seem to repeat what training found.
    """
    parts, nodes = np.zeros_like(fitted.parts), corpus.nodes
    parts[-1], regressions = fitted.topic_shares, dict[int, RandomEffects]()
    fitted = replace(fitted, parts=parts, regressed=True)
    for _ in range(_MOST_ROUNDS if len(nodes) else 0):
        prior = fitted.prior_means(nodes)
        shares = prior + stretch(fitted, corpus, fitted.shares(corpus, n_jobs) - prior)
        parts[-1] = shares.mean(axis=0)
        shares -= parts[-1]
        regressions = regressions or {
            f: RandomEffects(fitted.graph, f, nodes[:, f], shares) for f in contexts
        }
        shares -= sum(parts[nodes[:, f]] for f in contexts)
        for f, regression in regressions.items():  # backfitting
            span = fitted.graph.span(f)
            shares += parts[nodes[:, f]]
            parts[span] = regression.effects(shares)[span]
            shares -= parts[nodes[:, f]]
        if np.abs(fitted.prior_means(nodes) - prior).sum() < _SETTLED * len(nodes):
            break
    return fitted
