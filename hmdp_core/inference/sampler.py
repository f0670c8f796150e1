"""The one Gibbs sampler. LDA, the HDP, MGTM and the HMDP differ in their graph and ``Learning``."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.special import gammaln

from ..kernels.gibbs import dense
from ..kernels.lanes import pad
from ..kernels.threads import ONE_THREAD, Threads
from . import constants
from .chain import Chain, DenseChain, SparseChain
from .conditionals import Clusters, redraw_clusters, redraw_word_prior
from .graph import ContextGraph, Corpus
from .merging import merge_alike
from .seeds import NO_SEEDS, Seeds
from .state import Learning, Priors, State, Statistics, floored, moved_columns


@dataclass
class Sampler:
    """``report`` is told of each sweep. ``start`` comes first.

    ``own_contexts`` are those whose clusters have words of their own. The priors of θ are drawn
    after every ``interval`` sweeps.
    """

    corpus: Corpus
    graph: ContextGraph
    priors: Priors
    learning: Learning
    rng: np.random.Generator
    threads: Threads = ONE_THREAD
    report: Callable[[int], object] = lambda sweeps: None
    own_contexts: list[int] = field(default_factory=list)
    interval: int = 1
    done: int = 0
    seeds: Seeds = NO_SEEDS

    def __post_init__(self) -> None:
        self.priors = deepcopy(self.priors)
        self.history: dict[int, float] = {}
        self.trace: dict[int, dict[str, float]] = {}
        self.zetas: list[np.ndarray] = []

    def start(self, topics: np.ndarray, tables: np.ndarray | None = None) -> None:
        """From a topic for each token, and the clusters' tables if there are any yet."""
        graph, n_topics = self.graph, len(self.priors.pi0)
        tables = np.zeros((graph.n_nodes, n_topics)) if tables is None else tables[:, :n_topics]
        means = self.priors.cluster_means(graph, tables)
        self.clusters = Clusters(means, tables, np.zeros(graph.n_edges))
        self.assign(topics)

    def assign(self, topics: np.ndarray) -> None:
        """Build the kind of chain that suits the model, with these topics."""
        (counts, nodes), n_topics = self.corpus, len(self.priors.pi0)
        most = constants.MOST_DENSE_HMDP if self.learning.base else constants.MOST_DENSE_TOPICS
        few = n_topics <= most and counts.sum() <= dense.MOST_TOKENS
        kind = DenseChain if few or self.own_contexts or self.seeds.n_topics else SparseChain
        groups = nodes if self.learning.zeta else nodes[:, :1]
        earlier = getattr(self, "chain", None)
        self.chain: Chain = kind(
            counts, n_topics, None, groups, nodes[:, self.own_contexts], self.graph.n_nodes
        )
        self.chain.assign(topics)
        if earlier is not None:
            self.chain.own.shares = earlier.own.shares
            self.chain.own.concentrations = earlier.own.concentrations
        self.chain.own.prepare(self.priors.base)

    def parts(self, clusters: np.ndarray) -> np.ndarray:
        """The rows that add up to a document's π^s."""
        if self.learning.one_parent or not self.graph.n_contexts:
            return clusters
        return np.asarray(self.priors.mixing(self.graph) @ clusters)

    def step(self) -> bool:
        """One sweep. Returns whether the word prior was drawn too."""
        chain, priors, learning, rng = self.chain, self.priors, self.learning, self.rng
        with self.seeds.pinned(chain.word_counts):
            chain.sweep(self.parts(self.clusters.topics), priors, rng, self.threads)
        self.done += 1
        if self.done % self.interval == 0:
            self.clusters = redraw_clusters(
                self.graph, priors, self.clusters.topics, learning, chain, rng, self.threads
            )
        if due := self.done % constants.PRIOR_INTERVAL == 0:
            redraw_word_prior(priors, learning, chain, rng, self.threads)
            self.trace[self.done] = {
                "topics": int(np.count_nonzero(chain.totals)), "alpha1": priors.alpha,
                "beta0": priors.beta, "gamma": priors.gamma, "alpha0": priors.alpha0[0],
                "delta": priors.delta[0],
            }  # fmt: skip
        self.zetas.append(priors.zeta)
        if self.done % constants.HISTORY_INTERVAL == 0:
            self.history[self.done] = self.perplexity()
        self.report(1)
        return due

    def run_to(self, done: int) -> None:
        """Sweeps that are not kept."""
        while self.done < done:
            self.step()

    def merge(self, fewest: float, slots: Callable[[int], int]) -> None:
        """Join topics that the data do not tell apart, and drop the empty ones. No Gibbs step.

        ``slots`` says for how many topics to make room, given those left.
        """
        chain, (clusters, tables, by_edge) = self.chain, self.clusters
        parts = self.parts(self.priors.cluster_means(self.graph, tables))
        merged, used = merge_alike(chain, parts, self.priors, fewest), chain.totals > 0
        becomes = np.full(len(used), -1)
        left, becomes[used] = np.unique(merged[used], return_inverse=True)
        size = slots(len(left))
        self.priors.pi0 = floored(moved_columns(self.priors.pi0, becomes, size))
        clusters, tables = (moved_columns(x, becomes, size) for x in (clusters, tables))
        self.clusters = Clusters(floored(clusters), tables, by_edge)
        self.assign(becomes[chain.tokens.topics])

    def average(self, sweeps: int) -> tuple[State, np.ndarray]:
        """The means over these sweeps; and n_k after each, as sweeps by topics."""
        chain, own = self.chain, self.chain.own
        words, sizes = chain.blank_word_counts(), []
        sums: dict[str, Any] = {}
        for _ in range(sweeps):
            self.step()
            chain.add_word_counts(words)
            sizes.append(chain.totals.copy())
            draws = vars(self.priors) | {
                "tables": self.clusters.tables, "edge_tables": self.clusters.edge_tables,
                "shares": own.shares, "concentrations": own.concentrations,
                "counts": own.sources.counts,
            }  # fmt: skip
            sums = {name: sums.get(name, 0.0) + draw for name, draw in draws.items()}
        means, graph = {name: total / sweeps for name, total in sums.items()}, self.graph
        by_edge = means["edge_tables"]
        statistics = Statistics(
            words / np.float32(sweeps), pad(means["tables"]), by_edge,
            np.bincount(graph.edge_context, by_edge), self.corpus.group_sizes(graph), np.zeros(2),
        )  # fmt: skip
        state = State(graph, Priors(*(means[name] for name in vars(self.priors))), statistics)
        if self.own_contexts:
            parts = (means[name] for name in ("shares", "concentrations", "counts"))
            state.own_words = own.estimate(np.array(self.own_contexts), *parts)
        return state, np.array(sizes)

    def perplexity(self) -> float:
        """Of the training words that are from topics, given their topics."""
        chain, n_words = self.chain, len(self.chain.frequencies)
        smoothing = n_words * self.priors.beta
        normaliser = (gammaln(chain.totals + smoothing) - gammaln(smoothing)).sum()
        if self.learning.base:
            words, counts = chain.cells()
            prior = self.priors.smoothing(n_words).astype(float)
            rising = (gammaln(prior[words] + counts) - gammaln(prior)[words]).sum()
        else:
            rising = chain.word_seats().log_rising(self.priors.beta)
        return float(np.exp((normaliser - rising) / max(chain.totals.sum(), 1)))
