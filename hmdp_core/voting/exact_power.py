"""Choose the cheapest exact method for a game, or refuse it."""

import math
from collections import Counter
from contextlib import suppress

import numpy as np

from ..kernels.power import decisive
from ..kernels.stopping import stoppable
from . import halves
from .approval import Approval, Independent
from .game import Game

MOST_SUMS = 30_000_000  # entries of a table of sums, 240 MB
MOST_COALITIONS = 2**20  # of one half: forty voters of different weights
MOST_STEPS = 2e11  # about a minute
QUICK_STEPS = 1e7
# Parts of the integral that are provably below NEGLIGIBLE are skipped. If a voter's power is so
# small that this could show in its twelfth digit, the sum is repeated with nothing skipped.
NEGLIGIBLE, NOTHING = 1e-22, 1e-280


class TooLargeError(ValueError):
    """The exact answer would take too much time or memory. :func:`estimate` takes any game.

    Examples
    --------
    >>> from hmdp_core import voting
    >>> voting.banzhaf([10**12 + n**3 for n in range(100)])  # doctest: +ELLIPSIS
    Traceback (most recent call last):
    hmdp_core.voting.exact_power.TooLargeError: exact power is out of reach for 100 voters ...
    """


def _without_dummies(groups: Counter[int], needed: int) -> Counter[int]:
    """Drop the light voters if the heavy ones always settle the vote among themselves."""
    open_sums, rest = {0}, sum(w * count for w, count in groups.items())
    kept: Counter[int] = Counter()
    for weight, count in sorted(groups.items(), reverse=True):
        if len(open_sums) * (count + 1) > 2**15:
            return groups
        kept[weight] = count
        rest -= weight * count
        reached = (y + k * weight for y in open_sums for k in range(count + 1))
        open_sums = {y for y in reached if needed - rest <= y < needed}
        if not open_sums:
            break
    return kept


def _by_weight(
    groups: Counter[int], game: Game, approval: Approval, error: float
) -> dict[int, float]:
    """The power of each distinct weight, with an error that is at most a few times ``error``."""
    weights = sorted(groups)
    counts = [groups[w] for w in weights]
    voters, common = sum(counts), math.gcd(*weights)
    needed = -(-game.needed // common)
    # A weight above the quota does no more than one that equals it.
    reduced = [min(w // common, needed) for w in weights]
    total = sum(w * count for w, count in zip(reduced, counts, strict=True))
    spread = sum(w * w * count for w, count in zip(reduced, counts, strict=True)) / total**2
    if isinstance(approval, Independent):
        yes, no = (rates[None] for rates in approval.rates(weights, game.unit))
        masses = np.ones(1)
    else:
        nodes, masses = approval.nodes(voters, error)
        # Hoeffding: at most rates the yes share is too far from the quota for anyone to matter.
        gap = np.maximum(abs(nodes - needed / total) - reduced[-1] / total, 0)
        matter = masses * np.exp(-2 * gap**2 / spread) >= error / len(nodes)
        if not matter.any():
            return dict.fromkeys(weights, 0.0)
        yes = np.repeat(nodes[matter, None], len(weights), axis=1)
        no, masses = 1 - yes, masses[matter]
    table_steps = halves_steps = math.inf
    if needed <= MOST_SUMS:
        width = min(needed, total * math.sqrt(-2 * math.log(error) * spread))
        table_steps = 2 * len(masses) * voters * width
    if table_steps > QUICK_STEPS and (size := halves.split(counts)[1]) <= MOST_COALITIONS:
        halves_steps = len(masses) * len(weights) * (30 * size + 1e6)
    if min(table_steps, halves_steps) > MOST_STEPS:
        raise TooLargeError(
            f"exact power is out of reach for {voters:,} voters of {len(weights):,} different "
            f"weights whose total, in whole numbers, is about 1e{math.log10(total):.0f}; "
            "voting.estimate gives estimates with standard errors"
        )
    if halves_steps < table_steps:
        chances = halves.decisive(reduced, counts, yes, no, needed)
    else:
        floors = error / total / len(masses) / masses
        table = np.array(reduced), np.array(counts), yes, no, needed, floors
        chances = stoppable(decisive, *table, steps=table_steps)
    return dict(zip(weights, np.minimum(masses @ chances, 1).tolist(), strict=True))


def power(game: Game, approval: Approval) -> np.ndarray:
    """Each voter's exact chance of deciding the game, if the others vote by ``approval``.

    >>> power(Game([5, 4, 2]), Independent(0.0))
    array([0.5, 0.5, 0.5])
    """
    groups = Counter(game.weights)
    del groups[0]
    large = game.needed * len(game.weights) > QUICK_STEPS
    if large:
        groups = _without_dummies(groups, game.needed)
    quick = large or not isinstance(approval, Independent)
    result = _by_weight(groups, game, approval, NEGLIGIBLE if quick else NOTHING)
    if quick and min(result.values()) < NEGLIGIBLE * 1e13:
        with suppress(TooLargeError):
            result = _by_weight(groups, game, approval, NOTHING)
    return np.array([result.get(weight, 0.0) for weight in game.weights])
