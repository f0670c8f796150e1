"""The power that voters had in a vote that took place."""

from fractions import Fraction
from typing import Any

import numpy as np

from .game import Game, least_passing, share_of


def turning_weight(yes: np.ndarray, needed: int) -> tuple[np.ndarray, np.ndarray]:
    """Whether the weight ``yes`` passes, and the least weight on the winning side that decides."""
    surplus = yes - needed
    return surplus >= 0, np.where(surplus >= 0, surplus + 1, -surplus)


def _ballots(game: Game, votes: Any, factor: int = 1) -> tuple[np.ndarray, np.ndarray]:
    """The weights, in a type that holds their total times ``factor``, and the votes."""
    said = np.asarray(votes)
    if said.shape != (len(game.weights),) or not ((said == 0) | (said == 1)).all():
        raise ValueError(
            f"votes must be True (yes) or False (no) for each of the {len(game.weights):,} voters; "
            "leave out those who abstained"
        )
    fits = game.total * factor < 2**62
    return np.array(game.weights, np.int64 if fits else object), said.astype(bool)


def potential_power(
    weights: Any, votes: Any, quota: Any = None, strict: bool = True, *, needed: Any = None
) -> np.ndarray:
    """Who could have turned the result by changing sides. ``votes`` is True for a yes.

    >>> potential_power([5, 4, 2], [True, False, True])
    array([ True, False,  True])
    """
    game = Game(weights, quota, strict, needed)
    whole, said = _ballots(game, votes)
    passed, least = turning_weight(whole[said].sum(keepdims=True), game.needed)
    return (said == passed) & (whole >= least)


def exercised_power(weights: Any, votes: Any, quota: Any = None, strict: bool = True) -> np.ndarray:
    """Without whom the result would have been the other. A vote without voters fails.

    >>> exercised_power([5, 4, 2], [True, False, True])
    array([ True, False, False])
    """
    share = share_of(Fraction(1, 2) if quota is None else quota, strict)
    game = Game(weights, share, strict)
    whole, said = _ballots(game, votes, share.denominator)
    yes = whole[said].sum()
    needed_without = np.maximum(least_passing(game.total - whole, share, strict), 1)
    return (yes - whole * said >= needed_without) != (yes >= game.needed)
