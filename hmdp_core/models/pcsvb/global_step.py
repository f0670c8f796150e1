"""The global topic weights π₀, and one fixed-point step for each concentration."""

import numpy as np
from scipy.special import digamma

from ...kernels.tables import tables_by_topic
from ..priors import Learning, better_delta, floored, from_sticks
from .batch import Batch
from .state import Clusters, State, topic_totals


def _step(tables: float, sizes: np.ndarray, concentration: float, low: float, high: float) -> float:
    """The fixed point for a concentration x: tables / Σ (ψ(size + x) − ψ(x))."""
    rise = (digamma(sizes + concentration) - digamma(concentration)).sum()
    return float(np.clip(tables / rise, low, high)) if rise > 0 else concentration


def global_step(state: State, batch: Batch, learning: Learning, *, concentrations: bool) -> None:
    """Update the weights, and optionally the concentrations, from the counts of ``batch``."""
    forest, n_topics = batch.forest, state.n_topics
    clusters = Clusters(state, forest, batch.counts)
    base = clusters.alpha0.astype(np.float32)[forest.node_context, None] * clusters.pi0
    seen = forest.sum_by_parent @ batch.tables
    absent = np.exp(forest.sum_by_parent @ np.log(batch.absent))
    cluster_tables = tables_by_topic(base, clusters.counts, seen, absent).sum(axis=0)

    m = (cluster_tables + clusters.root_tables)[:n_topics]
    order = np.argsort(-m, kind="stable")
    order = order[~np.isin(order, state.closed)]
    a, b = 1 + m[order], state.gamma + np.maximum(m.sum() - np.cumsum(m[order]), 0)
    if learning.shares == "sticks":
        state.pi0[order] = from_sticks(a / (a + b))
    elif learning.shares == "flat":
        state.pi0 = floored(1 + m)
    if not state.held_out and forest.n_contexts:
        smoothed = (clusters.context_tables + 1 + state.belief)[:-1]
        state.zeta = np.append(smoothed / smoothed.sum(), 0)
    if not concentrations:
        return

    if len(order) > 1 and learning.shares == "sticks" and learning.gamma:
        state.gamma = float((len(order) - 1) / (digamma(a + b) - digamma(b))[:-1].sum())
    if learning.beta:
        n_words = len(batch.counts.words)
        totals = topic_totals(batch.counts.words)[:n_topics]
        tables, limits = batch.word_tables(state.beta), (n_words * 1e-4, n_words * 10)
        state.beta = _step(tables, totals, n_words * state.beta, *limits) / n_words
    state.delta = better_delta(
        state.delta, clusters.edge_tables, clusters.edge_block, forest.edge_context
    )
    if learning.alpha and not state.held_out:
        state.strength[:] = _step(
            cluster_tables.sum(), clusters.sizes, state.strength[0], 1e-3, 1e6
        )
        lengths = batch.corpus.counts.sum(axis=1)
        state.alpha = _step(batch.document_tables(state.alpha), lengths, state.alpha, 1e-2, 1e3)
