"""Power by simulation, for games that are too large for the exact methods."""

from typing import Any

import numpy as np
import pandas as pd

from ..checks import whole_number
from .approval import Approval, Independent, approval_model
from .empirical import turning_weight
from .game import Game, labels_of

_BITS = 24  # of each piece of a weight: doubles then add the pieces of any number of voters exactly
_BALLOTS_AT_ONCE = 1_000_000


def _times_decisive(
    game: Game, approval: Approval, samples: int, rng: np.random.Generator
) -> np.ndarray:
    """In how many simulated votes each voter's choice decided. Ties are judged exactly."""
    weights = np.array(game.weights, np.int64 if game.total < 2**62 else object)
    shifts = np.arange(0, max(game.weights).bit_length(), _BITS).astype(weights.dtype)
    pieces = ((weights[:, None] >> shifts) % 2**_BITS).astype(float)
    levels, rank = np.unique(weights, return_inverse=True)
    if isinstance(approval, Independent):
        rates = approval.rates(game.weights, game.unit)[0]
    hits = np.zeros(len(weights), int)
    step = max(_BALLOTS_AT_ONCE // max(pieces.shape), 1)
    for done in range(0, samples, step):
        size = min(step, samples - done)
        if not isinstance(approval, Independent):
            rates = rng.beta(approval.alpha, approval.beta, (size, 1))
        votes = rng.random((size, len(weights))) < rates
        yes = ((votes @ pieces).astype(np.int64).astype(weights.dtype) << shifts).sum(axis=1)
        passed, least = turning_weight(yes, game.needed)
        heavy_enough = rank >= np.searchsorted(levels, least)[:, None]
        hits += (heavy_enough & (votes == passed[:, None])).sum(axis=0)
    return hits


def estimate(
    weights: Any,
    quota: Any = None,
    strict: bool = True,
    *,
    index: str = "shapley",
    needed: Any = None,
    samples: int = 100_000,
    random_state: int | np.random.Generator | None = 0,
    **parameters: float,
) -> pd.DataFrame:
    """Estimate an index from ``samples`` simulated votes, for weights of any size and number.

    ``parameters`` are those of :func:`power_table`.

    Returns
    -------
    DataFrame
        A row for each voter, with ``estimate`` and ``standard_error``. A voter who decided no
        simulated vote has an estimate of 0 and an error of about ``1 / samples``.

    Examples
    --------
    >>> table = estimate([5, 4, 2], index="banzhaf")
    >>> bool((abs(table["estimate"] - 0.5) < 4 * table["standard_error"]).all())
    True
    """
    game, approval = Game(weights, quota, strict, needed), approval_model(index, **parameters)
    samples = whole_number("samples", samples, 1)
    hits = _times_decisive(game, approval, samples, np.random.default_rng(random_state))
    # Laplace's rule, so that an event which was never seen does not look impossible.
    chance = (hits + 1) / (samples + 2)
    error = np.sqrt(chance * (1 - chance) / samples)
    return pd.DataFrame({"estimate": hits / samples, "standard_error": error}, labels_of(weights))
