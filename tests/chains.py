"""Tools for testing Markov chains against known distributions."""

import numpy as np

from hmdp_core.inference.state import Priors
from hmdp_core.kernels.threads import ONE_THREAD


def assert_mean(draws, expected, its_error=0.0):
    """Within 4.5 standard errors, which come from the means of 40 stretches of the chain."""
    stretches = np.asarray(draws, float).reshape(40, -1, np.shape(draws)[1]).mean(axis=1)
    error = np.hypot(stretches.std(axis=0, ddof=1) / np.sqrt(40), its_error)
    assert error.max() < 0.06, "the chain is too slow for the test to tell anything"
    worst = np.abs((stretches.mean(axis=0) - expected) / error).max()
    assert worst < 4.5, f"{worst:.0f} standard errors off"


def sweep(chain, alpha, beta, rng, threads=ONE_THREAD):
    """One sweep in which every document has the prior Dir(alpha)."""
    priors = Priors(alpha / alpha.sum(), alpha.sum(), beta, np.nan)
    chain.sweep(priors.pi0[None], priors, rng, threads)


def urn(groups, mass, fresh, rng):
    """Each item repeats an earlier one of its group, or with weight ``mass`` is a fresh draw."""
    earlier, result = {}, []
    for group in groups:
        seen = earlier.setdefault(group, [])
        pick = int(rng.random() * (len(seen) + mass))
        seen.append(seen[pick] if pick < len(seen) else fresh())
        result.append(seen[-1])
    return np.array(result)
