"""One Gibbs step for all that lies above the tokens, given their topics (chapters 7, 13 and 16).

The order matters: each concentration is drawn with the weights below it integrated out.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from ..kernels.gibbs import tables as kernels
from ..kernels.gibbs.uniforms import new_key
from ..kernels.threads import ONE_THREAD, Threads
from . import constants
from .chain import Chain
from .graph import ContextGraph
from .seats import Seats, draw_concentration, draw_rate, draw_tables
from .state import Learning, Priors, better_delta, by_group_shares, floored, from_sticks


class Clusters(NamedTuple):
    """A draw of the clusters' weights, and the tables that it was drawn from."""

    topics: np.ndarray  # (nodes, topics) π^c
    tables: np.ndarray  # (nodes, topics) n′
    edge_tables: np.ndarray  # (edges,) n″


def redraw_clusters(
    graph: ContextGraph,
    priors: Priors,
    clusters: np.ndarray,
    learning: Learning,
    chain: Chain,
    rng: np.random.Generator,
    threads: Threads = ONE_THREAD,
) -> Clusters:
    """Draw the documents' tables, the priors of θ that are learned, and new ``clusters``."""
    if not graph.n_contexts:
        tables = _redraw_without_contexts(priors, learning, chain, rng)
        return Clusters(priors.pi0[None], tables[None], tables.sum(keepdims=True))
    if learning.zeta and chain.totals.sum() <= 4 * constants.SHIFT_CELLS:
        _shift_zeta(graph, priors, clusters, chain, rng)
    counts, by_edge = _seat(graph, priors, clusters, learning, chain, rng, threads)
    spans = [graph.span(f) for f in range(graph.n_contexts + 1)]
    below = counts.copy()
    below[graph.roots] = 0  # a root's tables are guests of π₀ itself
    nodes, topics = np.divmod(np.flatnonzero(below > 0), below.shape[1])
    contexts = graph.node_context[nodes]
    above = draw_tables(below[nodes, topics], priors.alpha0[contexts] * priors.pi0[topics], rng)
    if learning.alpha:
        _redraw_alpha(priors, learning, counts.sum(), chain.document_lengths(), rng)
    for f in range(graph.n_contexts) if learning.alpha0 else ():
        rate = draw_rate(below[spans[f]].sum(axis=1), priors.alpha0[f], rng)
        most = constants.MOST_ALPHA0 * len(priors.pi0) if learning.zeta else np.inf
        priors.alpha0[f] = draw_concentration("alpha", above[contexts == f].sum(), rate, rng, most)
    by_topic = np.bincount(topics, above, len(priors.pi0))
    _redraw_pi0(priors, by_topic + counts[graph.roots].sum(axis=0), learning, rng)
    shapes = below + priors.alpha0[graph.node_context, None] * priors.pi0
    clusters = draw_dirichlets(shapes, rng) + constants.SMALLEST_SHARE
    clusters[graph.roots] = priors.pi0
    return Clusters(clusters, counts, by_edge)


def draw_dirichlets(shapes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A draw for each row.

    Gamma(a) is Gamma(a + 1) U^(1/a). For a tiny a, U alone mostly shows that this is negligible,
    and only its logarithm is in the range of floats.
    """
    logs = rng.standard_exponential(shapes.shape) / -shapes
    logs -= logs.max(axis=1, keepdims=True)
    cells, weights = np.flatnonzero(logs > -40), np.zeros(shapes.shape)
    weights.put(cells, rng.standard_gamma(shapes.take(cells) + 1) * np.exp(logs.take(cells)))
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def _shift_zeta(
    graph: ContextGraph,
    priors: Priors,
    clusters: np.ndarray,
    chain: Chain,
    rng: np.random.Generator,
) -> None:
    """Metropolis steps that move weight between two contexts, with the tables summed out.

    Given the tables, ζ moves by a hundredth. A small corpus's posterior is ten times as wide.
    """
    n_topics, topics, zeta = len(priors.pi0), chain.tokens.topics, priors.zeta
    cells = (chain.documents() * np.int64(n_topics) + topics)[topics < n_topics]
    cells, counts = np.unique(cells, return_counts=True)
    size = max(len(cells), 1)
    if size > constants.SHIFT_CELLS:
        return
    nodes, used = chain.homes[cells // n_topics], cells % n_topics
    offers = priors.alpha * (priors.mixing(graph) @ clusters)[nodes, used[:, None]] / zeta

    def log_density(weights: np.ndarray) -> float:
        a = offers @ weights
        return float(
            (gammaln(a + counts) - gammaln(a)).sum() + (priors.zeta_prior - 1) @ np.log(weights)
        )

    now = log_density(zeta)
    for _ in range(min(constants.SHIFT_CELLS // size, len(zeta))):
        proposal, step = zeta.copy(), rng.uniform(0, min(6 / size**0.5, 1))
        proposal[rng.permutation(len(zeta))[:2]] += step, -step
        if proposal.min() > 0 and (new := log_density(proposal)) > now - rng.exponential():
            zeta, now = proposal, new
    priors.zeta = zeta


def _seat(
    graph: ContextGraph,
    priors: Priors,
    clusters: np.ndarray,
    learning: Learning,
    chain: Chain,
    rng: np.random.Generator,
    threads: Threads,
) -> tuple[np.ndarray, np.ndarray]:
    """The tables by cluster and topic, and by edge. It draws η and ζ from the latter."""
    edges = graph.edge_starts.astype(np.uint64), graph.edge_parent.astype(np.uint64)
    tokens, last = chain.tokens, (float(priors.alpha), new_key(rng))
    if learning.one_parent:
        given = (tokens, chain.homes[:, 0], *edges, clusters, *last)
        runs = threads.over(tokens.cuts, kernels.choose_parents, *given)
        return sum(runs[1:], runs[0]), np.zeros(graph.n_edges)
    mixing = priors.mixing(graph)
    arrays = (*edges, mixing.data, clusters, mixing @ clusters)
    runs = threads.over(tokens.cuts, kernels.share_tables, tokens, *arrays, *last)
    counts, by_edge = (sum(others, first) for first, *others in zip(*runs, strict=True))
    if learning.delta:
        priors.delta = better_delta(priors.delta, by_edge, graph.edge_group, graph.edge_context)
    weights = rng.standard_gamma(by_edge + priors.delta[graph.edge_context])
    priors.eta = by_group_shares(graph, weights + constants.SMALLEST_SHARE)
    if learning.zeta:
        priors.zeta = floored(
            rng.standard_gamma(np.bincount(graph.edge_context, by_edge) + priors.zeta_prior)
        )
    return counts, by_edge


def _redraw_without_contexts(
    priors: Priors, learning: Learning, chain: Chain, rng: np.random.Generator
) -> np.ndarray:
    """All documents have one prior, so their tables follow from a histogram of n_mk."""
    tables: np.ndarray = np.zeros(len(priors.pi0))
    if learning.alpha or learning.shares != "fixed":
        (topics, seats), lengths = chain.document_seats(), chain.document_lengths()
        for _ in range(constants.REPEATS):
            opened = seats.draw_tables(priors.alpha * priors.pi0[topics], rng)
            tables = np.bincount(topics, opened, minlength=len(priors.pi0))
            if learning.alpha:
                _redraw_alpha(priors, learning, tables.sum(), lengths, rng)
            _redraw_pi0(priors, tables, learning, rng)
    return tables


def redraw_word_prior(
    priors: Priors,
    learning: Learning,
    chain: Chain,
    rng: np.random.Generator,
    threads: Threads = ONE_THREAD,
) -> None:
    """Draw the words' tables in the topics, and given those β and the shared word prior b."""
    n_words = len(chain.frequencies)
    if learning.base:
        rate = n_words * draw_rate(chain.totals, n_words * priors.beta, rng)
        words, counts = chain.cells()
        tables = draw_tables(counts, priors.smoothing(n_words)[words], rng, threads)
        by_word = np.bincount(words, tables, n_words).astype(float)  # of nothing, it gives int
        if learning.beta:
            most = priors.most_beta(len(chain.tokens.words), n_words)
            priors.beta = draw_concentration("beta", by_word.sum(), rate, rng, most)
        by_word += chain.own.redraw(chain.tokens.topics, rng)
        priors.base = n_words * floored(rng.standard_gamma(constants.BASE_PRIOR + by_word))
        chain.own.prepare(priors.base)
    elif learning.beta:
        seats = chain.word_seats()
        for _ in range(constants.REPEATS):
            rate = n_words * draw_rate(chain.totals, n_words * priors.beta, rng)
            tables = seats.draw_tables(priors.beta, rng).sum()
            priors.beta = draw_concentration("beta", tables, rate, rng)


def _redraw_alpha(
    priors: Priors, learning: Learning, tables: float, lengths: Seats, rng: np.random.Generator
) -> None:
    kind = "hmdp alpha" if learning.base else "alpha"
    priors.alpha = draw_concentration(kind, tables, lengths.draw_rate(priors.alpha, rng), rng)


def _redraw_pi0(
    priors: Priors, tables: np.ndarray, learning: Learning, rng: np.random.Generator
) -> None:
    """With sticks, π₀ ~ Dir(m_1, …, m_K, γ), whose last part is broken up among the empty topics.

    So a token that opens a new topic needs no rule of its own.
    """
    if learning.shares == "flat":
        priors.pi0 = floored(rng.standard_gamma(1 + tables))
    if learning.shares != "sticks":
        return
    used = tables > 0
    if learning.gamma:
        rate = draw_rate(tables.sum(keepdims=True), priors.gamma, rng)
        priors.gamma = draw_concentration("gamma", used.sum(), rate, rng)
    weights = rng.standard_gamma(tables)
    if not used.all():
        sticks = from_sticks(rng.beta(1, priors.gamma, (~used).sum()))
        weights[~used] = rng.standard_gamma(priors.gamma) * sticks
    priors.pi0 = floored(weights)
