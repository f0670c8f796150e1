"""Tokens' topics, and a word's rates in the topics as one group of documents uses it."""

import numpy as np

from .compiling import kernel
from .cvb0 import Entries

_MOST_STEPS = 50
_SETTLED = 1e-3  # relative change


# fmt: off
@kernel(error_model="numpy", fastmath=True)
def attribute(
    entries: Entries, word_topics: np.ndarray, extra: np.ndarray, weights: np.ndarray,
    chosen: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each entry's Z and its tokens in the ``chosen`` topics; and documents' tokens by topic.

    ``weights`` are a_k = α₁π_k + n_k. A token must not vouch for itself, so q_k ∝ (a_k − q_k) ψ_k,
    where ψ is φ plus ``extra``. That is q_k = a_k ψ_k / (Z + ψ_k), with the Z that makes the sum 1.
    """
    starts, words, counts = entries
    normalisers, found = np.empty(len(words)), np.zeros(len(words))
    sizes = np.zeros_like(weights)
    for document in range(len(weights)):
        a = weights[document]
        for entry in range(starts[document], starts[document + 1]):
            phi, z, most = word_topics[words[entry]], 0.0, 0.0
            for k in range(len(a)):
                z, most = z + a[k] * (phi[k] + extra[entry]), max(most, phi[k] + extra[entry])
            z = max(z - most, 1e-9 * z)  # from below, Newton's steps on 1 / Σq cannot overshoot
            for _ in range(_MOST_STEPS):
                mass = slope = 0.0
                for k in range(len(a)):
                    inverse = 1 / (z + phi[k] + extra[entry])
                    q = a[k] * (phi[k] + extra[entry]) * inverse
                    mass, slope = mass + q, slope + q * inverse
                if mass < 1 + _SETTLED:
                    break
                z += mass * (mass - 1) / slope
            normalisers[entry], inside = z, 0.0
            for k in range(len(a)):
                tokens = counts[entry] * a[k] * phi[k] / (z + phi[k] + extra[entry])
                sizes[document, k] += tokens
                inside += tokens * chosen[k]
            found[entry] = inside
    return normalisers, found, sizes


@kernel(error_model="numpy", fastmath=True)
def reattribute(
    q: np.ndarray, counts: np.ndarray, expected: np.ndarray, prior: float
) -> np.ndarray:
    """One word's tokens by topic, if its rate in topic k is λ_k times the model's.

    EM sets λ_k = (tokens_k + prior) / (expected_k + prior). ``q``, entries by topics, comes for
    λ = 1 and is overwritten. What a row lacks of 1 is from no topic.
    """
    rest = np.maximum(1 - q.sum(axis=1), 0)
    factors, tokens = np.ones(q.shape[1]), np.zeros(q.shape[1])
    for step in range(_MOST_STEPS):
        before, tokens = tokens, np.zeros(q.shape[1])
        if step:
            factors = (before + prior) / (expected + prior)
        for entry in range(len(q)):
            mass = rest[entry]
            for k in range(len(factors)):
                mass += q[entry, k] * factors[k]
            for k in range(len(factors)):
                tokens[k] += q[entry, k] * (counts[entry] / mass)
        tokens *= factors
        if (np.abs(tokens - before) < _SETTLED * (tokens + prior)).all():
            break
    for entry in range(len(q)):
        q[entry] *= factors
        q[entry] /= rest[entry] + q[entry].sum()
    return tokens
# fmt: on
