"""The order of the steps: a burn-in that looks for a good mode, and then the sweeps that count."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ...kernels.threads import threaded_map
from ..priors import Estimate, Learning, Priors
from .aside import choose_aside, completing_alpha
from .prior_step import redraw_priors
from .sampler import Sampler

MOST_TOKENS = 5 * 10**8  # about 10 GB


def fit_by_gibbs(
    counts: sparse.csr_array,
    priors: Priors,
    learning: Learning,
    *,
    groups: np.ndarray | None = None,
    redraw: Callable[..., Any] = redraw_priors,
    sweeps: int,
    seed: int,
    n_jobs: int | None,
    report: Callable[[int], object],
) -> Estimate:
    """Average the second half of the sweeps. ``priors`` has the values that are not learned.

    ``redraw`` is their Gibbs step, and ``groups`` gives each document its row of them.
    """
    lengths, sweeps = counts.sum(axis=1), int(sweeps)
    if lengths.sum() > MOST_TOKENS:
        raise ValueError(
            f"{lengths.sum():,} tokens are past the Gibbs sampler's limit of {MOST_TOKENS:,}; "
            "fit a sample of the documents, or use HMDP.fit_stream, which has no such limit"
        )
    rng, groups = np.random.default_rng(seed), np.zeros_like(lengths) if groups is None else groups
    aside = choose_aside(lengths, len(priors.pi0), rng) & (learning.alpha and sweeps >= 8)
    # In order of length, the kernels' loops are easier for the processor to foresee.
    order = np.lexsort((lengths, groups, aside))
    order = order[lengths[order] > 0]
    counts, groups, n_main = counts[order], groups[order], int((~aside[order]).sum())

    with threaded_map(n_jobs) as each:
        sampler = Sampler(
            counts[:n_main], groups[:n_main], priors, learning, redraw, rng, each, report
        )
        sampler.search(int(0.4 * sweeps))
        least_alpha = 0.0
        if n_main < len(order):
            so_far = sampler.average(-(-sweeps // 16))
            least_alpha = completing_alpha(counts[n_main:], groups[n_main:], *so_far[:2], n_jobs)
            sampler.widen(counts, groups)
        while sampler.done < sweeps // 2:
            sampler.step()
        word_counts, means, least = sampler.average(sweeps - sampler.done)
    means.alpha = max(means.alpha, least_alpha)
    history = sampler.history | {sweeps: sampler.perplexity()}
    columns = ["topics", *means.concentrations()]
    draws = pd.DataFrame(sampler.draws.values(), list(sampler.draws), columns, float)
    return Estimate(word_counts, least, means, history, draws, sweeps, False)
