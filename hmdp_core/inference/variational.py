"""Collapsed variational Bayes (CVB0): the E-step on a block of documents, and the M-step.

Chapter 16 derives both. By default, a document's prior leaves out the document's own tables, as a
token's update leaves out the token. The thesis's PCSVB does not.
"""

from collections.abc import Callable
from typing import Protocol

import numpy as np
from scipy import sparse
from scipy.special import digamma

from ..kernels import cvb0, tables
from ..kernels.lanes import UNITS, pad
from ..kernels.layout import as_entries, even_cuts, plan_rounds, sort_by_key
from ..kernels.threads import PIECES, Threads
from . import constants
from .graph import Corpus, sum_over_nodes
from .state import (
    Learning,
    State,
    Statistics,
    better_delta,
    by_group_shares,
    floored,
    from_sticks,
    over_relaxed_zeta,
)


def _members(
    keys: np.ndarray, n_keys: int, cost: np.ndarray | int, overhead: int
) -> tables.Members:
    items, starts = sort_by_key(keys, n_keys)
    work = np.append(0, np.cumsum(np.diff(starts) * cost + overhead))
    return tables.Members(items, starts, even_cuts(work))


class Documents(Protocol):
    """What the loop asks of the documents: of one ``Block``, or of the folds of a stream."""

    state: State

    def e_step(self, steps: tuple[float, ...], /) -> None:
        """Revise the documents' part of the state's statistics."""

    def cluster_presence(self) -> tuple[np.ndarray, np.ndarray]:
        """The clusters' tables whose q is known, and the chance that these are none."""

    def word_tables(self) -> np.ndarray:
        """Σ_k T(β b_t, n_kt, p_kt) for each word."""

    def better_alpha(self) -> float:
        """The next α₁."""


def optimise(
    documents: Documents, learning: Learning, max_sweeps: int, tol: float,
    report: Callable[[int], object] = lambda sweeps: None, *, starting: bool = False,
    first_judged: int = 0,
) -> None:  # fmt: skip
    """The one variational loop: E-steps and M-steps, until the perplexity stalls.

    That is the perplexity of each token given the others. ``starting`` says that the state has
    yet to learn anything; a state that goes on has its ``sweeps`` set back to 0.
    """
    state = documents.state
    while state.sweeps < max_sweeps and not state.converged:
        steps = constants.RELAXATION[state.sweeps - max_sweeps :]
        zeta, alpha = state.priors.zeta, state.priors.alpha
        documents.e_step(steps)
        state.sweeps += len(steps)
        early = starting and state.sweeps < min(constants.START_SWEEPS, max_sweeps)
        due = not starting or state.sweeps > constants.WAITING_SWEEPS
        m_step(documents, learning, concentrations=due, hurried=early and not learning.thesis)
        log_probability, n_tokens = state.statistics.score
        state.history[state.sweeps] = float(np.exp(-log_probability / max(n_tokens, 1)))
        # ζ and α₁ creep on long after the perplexity has settled.
        moves = np.append(state.priors.zeta - zeta, np.log(state.priors.alpha / alpha) / 10)
        settled = np.abs(moves).max() < 0.001
        state.converged = bool(tol and settled and _stalled(state.history, first_judged, tol))
        report(len(steps))


def _stalled(history: dict[int, float], first: int, tol: float) -> bool:
    """Whether the last ``PATIENCE`` sweeps have lowered the perplexity by less than ``tol``."""
    sweeps, perplexities = np.transpose(list(history.items()))
    recent = sweeps > sweeps[-1] - constants.PATIENCE
    before = perplexities[~recent & (sweeps > first)]
    return bool(len(before) and perplexities[recent].min() >= before.min() * (1 - tol))


class Block:
    """Documents whose topic distributions q are in memory.

    It adds them to the state's statistics, with each token counting ``weight`` times in n_kt, and
    revises that contribution with each E-step.
    """

    def __init__(
        self, corpus: Corpus, state: State, thesis: bool, threads: Threads, weight: float = 1.0
    ) -> None:
        self.corpus, self.state, self.thesis = corpus, state, thesis
        (n_words, width), graph = state.statistics.words.shape, state.graph
        self.threads = threads.given(corpus.counts.nnz * width)
        self.weight = weight
        self.entries = as_entries(corpus.counts)
        self.rounds = plan_rounds(self.entries, n_words, width)
        by_cell = _members(corpus.nodes.ravel(), graph.n_nodes, np.diff(graph.edge_starts) + 1, 0)
        self.by_group = by_cell._replace(items=by_cell.items // np.int32(corpus.nodes.shape[1]))
        longest_round = np.diff(self.entries.starts[self.rounds.documents[::PIECES]]).max()
        self.changes = np.empty((longest_round, width), np.uint16)
        self.q = np.zeros((corpus.counts.nnz, width), np.uint16)
        self.ratios = np.zeros((len(corpus.nodes), width), np.float32)
        self.offers = np.zeros((graph.n_edges, width), np.float32)
        self.absent = np.ones_like(self.offers)
        self.earlier, self.own = state.statistics, Statistics.zeros(n_words, width, graph)
        self.own.group_sizes = corpus.group_sizes(graph)
        self.by_word = _members(self.entries.words, n_words, 1, 16)

    def start_from(self, weights: np.ndarray) -> None:
        """Give all tokens of a word one q, in proportion to its row of ``weights``."""
        by_word = np.rint(pad(weights / weights.sum(axis=1, keepdims=True)) * (UNITS - 1))
        self.q = by_word.astype(np.uint16).take(self.entries.words, axis=0)
        frequencies = self.corpus.counts.sum(axis=0) * (self.weight / UNITS)
        self.state.statistics.words += by_word * frequencies.astype(np.float32)[:, None]

    def e_step(self, steps: tuple[float, ...]) -> None:
        """A sweep for each over-relaxation in ``steps``; then count the documents' tables."""
        state, graph, priors, own = self.state, self.state.graph, self.state.priors, self.own
        weights, words = priors.edge_weights(graph), state.statistics.words
        offers = pad(weights[:, None] * state.clusters()[graph.edge_parent])
        # What one of a document's tables adds to the offer of the cluster that it went to.
        masses = state.statistics.tables.sum(axis=1) + priors.alpha0[graph.node_context]
        masses[graph.roots] = np.inf
        echo = (weights / masses[graph.edge_parent] * (not self.thesis)).astype(np.float32)
        by_context = np.empty(self.corpus.nodes.shape, np.float32)
        scores = np.empty(len(self.corpus.nodes))
        documents = cvb0.Priors(
            self.corpus.nodes, graph.sum_by_group @ offers,
            graph.sum_by_group @ (echo[:, None] * self.offers), self.ratios, float(priors.alpha),
            by_context, scores, self.thesis,
        )  # fmt: skip
        totals = state.statistics.topic_totals() + len(words) * priors.beta
        with state.seeds.pinned(words):
            for step in steps:
                cvb0.sweep(
                    self.entries, self.rounds, documents, self.q, words, totals, self.changes,
                    priors.smoothing(len(words)), self.weight, step, step == 1, self.threads,
                )  # fmt: skip
        self.offers, by_edge, self.absent = offers, np.zeros_like(offers), np.ones_like(offers)
        arrays = (graph.edge_starts, offers, self.ratios, by_edge, self.absent)
        threads = self.threads.given(self.ratios.size * self.corpus.nodes.shape[1])
        threads.over(self.by_group.cuts, tables.share_tables, self.by_group, *arrays)
        own.tables = graph.sum_by_parent @ by_edge
        own.edge_tables = by_edge.sum(axis=1, dtype=float)
        own.context_tables = by_context.sum(axis=0, dtype=float)
        own.score = np.array([scores.sum(), self.corpus.counts.sum()])
        state.statistics = self.earlier + own
        state.statistics.words = words

    def word_tables(self) -> np.ndarray:
        """Σ_k T(β b_t, n_kt, p_kt) for each word."""
        words = self.state.statistics.words
        arrays = (self.entries.counts, self.q, words, self.state.priors.smoothing(len(words)))
        sums = np.empty(len(words))
        self.threads.over(self.by_word.cuts, tables.word_tables, self.by_word, *arrays, sums)
        return sums

    def cluster_presence(self) -> tuple[np.ndarray, np.ndarray]:
        """The block's tables by cluster, and the chance that they are none."""
        return self.own.tables, np.exp(self.state.graph.sum_by_parent @ np.log(self.absent))

    def better_alpha(self) -> float:
        """From Σ_mk T(α₁π^s_mk, n_mk, u_mk), which the thesis's E-step does not count."""
        alpha, n_tables = self.state.priors.alpha, self.own.edge_tables.sum()
        if self.thesis:
            starts, _, repeats = self.entries
            counts = sparse.csr_array((repeats / UNITS, np.arange(len(repeats)), starts)) @ self.q
            prior = sum_over_nodes(self.state.graph.sum_by_group @ self.offers, self.corpus.nodes)
            absent = np.maximum(1 - self.ratios * prior, 0)
            n_tables = tables.tables_by_topic(
                np.float32(alpha) * prior, counts, counts, absent
            ).sum()
        return _fixed_point(n_tables, self.corpus.counts.sum(axis=1), alpha, 1e-2, 1e3)

    def drawn_topics(self, rng: np.random.Generator) -> np.ndarray:
        """A topic for each token, drawn from its q."""
        return cvb0.draw_topics(self.entries.counts, self.q, rng.random(self.corpus.counts.sum()))


def _fixed_point(n_tables: float, sizes: np.ndarray, x: float, low: float, high: float) -> float:
    """Minka's step for a concentration x: tables / Σ (ψ(size + x) − ψ(x))."""
    rise = (digamma(sizes + x) - digamma(x)).sum()
    return float(np.clip(n_tables / rise, low, high)) if rise > 0 else x


def m_step(
    documents: Documents, learning: Learning, *, concentrations: bool, hurried: bool
) -> None:
    """Update the weights, and optionally the concentrations. ``hurried`` over-relaxes ζ.

    By default η and α₀ are left to the sampler: expected tables favour a document's own cluster.
    """
    state = documents.state
    graph, priors, statistics = state.graph, state.priors, state.statistics
    n_topics, counts = len(priors.pi0), statistics.tables.copy()
    at_roots, counts[graph.roots] = counts[graph.roots].sum(axis=0), 0
    base = pad(priors.alpha0[graph.node_context, None] * priors.pi0)
    above = tables.tables_by_topic(base, counts, *documents.cluster_presence()).sum(axis=0)

    m = (above + at_roots)[:n_topics]
    order = np.argsort(-m, kind="stable")
    a, b = 1 + m[order], priors.gamma + np.maximum(m.sum() - np.cumsum(m[order]), 0)
    if learning.shares == "sticks":
        priors.pi0[order] = from_sticks(a / (a + b))
    elif learning.shares == "flat":
        priors.pi0 = floored(1 + m)
    if learning.zeta:
        zeta = floored(statistics.context_tables + priors.zeta_prior)
        priors.zeta = over_relaxed_zeta(priors.zeta, zeta) if hurried else zeta
    if learning.thesis:
        priors.eta = by_group_shares(
            graph, statistics.edge_tables + priors.delta[graph.edge_context]
        )
    if not concentrations:
        return

    if n_topics > 1 and learning.shares == "sticks" and learning.gamma:
        priors.gamma = float((n_topics - 1) / (digamma(a + b) - digamma(b))[:-1].sum())
    if learning.beta:
        by_word, n_words = documents.word_tables(), len(statistics.words)
        sizes, limits = statistics.topic_totals()[:n_topics], (n_words * 1e-4, n_words * 10)
        priors.beta = _fixed_point(by_word.sum(), sizes, n_words * priors.beta, *limits) / n_words
        if learning.base:
            priors.beta = min(priors.beta, priors.most_beta(sizes.sum(), n_words))
            priors.base = n_words * floored(constants.BASE_PRIOR + by_word)
    if learning.alpha:
        priors.alpha = documents.better_alpha()
    if learning.thesis:
        edges = (statistics.edge_tables, graph.edge_group, graph.edge_context)
        priors.delta = better_delta(priors.delta, *edges)
        sizes = counts.sum(axis=1, dtype=float)
        priors.alpha0[:] = _fixed_point(above.sum(), sizes, priors.alpha0[0], 1e-3, 1e6)
