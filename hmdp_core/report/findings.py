"""The largest differences and trends that survive a correction for many tests.

Each topic is tested in each group against the other groups, and in the later half of a line against
the earlier. Bonferroni's rule bounds the chance of any false finding.
"""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .breakdowns import LEVEL, Breakdown, Covariate
from .groupings import HALVES

# Topics fitted with a context lean towards its noise, so a small corpus errs more often than this.
FAMILYWISE_ERROR = 0.01
MOST_DIFFERENCES, MOST_TRENDS, MOST_OF_ONE = 6, 4, 3


class Finding(NamedTuple):
    """Group ``a`` less group ``b``, or less all others if that is None."""

    covariate: int
    scale: str
    topic: int
    a: int
    b: int | None
    shares: tuple[float, float]
    difference: float
    lower: float
    upper: float

    @property
    def at_least(self) -> float:
        return max(self.lower, -self.upper)


class Findings(NamedTuple):
    differences: list[Finding]
    trends: list[Finding]
    n_tests: int


def findings_in(covariates: list[Covariate], topics: np.ndarray) -> Findings:
    """At most one difference and one trend for each of the ``topics``."""
    tested = [
        (number, scale, one)
        for number, covariate in enumerate(covariates)
        for place, (scale, one) in enumerate(covariate.by_scale.items())
        if _n_comparisons(one) and not getattr(one.context, "sees_words", False)
        # The halves of two groups are those two.
        if scale == HALVES
        or (not place and (len(one.held) > 2 or HALVES not in covariate.by_scale))
    ]
    n_tests = len(topics) * sum(_n_comparisons(one) for *_, one in tested)
    level = 1 - FAMILYWISE_ERROR / max(n_tests, 1)
    found = [finding for one in tested for finding in _surviving(*one, topics, level)]
    found.sort(key=lambda finding: -finding.at_least)
    trends = [one for one in found if one.scale == HALVES]
    others = [one for one in found if one.scale != HALVES]
    return Findings(_varied(others, MOST_DIFFERENCES), _varied(trends, MOST_TRENDS), n_tests)


def _n_comparisons(one: Breakdown) -> int:
    size = len(one.large)
    return size if _against_rest(one) else size * (size - 1) // 2


def _against_rest(one: Breakdown) -> bool:
    return one.additive and len(one.held) > 2


def _surviving(
    number: int, scale: str, one: Breakdown, topics: np.ndarray, level: float
) -> Iterator[Finding]:
    """Of each topic's surest group. Groups that cannot be pooled meet the surely lowest."""
    held, large, shares = one.held, one.large, one.shares(one.large)
    highest, lowest = large[shares.lower.argmax(axis=0)], large[shares.upper.argmin(axis=0)]
    if scale == HALVES:
        highest[:], lowest[:] = held[1], held[0]
    elif _against_rest(one):
        lowest[:] = -1
    for a, b in {*zip(highest[topics].tolist(), lowest[topics].tolist(), strict=True)}:
        both = one.pooled(np.array([a]), np.array([b]) if b >= 0 else held[held != a])
        strict, usual = both.difference(level), np.array(both.difference(LEVEL))
        sure = ((strict.lower > 0) | (strict.upper < 0)) & (highest == a) & (lowest == b)
        exact = one.pairs.get((min(a, b), max(a, b)))
        if isinstance(exact, str):
            continue
        for topic in topics[sure[topics]].tolist():
            numbers = usual[:, topic]
            if exact is not None:
                numbers = exact.loc[topic, ["difference", "lower", "upper"]].to_numpy(float)
                numbers = numbers if a < b else -numbers[[0, 2, 1]]
            first, second = both.shares(np.arange(2)).value[:, topic]
            yield Finding(number, scale, topic, a, b if b >= 0 else None, (first, second), *numbers)


def _varied(found: list[Finding], most: int) -> list[Finding]:
    """The first ones, such that no topic comes twice and no covariate crowds out the others."""
    firsts = [*{one.topic: one for one in reversed(found)}.values()]
    firsts.sort(key=lambda one: (-one.at_least, one.topic))
    seen, ranked = Counter[int](), []
    for one in firsts:
        seen[one.covariate] += 1
        ranked.append((seen[one.covariate] > MOST_OF_ONE, one))
    chosen = [one for _, one in sorted(ranked, key=lambda pair: pair[0])[:most]]
    return sorted(chosen, key=lambda one: -abs(one.difference))
