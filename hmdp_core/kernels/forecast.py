"""Predict each word of a document from the words before it, and from each context alone."""

from typing import NamedTuple

import numpy as np
from numba import njit, prange

from .lanes import LANES, load, spread, store, total
from .threads import PIECES


class Reading(NamedTuple):
    """Documents as sequences of tokens."""

    starts: np.ndarray  # (documents + 1,)
    words: np.ndarray  # (tokens,)
    cuts: np.ndarray  # (PIECES + 1,) first document of each piece


class Sources(NamedTuple):
    """Topic distributions that may predict a document."""

    topics: np.ndarray  # (distributions, topics)
    asked: np.ndarray  # (documents, sources) the rows of ``topics`` that predict each document
    priors: np.ndarray  # (documents, sources) how much of each is in the document's prior


@njit(cache=True, error_model="numpy")
def _forecast_piece(
    reading: Reading,
    sources: Sources,
    word_counts: np.ndarray,
    inverse_totals: np.ndarray,
    beta: float,
    out: np.ndarray,
    piece: int,
) -> None:
    topics, asked, priors = sources
    width, n_sources = topics.shape[1], asked.shape[1]
    work = np.empty((3, width), np.float32)
    prior, seen, phi = 0, 1, 2
    for document in range(reading.cuts[piece], reading.cuts[piece + 1]):
        for k in range(0, width, LANES):
            mixed = spread(0)
            for source in range(n_sources):
                share = spread(priors[document, source])
                mixed = mixed + load(topics, asked[document, source], k) * share
            store(work, prior, k, mixed)
            store(work, seen, k, spread(0))
        for token in range(reading.starts[document], reading.starts[document + 1]):
            from_seen = from_prior = spread(0)
            for k in range(0, width, LANES):
                smoothed = load(word_counts, reading.words[token], k) + spread(beta)
                chance = store(work, phi, k, smoothed * load(inverse_totals, 0, k))
                from_seen = from_seen + chance * load(work, seen, k)
                from_prior = from_prior + chance * load(work, prior, k)
            out[n_sources, token] = total(from_seen)
            for source in range(n_sources):
                alone = spread(0)
                for k in range(0, width, LANES):
                    alone = alone + load(work, phi, k) * load(topics, asked[document, source], k)
                out[source, token] = total(alone)
            scale = spread(np.float32(1) / total(from_seen + from_prior))
            for k in range(0, width, LANES):
                before = load(work, seen, k)
                q = (before + load(work, prior, k)) * load(work, phi, k) * scale
                store(work, seen, k, before + q)


@njit(cache=True, parallel=True, nogil=True)
def forecast(
    reading: Reading,
    sources: Sources,
    word_counts: np.ndarray,
    inverse_totals: np.ndarray,
    beta: float,
    threaded: bool,
) -> np.ndarray:
    """Σ_k π_k φ_kw for each source π (a row) and token (a column).

    A last row has Σ_k n_mk φ_kw, where n_mk counts only the document's earlier tokens.
    """
    out = np.empty((sources.asked.shape[1] + 1, len(reading.words)), np.float32)
    if threaded:
        for piece in prange(PIECES):
            _forecast_piece(reading, sources, word_counts, inverse_totals, beta, out, int(piece))
    else:
        for piece in range(PIECES):
            _forecast_piece(reading, sources, word_counts, inverse_totals, beta, out, piece)
    return out


class Evidence(NamedTuple):
    """What each context foresaw of some tokens, as a multiple of the global prior's forecast.

    The last axis runs over tokens. Of the pairs, index 0 is a group's own cluster and 1 the others.
    """

    position: np.ndarray  # tokens of the same document before this one
    from_earlier: np.ndarray  # Σ_k n_mk φ_kw
    from_counts: np.ndarray  # (contexts, 2, tokens) the forecast of the counts n′ alone
    sizes: np.ndarray  # (contexts, 2, tokens) those counts, in documents
    fixed_borrowing: (
        np.ndarray
    )  # (contexts, tokens) 0 with no neighbours, 1 with only those, else -1
    from_pooled: np.ndarray  # (contexts, tokens) the forecast of all the context's counts together


@njit(cache=True, fastmath=True, error_model="numpy", nogil=True)
def mixture(evidence: Evidence, alpha: float, settings: np.ndarray, out: np.ndarray) -> None:
    """Each token's probability, as a multiple of the global prior's forecast.

    ``settings`` has three rows by context: α₁ζ, the neighbours' share, and α₀ in documents.
    """
    one, size = np.float32(1), len(out)
    for t in range(size):
        out[t] = evidence.from_earlier[t] + np.float32(alpha)
    for f in range(settings.shape[1]):
        mass, borrowing, strength = settings[0, f], settings[1, f], settings[2, f]
        own, near = evidence.from_counts[f, 0], evidence.from_counts[f, 1]
        own_size, near_size = evidence.sizes[f, 0], evidence.sizes[f, 1]
        fixed = evidence.fixed_borrowing[f]
        for t in range(size):
            share = borrowing if fixed[t] < 0 else fixed[t]
            own_lift = (own[t] - one) * own_size[t] / (own_size[t] + strength)
            near_lift = (near[t] - one) * near_size[t] / (near_size[t] + strength)
            out[t] += mass * (own_lift + share * (near_lift - own_lift))
    for t in range(size):
        out[t] = max(out[t] / (evidence.position[t] + np.float32(alpha)), np.float32(1e-12))


@njit(cache=True, fastmath=True, error_model="numpy", nogil=True)
def mixture_slopes(
    evidence: Evidence, alpha: float, settings: np.ndarray, probability: np.ndarray
) -> tuple[float, np.ndarray]:
    """The derivatives of Σ log ``mixture`` by α₁ and by ``settings``."""
    one, zero, size = np.float32(1), np.float32(0), len(probability)
    pull = np.empty(size, np.float32)
    by_alpha = zero
    for t in range(size):
        pull[t] = one / (probability[t] * (evidence.position[t] + np.float32(alpha)))
        by_alpha += pull[t] * (one - probability[t])
    slopes = np.empty(settings.shape)
    for f in range(settings.shape[1]):
        mass, borrowing, strength = settings[0, f], settings[1, f], settings[2, f]
        own, near = evidence.from_counts[f, 0], evidence.from_counts[f, 1]
        own_size, near_size = evidence.sizes[f, 0], evidence.sizes[f, 1]
        fixed = evidence.fixed_borrowing[f]
        by_mass = by_borrowing = by_strength = zero
        for t in range(size):
            share = borrowing if fixed[t] < 0 else fixed[t]
            own_inverse, near_inverse = (
                one / (own_size[t] + strength),
                one / (near_size[t] + strength),
            )
            own_lift = pull[t] * (own[t] - one) * own_size[t] * own_inverse
            near_lift = pull[t] * (near[t] - one) * near_size[t] * near_inverse
            by_mass += own_lift + share * (near_lift - own_lift)
            by_borrowing += near_lift - own_lift if fixed[t] < 0 else zero
            by_strength -= (one - share) * own_lift * own_inverse + share * near_lift * near_inverse
        slopes[0, f], slopes[1, f], slopes[2, f] = by_mass, mass * by_borrowing, mass * by_strength
    return float(by_alpha), slopes
