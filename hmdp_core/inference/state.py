"""What inference learns: the priors, and the counts of words and tables."""

from copy import copy, deepcopy
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from scipy import sparse
from scipy.special import digamma

from ..kernels.lanes import padded
from . import constants
from .graph import ContextGraph
from .seeds import NO_SEEDS, Seeds


class Learning(NamedTuple):
    """What is learned. The global topic weights π₀ have sticks or a flat prior, or stay fixed."""

    shares: Literal["sticks", "flat", "fixed"] = "sticks"
    alpha: bool = True
    beta: bool = True
    gamma: bool = True
    alpha0: bool = False
    delta: bool = False
    zeta: bool = False
    base: bool = False
    thesis: bool = False  # the variational updates are the thesis's PCSVB
    one_parent: bool = False  # each document takes its prior from one parent alone


@dataclass
class Priors:
    """θ ~ Dir(alpha · Σ ζ η π^c), π^c ~ Dir(alpha0 · pi0) and φ ~ Dir(beta · base).

    Arrays by context have a last value for "none". Only sticks have a ``gamma``.
    """

    pi0: np.ndarray
    alpha: float
    beta: float
    gamma: float
    base: np.ndarray | float = 1.0  # (words,) the shared word prior b, scaled to a mean of 1
    zeta: np.ndarray = field(default_factory=lambda: np.ones(1))
    zeta_prior: np.ndarray = field(default_factory=lambda: np.ones(1))
    alpha0: np.ndarray = field(default_factory=lambda: np.ones(1))
    delta: np.ndarray = field(default_factory=lambda: np.ones(1))
    eta: np.ndarray = field(default_factory=lambda: np.ones(1))  # (edges,)

    def smoothing(self, n_words: int) -> np.ndarray:
        """β b_t for each word."""
        return np.full(n_words, self.beta * self.base, np.float32)

    def most_beta(self, n_tokens: float, n_words: int) -> float:
        """Where the prior of β ends, in a model with a shared word prior."""
        return constants.MOST_SMOOTHING * n_tokens / (len(self.pi0) * n_words)

    def edge_weights(self, graph: ContextGraph) -> np.ndarray:
        """ζ η for each edge."""
        return np.asarray(self.zeta[graph.edge_context] * self.eta)

    def mixing(self, graph: ContextGraph) -> sparse.csr_array:
        """Groups by clusters: ζ η. Times π^c, it gives each group's part of π^s."""
        mixing = copy(graph.links)  # building a matrix anew would cost a small corpus's sweep
        mixing.data = self.edge_weights(graph)
        return mixing

    def cluster_means(self, graph: ContextGraph, tables: np.ndarray) -> np.ndarray:
        """π^c given the clusters' tables. A root stands for π₀."""
        alpha0, tables = self.alpha0[graph.node_context, None], tables[:, : len(self.pi0)]
        means = (tables + alpha0 * self.pi0) / (tables.sum(axis=1, keepdims=True) + alpha0)
        means[graph.roots] = self.pi0
        return np.asarray(means)


@dataclass
class Statistics:
    """The sufficient statistics of some documents. Rows of topics are float32 and padded."""

    words: np.ndarray  # (words, topics) n_kt
    tables: np.ndarray  # (nodes, topics) n′: the tables that each cluster was given
    edge_tables: np.ndarray  # (edges,) n″
    context_tables: np.ndarray  # (contexts,)
    group_sizes: np.ndarray  # (nodes,) documents; the last node has them all
    score: np.ndarray  # the log-probability of each token given the others, summed; and the tokens

    @classmethod
    def zeros(cls, n_words: int, n_topics: int, graph: ContextGraph) -> Self:
        words, tables = (
            np.zeros((n, padded(n_topics)), np.float32) for n in (n_words, graph.n_nodes)
        )
        sizes = (graph.n_edges, graph.n_contexts + 1, graph.n_nodes, 2)
        return cls(words, tables, *map(np.zeros, sizes))

    def __add__(self, other: "Statistics") -> "Statistics":
        return Statistics(*(mine + getattr(other, name) for name, mine in vars(self).items()))

    def __mul__(self, factor: float) -> "Statistics":
        return Statistics(*(array * float(factor) for array in vars(self).values()))

    def topic_totals(self) -> np.ndarray:
        """n_k, padded."""
        return np.asarray(np.maximum(np.einsum("tk->k", self.words, dtype=np.float64), 0))


class OwnWords(NamedTuple):
    """The word distributions that the clusters of some contexts have beside the topics."""

    contexts: np.ndarray  # (sources,) in the order in which they may claim a token
    shares: np.ndarray  # (nodes,) λ: the chance that the cluster claims one
    concentrations: np.ndarray  # (sources,) β_f
    counts: sparse.csr_array  # nodes by words


@dataclass
class State:
    """The result of a fit: posterior means, or their variational estimates."""

    graph: ContextGraph
    priors: Priors
    statistics: Statistics
    own_words: OwnWords | None = None
    size_variance: np.ndarray | None = None  # (topics,) over the draws, of n_k / its mean
    history: dict[int, float] = field(default_factory=dict)  # the monitored perplexity by sweeps
    trace: dict[int, dict[str, Any]] = field(default_factory=dict)  # the sampler's, by sweeps
    sweeps: int = 0
    converged: bool = False
    seeds: Seeds = NO_SEEDS  # while it is being fitted

    @property
    def n_topics(self) -> int:
        return len(self.priors.pi0)

    def topic_sizes(self) -> np.ndarray:
        """n_k."""
        return self.statistics.topic_totals()[: self.n_topics]

    def topic_word(self, words: np.ndarray | slice = slice(None)) -> np.ndarray:
        """φ, topics by words. An empty topic makes all words equally likely."""
        counts, priors = self.statistics.words, self.priors
        smoothing = priors.beta * np.broadcast_to(priors.base, len(counts))
        sizes = self.topic_sizes()
        phi = np.maximum(counts[words, : self.n_topics].T, 0, dtype=np.float64, order="C")
        phi += smoothing[words]
        whole = isinstance(words, slice)
        phi /= (phi.sum(axis=1) if whole else sizes + smoothing.sum())[:, None]
        phi[sizes == 0] = 1 / len(counts)
        return np.asarray(phi)

    def parts(self) -> np.ndarray:
        """ζ Σ η π^c for each group: its part of π^s."""
        return np.asarray(self.priors.mixing(self.graph) @ self.clusters())

    def clusters(self) -> np.ndarray:
        """π^c, nodes by topics."""
        return self.priors.cluster_means(self.graph, self.statistics.tables)

    def relabelled(self, becomes: np.ndarray, size: int) -> "State":
        """With each topic added to the one of ``size`` that it ``becomes``; -1 drops it."""
        words, tables = (
            moved_columns(counts[:, : len(becomes)], becomes, padded(size))
            for counts in (self.statistics.words, self.statistics.tables)
        )
        variance = self.size_variance
        return replace(
            self,
            priors=replace(self.priors, pi0=floored(moved_columns(self.priors.pi0, becomes, size))),
            statistics=replace(self.statistics, words=words, tables=tables),
            size_variance=None if variance is None else moved_columns(variance, becomes, size),
        )

    def only(self, topics: np.ndarray) -> "State":
        """A copy with these topics, in this order."""
        becomes = np.full(self.n_topics, -1)
        becomes[topics] = np.arange(len(topics))
        state = self.relabelled(becomes, len(topics))
        return replace(state, priors=deepcopy(state.priors), statistics=state.statistics * 1)

    def blended(self, other: "State", weight: float) -> "State":
        """The weighted mean of two states of one chain."""

        def mean(mine: Any, theirs: Any) -> Any:
            return mine * (1 - weight) + theirs * weight

        priors = Priors(*map(mean, vars(self.priors).values(), vars(other.priors).values()))
        own = self.own_words
        if own and other.own_words:
            own = OwnWords(own.contexts, *map(mean, own[1:], other.own_words[1:]))
        return State(self.graph, priors, mean(self.statistics, other.statistics), own)

    def context_weights(self) -> np.ndarray:
        """The part of the mean document's prior that other documents of its clusters supply.

        ζ itself would credit a cluster that is merely π₀, or merely its one document. Which
        tables went to a cluster is not observed, so each tells only ζ times as much as if it were.
        """
        graph, statistics = self.graph, self.statistics
        documents = statistics.group_sizes[graph.edge_group]
        own = statistics.edge_tables / np.maximum(documents, 1)
        others = np.maximum(statistics.tables.sum(axis=1, dtype=float)[graph.edge_parent] - own, 0)
        others *= self.priors.zeta[graph.edge_context] * ~np.isin(graph.edge_parent, graph.roots)
        supplied = others / (others + self.priors.alpha0[graph.edge_context])
        supplied *= self.priors.edge_weights(graph) * documents / statistics.group_sizes[-1]
        weights = np.bincount(graph.edge_context, supplied)[:-1]
        return np.append(weights, max(1 - weights.sum(), 0))

    def with_contexts(self, kept: np.ndarray, graph: ContextGraph) -> "State":
        """Without the other contexts. Their weight goes to "none", which is their mean."""
        ours, priors, counts = np.append(kept, True), self.priors, self.statistics
        nodes, edges = ours[self.graph.node_context], ours[self.graph.edge_context]
        by_context: dict[str, Any] = {
            x: getattr(priors, x)[ours] for x in ("zeta", "zeta_prior", "alpha0", "delta")
        }
        by_context["zeta"][-1] += priors.zeta[~ours].sum()
        tables = counts.context_tables[ours]
        tables[-1] += counts.context_tables[~ours].sum()
        own = self.own_words
        if own is not None:
            sources = ours[own.contexts]
            numbers = (np.cumsum(ours) - 1)[own.contexts[sources]]
            own = OwnWords(
                numbers, own.shares[nodes], own.concentrations[sources], own.counts[nodes]
            )
        return replace(
            self, graph=graph, priors=replace(priors, eta=priors.eta[edges], **by_context),
            statistics=Statistics(
                counts.words, counts.tables[nodes], counts.edge_tables[edges], tables,
                counts.group_sizes[nodes], counts.score,
            ),
            own_words=own if own and len(own.contexts) else None,
        )  # fmt: skip

    def grown(self, n_words: int, graph: ContextGraph, moves: list[np.ndarray]) -> "State":
        """With room for further words and clusters. ``moves`` has each context's new numbers."""
        (nodes, edges), old = graph.place_of(self.graph, moves), self.statistics
        new, priors = Statistics.zeros(n_words, self.n_topics, graph), deepcopy(self.priors)
        new.words[: len(old.words)], new.context_tables[:] = old.words, old.context_tables
        new.tables[nodes], new.group_sizes[nodes] = old.tables, old.group_sizes
        new.edge_tables[edges], eta = old.edge_tables, first_eta(graph, constants.START_BORROWING)
        eta[edges] = priors.eta
        priors.eta = by_group_shares(graph, eta)
        if np.ndim(priors.base):  # a new word is as likely as a typical one
            base = np.pad(priors.base, (0, n_words - len(old.words)), "median")
            priors.base, priors.beta = base / base.mean(), float(priors.beta * base.mean())
        return replace(self, graph=graph, priors=priors, statistics=new)


def first_eta(graph: ContextGraph, borrowing: float) -> np.ndarray:
    """η in which each neighbour has ``borrowing`` times the weight of a group's own cluster."""
    return by_group_shares(graph, np.where(graph.borrowed, borrowing, 1))


def by_group_shares(graph: ContextGraph, by_edge: np.ndarray) -> np.ndarray:
    """Each edge's share of its group's sum."""
    return np.asarray(by_edge / np.bincount(graph.edge_group, by_edge)[graph.edge_group])


def from_sticks(v: np.ndarray) -> np.ndarray:
    """Weights from the share v_k that each breaks off what is left. The last takes the rest."""
    v = np.append(v[:-1], 1)
    return floored(v * np.cumprod(np.append(1, 1 - v[:-1])))


def floored(weights: np.ndarray) -> np.ndarray:
    """The weights as shares of their row, none of which is zero."""
    weights = np.maximum(weights / weights.sum(axis=-1, keepdims=True), constants.SMALLEST_SHARE)
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True))


def over_relaxed_zeta(old: np.ndarray, new: np.ndarray) -> np.ndarray:
    """The step from ``old`` to ``new``, several times over."""
    most = constants.ZETA_RELAXATION
    return floored(old * np.clip((new / old) ** most, 1 / most, most))


def moved_columns(values: np.ndarray, becomes: np.ndarray, size: int) -> np.ndarray:
    """Each column is added to the one that it ``becomes``; -1 drops it."""
    kept = np.flatnonzero(becomes >= 0)
    ones = np.ones(len(kept), values.dtype)
    moves = sparse.csr_array((ones, (kept, becomes[kept])), (len(becomes), size))
    return np.ascontiguousarray(values @ moves)


def better_delta(
    delta: np.ndarray, tables: np.ndarray, groups: np.ndarray, contexts: np.ndarray
) -> np.ndarray:
    """One fixed-point step for each context's δ: a symmetric prior on groups of any size.

    Each edge has its ``tables``, its group and its context.
    """
    choices = np.bincount(groups)[groups]
    edges = np.flatnonzero(choices > 1)
    context = contexts[edges]
    each, size = delta[context], np.bincount(groups, tables)[groups[edges]]
    # Summing over edges counts each group once for each of its parents, as the update asks.
    above, below = [
        np.bincount(context, digamma(count + prior) - digamma(prior), minlength=len(delta))
        for count, prior in [(tables[edges], each), (size, choices[edges] * each)]
    ]
    ratio = np.divide(above, below, out=np.ones(len(delta)), where=below > 0)
    return np.asarray(np.clip(delta * ratio, 1e-2, 1e4))
