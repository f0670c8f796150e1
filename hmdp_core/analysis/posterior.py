"""Bayes' rule over the clusters of one context, with other contexts known or not."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from ..kernels.layout import even_cuts
from ..kernels.threads import Threads
from .likelihood import log_likelihoods
from .population import CELLS_AT_ONCE, Known, Population

MOST_COMPONENTS = 1_024  # up to which an unknown context is summed over, cluster by cluster


class Mixture(NamedTuple):
    """Each cluster's prior of θ, as a mixture of Dirichlet distributions."""

    means: np.ndarray  # (clusters, components, topics) π^s, less the known contexts' parts
    weights: np.ndarray  # (clusters, components)
    alpha: float


def cluster_mixture(
    f: int, clusters: np.ndarray, known: Known, among: Population, parts: np.ndarray, alpha: float
) -> Mixture:
    """The prior in the ``clusters`` of context f. ``parts`` is each node's part of π^s.

    The unknown context that matters most gives the components, if they are few. The others add
    their means, and lower the concentration so that θ keeps its total variance.
    """
    here, size = {f: among.graph.span(f).start + clusters}, len(clusters)
    shares = among.shares(f)[clusters] / among.shares(f)[clusters].sum()
    unknown = [g for g in range(among.graph.n_contexts) if g != f and g not in known]
    squares = (parts**2).sum(axis=1, keepdims=True)
    means = {g: among.average(g, parts, here, size) for g in unknown}
    spreads = {
        g: max(shares @ (among.average(g, squares, here, size)[:, 0] - (mean**2).sum(axis=1)), 0)
        for g, mean in means.items()
    }
    own = parts[here[f]] + parts[-1] + sum(means.values())
    whole = own + sum(among.average(g, parts, {}, 1) for g in known)
    room = 1 - shares @ (whole**2).sum(axis=1)  # the total variance if each θ were a corner

    few = [g for g in unknown if size * np.count_nonzero(among.shares(g)) <= MOST_COMPONENTS]
    summed = max(few, key=spreads.__getitem__, default=None)
    components, weights = own[:, None], np.ones((size, 1))
    if summed is not None and (1 + alpha) * spreads[summed] > 0.02 * room:  # worth its time
        used = np.flatnonzero(among.shares(summed))
        components = components - means[summed][:, None] + parts[among.graph.span(summed)][used]
        weights = among.chances(summed, here, size)[:, used]
        room -= spreads.pop(summed)
    spread = sum(spreads.values())
    alpha *= max(room - spread, 1e-6) / max(room + alpha * spread, 1e-6)
    return Mixture(components, weights / weights.sum(axis=1, keepdims=True), alpha)


def cluster_posterior(
    counts: sparse.csr_array,
    f: int,
    known: Known,
    among: Population,
    parts: np.ndarray,
    topic_word: np.ndarray,
    alpha: float,
    threads: Threads,
) -> np.ndarray:
    """p(cluster | words, known) for documents by the clusters of context f."""
    shares = among.shares(f)[:-1]  # the root stands for levels that have no label
    possible, live = np.flatnonzero(shares), parts.max(axis=0) > 1e-12
    if not len(possible):
        raise ValueError("in population, no row has a level that the model knows")
    parts, topic_word = parts[:, live], topic_word[live]
    means, weights, alpha = cluster_mixture(f, possible, known, among, parts, alpha)
    own, usual = alpha * means.reshape(weights.size, -1), (shares[possible, None] * weights).ravel()

    posterior = np.zeros((counts.shape[0], len(shares)))
    work = np.append(0, np.cumsum(counts.sum(axis=1) + max(len(shares), len(own)) + live.sum()))
    cuts = np.unique(even_cuts(work, work[-1] // CELLS_AT_ONCE + 1))
    for first, last in zip(cuts[:-1], cuts[1:], strict=True):
        some = {g: nodes[first:last] for g, nodes in known.items()}
        given = sum((parts[nodes] for nodes in some.values()), np.zeros((last - first, live.sum())))
        logs = log_likelihoods(counts[first:last], topic_word, own, alpha * given, usual, threads)
        logs -= logs.max(axis=1, keepdims=True)
        joint = np.einsum("mjc,jc->mj", np.exp(logs, logs).reshape(-1, *weights.shape), weights)
        joint *= among.chances(f, some, last - first).take(possible, axis=1)
        posterior[first:last, possible] = joint / joint.sum(axis=1, keepdims=True)
    return posterior
