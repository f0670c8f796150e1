"""The fitted state that every analysis reads, and what it makes of new documents."""

from collections.abc import Container
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from scipy.special import softmax

from ..checks import one_of
from ..contexts import Context
from ..contexts.grouping import groups_of
from ..evaluation.completion import check_shares_size, fold_in_place, perplexity_given, split_tokens
from ..inference.graph import ContextGraph, Corpus, sum_over_nodes
from ..inference.own_words import claiming_odds
from ..inference.state import OwnWords, State


class Beside(NamedTuple):
    """What own words add to the topics' probability of each entry, and the sum of all weights."""

    extra: np.ndarray | float = 0.0
    scale: np.ndarray | float = 1.0


@dataclass(frozen=True)
class Fitted:
    """Posterior means. A topic with a share of 0 is not in use."""

    contexts: dict[str, Context]
    graph: ContextGraph
    topic_word: np.ndarray  # φ
    topic_shares: np.ndarray
    alpha: float
    pi0: np.ndarray
    clusters: np.ndarray  # (nodes, topics) π^c
    parts: np.ndarray  # (nodes, topics) ζ Σ η π^c
    eta: np.ndarray  # (edges,)
    group_sizes: np.ndarray  # (nodes,) training documents
    own_words: OwnWords | None = None
    base: np.ndarray | float = 1.0  # the shared word prior, with a mean of 1
    size_variance: np.ndarray | float = 0.0  # of each topic's relative size, over the draws
    one_parent: bool = False
    regressed: bool = False  # the parts are a mean and effects, whose sum may fall below 0

    @classmethod
    def of(cls, state: State, contexts: dict[str, Context], one_parent: bool = False) -> Self:
        """From the result of inference."""
        priors, sizes = state.priors, state.topic_sizes()
        return cls(
            contexts, state.graph, state.topic_word(), sizes / sizes.sum(), float(priors.alpha),
            priors.pi0.copy(), state.clusters(), state.parts(), priors.eta,
            state.statistics.group_sizes, state.own_words, priors.base,
            0.0 if state.size_variance is None else state.size_variance, one_parent,
        )  # fmt: skip

    @property
    def n_topics(self) -> int:
        return len(self.topic_word)

    @property
    def used(self) -> np.ndarray:
        """The topics in use."""
        return np.flatnonzero(self.topic_shares)

    def number_of(self, name: str) -> int:
        """A context's place among the contexts."""
        return list(self.contexts).index(one_of("the context", name, self.contexts))

    def nodes(self, metadata: pd.DataFrame, only: Container[int] | None = None) -> np.ndarray:
        """Each row's node in every context. With ``only``, the others give their roots."""
        return self.graph.nodes(groups_of(self.contexts, metadata, only), len(metadata))

    def prior_means(self, nodes: np.ndarray) -> np.ndarray:
        """π^s for each row."""
        check_shares_size(len(nodes), self.n_topics)
        means = sum_over_nodes(self.parts, nodes)
        if self.regressed:
            means = np.maximum(means, self.topic_shares / 100)
            means /= means.sum(axis=1, keepdims=True)
        return means

    def shares(self, corpus: Corpus, n_jobs: int | None) -> np.ndarray:
        """The posterior mean of each document's θ."""
        if self.one_parent:
            return self._shares_by_choice(corpus, n_jobs)
        prior, used = self.prior_means(corpus.nodes), self.used
        prior *= self.alpha
        extra = self.beside(corpus).extra
        if len(used) == self.n_topics:
            return fold_in_place(corpus.counts, self.topic_word, prior, n_jobs, extra)
        found = prior.take(used, axis=1)
        prior[:] = 0
        prior[:, used] = fold_in_place(corpus.counts, self.topic_word[used], found, n_jobs, extra)
        return prior

    def perplexity(self, corpus: Corpus, n_jobs: int | None) -> float:
        """By document completion."""
        shown, hidden = (Corpus(half, corpus.nodes) for half in split_tokens(corpus.counts))
        return perplexity_given(
            hidden.counts, self.topic_word, self.shares(shown, n_jobs), *self.beside(hidden)
        )

    def beside(self, corpus: Corpus) -> Beside:
        """Own words are as if every topic made them likelier by the same amount."""
        if (own := self.own_words) is None or not corpus.counts.nnz:
            return Beside()
        words, n_words = corpus.counts.indices, corpus.counts.shape[1]
        nodes = corpus.nodes[:, own.contexts].repeat(np.diff(corpus.counts.indptr), axis=0)
        odds, totals = claiming_odds(own.shares[nodes]), own.counts.sum(axis=1)
        extra, base = np.zeros(len(words)), np.broadcast_to(self.base, n_words)[words] / n_words
        for clusters, chance, beta in zip(nodes.T, odds.T, own.concentrations, strict=True):
            extra += (
                chance * (own.counts[clusters, words] + beta * base) / (totals[clusters] + beta)
            )
        return Beside(extra, 1 + odds.sum(axis=1))

    def _shares_by_choice(self, corpus: Corpus, n_jobs: int | None) -> np.ndarray:
        """The mean of θ over a document's possible parents.

        A parent is weighed by the product of each word's probability under it, which is exact for
        documents of one word.
        """
        counts, nodes, graph, phi = corpus.counts, corpus.nodes[:, 0], self.graph, self.topic_word
        check_shares_size(len(nodes), self.n_topics)
        first, degrees = graph.edge_starts[nodes], np.diff(graph.edge_starts)[nodes]
        weights = np.zeros((len(nodes), degrees.max(initial=0)))
        order = np.argsort(nodes, kind="stable")
        for rows in np.split(order, np.unique(nodes[order], return_index=True)[1])[1:]:
            parents, part = graph.edge_parent[first[rows[0]] :][: degrees[rows[0]]], counts[rows]
            words = np.unique(part.indices)
            chances = self.clusters[parents] @ phi[:, words]
            weights[rows, : len(parents)] = softmax(part[:, words] @ np.log(chances).T, axis=1)
        theta = np.zeros((len(nodes), len(phi)))
        for rank, weight in enumerate(weights.T):
            rows = np.flatnonzero(degrees > rank)
            prior = self.alpha * self.clusters[graph.edge_parent[first[rows] + rank]]
            theta[rows] += weight[rows, None] * fold_in_place(counts[rows], phi, prior, n_jobs)
        return theta
