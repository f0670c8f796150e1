"""Fit ζ, each α₀ and the neighbours' share to documents that trained nothing."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import minimize

from ...kernels.forecast import Evidence, mixture, mixture_slopes
from .state import State

# A context with no weight would get no tables, and could never show that it has become useful.
LEAST_WEIGHT = 0.002
UNPROVEN_WEIGHT = 0.01
# A context is proven if its groups beat its pooled counts by this many nats and standard errors.
PROOF_NATS, PROOF_ERRORS = 3.0, 1.5
STRENGTH, ALPHA = 10.0, 3.0  # where α₀ (in documents) and the mass start, and stay without evidence
BORROWING = 0.25  # likewise; at a half, two linked clusters would get equal tables for ever


def _settings(state: State) -> np.ndarray:
    return np.array([state.mass * state.zeta, state.borrowing, state.strength], np.float32)[
        :, :-1
    ].copy()


def _log_lifts(state: State, evidence: Evidence) -> np.ndarray:
    """The log of each token's probability, as a multiple of its probability under π₀."""
    probability = np.empty_like(evidence.position)
    mixture(evidence, state.mass, _settings(state), probability)
    return np.log(probability)


def proven(state: State, evidence: Evidence) -> np.ndarray:
    """For each context, whether knowing a document's group helped beyond chance."""
    lifts, documents = _log_lifts(state, evidence), np.cumsum(evidence.position == 0)
    result = state.belief[:-1] > 0
    for f in np.flatnonzero(~result):
        pooled = evidence.from_counts.copy()
        pooled[f] = evidence.from_pooled[f]
        gains = np.bincount(
            documents, lifts - _log_lifts(state, evidence._replace(from_counts=pooled))
        )
        error = gains.std() * np.sqrt(len(gains)) if len(gains) else 0.0
        result[f] = gains.sum() > max(PROOF_NATS, PROOF_ERRORS * error)
    return result


def _maximise(state: State, evidence: Evidence, capped: np.ndarray) -> None:
    """A few steps of L-BFGS on the masses, the neighbours' shares and log α₀."""
    n, unit = len(capped), state.mass
    probability = np.empty_like(evidence.position)
    scale = 1 / (len(probability) / 10 + 10 + state.belief.sum())
    # The likelihood is much flatter in α₀ and in the shares than in the masses.
    stretch = np.repeat([unit, 4.0, 16.0], [n + 1, n, n])

    def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
        masses, borrowing, log_strength = np.split(point * stretch, [n + 1, 2 * n + 1])
        alpha = float(masses.sum())
        settings = np.array([masses[:-1], borrowing, np.exp(log_strength)], np.float32)
        mixture(evidence, alpha, settings, probability)
        by_alpha, slopes = mixture_slopes(evidence, alpha, settings, probability)
        value = (
            np.log(probability).sum(dtype=np.float64)
            + (state.belief * np.log(masses / alpha)).sum()
        )
        by_masses = (
            np.append(slopes[0], 0) + by_alpha + state.belief / masses - state.belief.sum() / alpha
        )
        # Weak normal priors settle what the evidence leaves open.
        far_alpha, far_strength = np.log(alpha / ALPHA), log_strength - np.log(STRENGTH)
        value -= (
            far_alpha**2 / 2
            + (far_strength**2).sum() / 8
            + 2 * ((borrowing - BORROWING) ** 2).sum()
        )
        gradient = np.concatenate([
            by_masses - far_alpha / alpha,
            slopes[1] - 4 * (borrowing - BORROWING),
            slopes[2] * settings[2] - far_strength / 4,
        ])  # fmt: skip
        return -value * scale, -gradient * stretch * scale

    low = np.repeat([LEAST_WEIGHT * unit, 0.02, np.log(0.05)], [n + 1, n, n])
    high = np.repeat([4 * unit, 0.9, np.log(1e5)], [n + 1, n, n])
    high[:n][capped] = UNPROVEN_WEIGHT * unit
    start = np.concatenate([unit * state.zeta, state.borrowing[:-1], np.log(state.strength[:-1])])
    start[n] += (start - np.minimum(start, high))[:n].sum()
    bounds = np.column_stack([low, high]) / stretch[:, None]
    found = minimize(
        loss, np.clip(start, low, high) / stretch, jac=True, method="L-BFGS-B", bounds=bounds,
        options={"maxiter": 12, "maxfun": 20, "ftol": 1e-5},
    )  # fmt: skip
    masses, borrowing, log_strength = np.split(found.x * stretch, [n + 1, 2 * n + 1])
    state.mass, state.zeta = float(masses.sum()), masses / masses.sum()
    state.borrowing[:-1], state.strength[:-1] = borrowing, np.exp(log_strength)


def weigh(state: State, evidence: Evidence, *, demand_proof: bool) -> None:
    """Update ``state`` to predict the evidence best. Optionally cap each unproven context."""
    _maximise(state, evidence, np.zeros(len(state.zeta) - 1, bool))
    if demand_proof:
        capped = ~proven(state, evidence)
        if (state.zeta[:-1][capped] > UNPROVEN_WEIGHT).any():
            _maximise(state, evidence, capped)
            # The cap was set as a share of a total mass that has now changed.
            excess = np.maximum(state.zeta[:-1] - UNPROVEN_WEIGHT, 0) * capped
            state.zeta += np.append(-excess, excess.sum())


def better_alpha(alpha: float, log_likelihood: Callable[[float], float], damping: float) -> float:
    """One Newton step on log α₁, by finite differences."""
    step = 0.3
    below, value, above = (log_likelihood(alpha * np.exp(side * step)) for side in (-1, 0, 1))
    # A standard normal prior on log(α₁ / ALPHA) holds α₁ where the documents say nothing.
    slope = (above - below) / (2 * step) - np.log(alpha / ALPHA)
    curvature = max((2 * value - above - below) / step**2, 0) + 1
    return float(alpha * np.exp(damping * np.clip(slope / curvature, -2 * step, 2 * step)))
