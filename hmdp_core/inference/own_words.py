"""The Gibbs state of the word distributions that clusters have beside the topics."""

import numpy as np
from scipy import sparse

from ..kernels.gibbs.tokens import FIRST_SOURCE, Sources
from . import constants
from .seats import draw_concentration, draw_rate, draw_tables
from .state import OwnWords


class OwnWordsChain:
    """The sources may claim a token in turn, each with the chance λ of the document's cluster.

    ``nodes`` has each document's cluster in each source, and ``documents`` and ``words`` describe
    the tokens.
    """

    def __init__(
        self, nodes: np.ndarray, documents: np.ndarray, words: np.ndarray, shape: tuple[int, int]
    ) -> None:
        n_nodes, n_words = self.shape = shape
        keys, pairs = np.unique(
            nodes.take(documents, axis=0).astype(np.int64) * n_words + words[:, None],
            return_inverse=True,
        )
        self.pair_nodes, self.pair_words = np.divmod(keys, n_words)
        self.documents, self.node_source = documents, np.full(n_nodes, -1)
        self.lengths = np.bincount(documents, minlength=len(nodes))
        self.node_source[nodes] = np.arange(nodes.shape[1])
        self.shares = np.full(
            n_nodes, constants.OWN_SHARE_PRIOR[0] / sum(constants.OWN_SHARE_PRIOR)
        )
        self.concentrations = np.full(nodes.shape[1], float(n_words))
        self.sources = Sources(
            pairs=pairs.reshape(len(words), nodes.shape[1]).astype(np.uint32),
            clusters=nodes.astype(np.uint32, order="C"),
            odds=np.zeros(nodes.shape, np.float32),
            counts=np.zeros(len(keys), np.float32),
            smoothing=np.zeros(len(keys), np.float32),
            masses=np.zeros(n_nodes),
        )

    def count(self, topics: np.ndarray) -> None:
        """Set the counts from the tokens' topics."""
        claimed = np.flatnonzero(topics >= FIRST_SOURCE)
        pairs = self.sources.pairs[claimed, topics[claimed] - FIRST_SOURCE]
        self.sources.counts[:] = np.bincount(pairs, minlength=len(self.pair_nodes))

    def prepare(self, base: np.ndarray | float) -> None:
        """Derive what the kernel reads from λ, β_f and the shared word prior."""
        sources, n_words = self.sources, self.shape[1]
        sources.odds[:] = claiming_odds(self.shares[sources.clusters])
        by_word = np.broadcast_to(base, n_words)[self.pair_words] / n_words
        by_node = np.append(self.concentrations, 1)[self.node_source]
        sources.smoothing[:] = by_node[self.pair_nodes] * by_word
        sources.masses[:] = self._totals() + by_node

    def _totals(self) -> np.ndarray:
        return np.bincount(self.pair_nodes, self.sources.counts, self.shape[0])

    def redraw(self, topics: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Draw λ and β_f. Returns each word's tables, which inform the shared word prior."""
        sources, (n_nodes, n_words), totals = self.sources, self.shape, self._totals()
        opened = draw_tables(sources.counts, sources.smoothing, rng)
        left = self.lengths.copy()
        for s, clusters in enumerate(sources.clusters.T):
            nodes, offered = self.node_source == s, np.bincount(clusters, left, n_nodes)
            a, b = constants.OWN_SHARE_PRIOR
            self.shares[nodes] = rng.beta(a + totals[nodes], b + (offered - totals)[nodes])
            if s + 1 < sources.clusters.shape[1]:
                left -= np.bincount(self.documents[topics == FIRST_SOURCE + s], minlength=len(left))
            rate = n_words * draw_rate(totals[nodes], self.concentrations[s], rng)
            n_tables = opened[nodes[self.pair_nodes]].sum()
            self.concentrations[s] = n_words * draw_concentration("beta", n_tables, rate, rng)
        return np.bincount(self.pair_words, opened, n_words)

    def estimate(
        self,
        contexts: np.ndarray,
        shares: np.ndarray,
        concentrations: np.ndarray,
        counts: np.ndarray,
    ) -> OwnWords:
        """From the means of λ, β_f and the pairs' counts."""
        matrix = sparse.csr_array((counts, (self.pair_nodes, self.pair_words)), self.shape)
        matrix.eliminate_zeros()
        return OwnWords(contexts, shares * (self.node_source >= 0), concentrations, matrix)


def claiming_odds(shares: np.ndarray) -> np.ndarray:
    """From each row's λ by source: the odds that a token is from that source, against the topics.

    >>> claiming_odds(np.array([[0.5, 0.5]]))
    array([[2., 1.]])
    """
    return np.asarray(shares / np.cumprod(1 - shares[:, ::-1], axis=1)[:, ::-1])
