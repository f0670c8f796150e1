"""A weighted vote in whole numbers, so that a tie at the quota is decided exactly."""

import math
from collections.abc import Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np
import pandas as pd

from ..checks import true_or_false
from ..io.frames import as_pandas

MAJORITY = Fraction(1, 2)  # the quota, where none is given
LARGEST = 10**300  # of a weight, which the regression needs as a float


def exact(value: Any, name: str = "the value") -> Fraction:
    """The number that was meant: the float 0.1 is 1/10, and the float ``2 / 3`` is 2/3.

    >>> exact(0.1), exact(2 / 3), exact("3/5")
    (Fraction(1, 10), Fraction(2, 3), Fraction(3, 5))
    """
    try:
        if isinstance(value, float | np.floating):
            written, digits = Decimal(str(value)), np.finfo(type(value)).precision
            if len(written.normalize().as_tuple().digits) <= digits:
                return Fraction(written)
            if value.is_integer():
                return Fraction(int(value))
            # All of its digits are in use, so it was computed. Look for a ratio behind it, among
            # those so simple that hardly any float is this close to one by chance.
            gap = abs(Fraction(float(np.spacing(value))))
            simple = Fraction(written).limit_denominator(math.isqrt(1 // (1000 * gap)) + 1)
            close = abs(simple - Fraction(float(value))) <= 2 * gap
            return simple if close else Fraction(written)
        if isinstance(value, bool):
            raise TypeError
        return Fraction(int(value) if isinstance(value, np.integer) else value)
    except (TypeError, ValueError, ArithmeticError):
        raise ValueError(f"{name} must be a finite number, not {value!r}") from None


def labels_of(weights: Any) -> pd.Index | None:
    """The voters' names, if the weights carry any."""
    if isinstance(weights, Mapping):
        return pd.Index(list(weights))
    return weights.index if isinstance(weights, pd.Series) else None


def whole_weights(weights: Any) -> tuple[list[int], Fraction]:
    """The smallest integers in the ratio of the weights, and the weight that 1 stands for.

    >>> whole_weights([0.5, 1.25, 0])
    ([2, 5, 0], Fraction(1, 4))
    """
    labels = labels_of(weights)
    values = list(weights.values()) if isinstance(weights, Mapping) else as_pandas(weights)
    if isinstance(values, pd.Series | pd.Index | pd.api.extensions.ExtensionArray):
        values = values.to_numpy()
    if not isinstance(values, list | tuple | range | np.ndarray) or getattr(values, "ndim", 1) != 1:
        raise ValueError("weights must be a list, array, Series or dict with one number a voter")
    if isinstance(values, np.ndarray) and values.dtype.kind in "iu":
        values = values.tolist()

    def voter(i: int) -> str:
        return f"the weight of voter {i if labels is None else labels.tolist()[i]!r}"

    numbers: list[Any] = list(values)
    for i, value in enumerate(values):
        if type(value) is not int:
            try:
                numbers[i] = exact(value)
            except ValueError:
                raise ValueError(f"{voter(i)} must be a finite number, not {value}") from None
        if numbers[i] > LARGEST:
            raise ValueError(f"{voter(i)} is past the limit of 1e300")
        if numbers[i] < 0:
            raise ValueError(f"{voter(i)} is negative ({value}); weights must be at least 0")
    scale = math.lcm(*{number.denominator for number in numbers})
    whole = [number.numerator * (scale // number.denominator) for number in numbers]
    common = math.gcd(*whole)
    if common == 0:
        raise ValueError("weights must include at least one voter with a weight above 0")
    return [weight // common for weight in whole], Fraction(common, scale)


def share_of(quota: Any, strict: Any = True) -> Fraction:
    """The quota as an exact share that some votes reach and some do not. None is a majority.

    >>> share_of("62,5 %")  # a share has no thousands, so a comma is a decimal mark
    Fraction(5, 8)
    """
    true_or_false("strict", strict)
    if quota is None:
        return MAJORITY
    spelt = quota.replace(",", ".").rstrip() if isinstance(quota, str) else quota
    percent = isinstance(spelt, str) and spelt.endswith("%")
    share = exact(spelt[:-1], "quota") / 100 if percent else exact(spelt, "quota")
    if not 0 <= share <= 1:
        raise ValueError(
            f"quota must be a share from 0 to 1, such as 2/3, not {quota}; "
            "give a number of votes as `needed`"
        )
    if share == 1 and strict:
        raise ValueError(
            "no vote can exceed a quota of 1; for unanimity, add strict=False (--at-least)"
        )
    if share == 0 and not strict:
        raise ValueError("every vote reaches a quota of 0 that is not strict")
    return share


def least_passing(total: Any, quota: Fraction, strict: bool) -> Any:
    """The least whole weight that is more than (or, if not strict, at least) the quota.

    >>> least_passing(12, Fraction(2, 3), True), least_passing(12, Fraction(2, 3), False)
    (9, 8)
    """
    return (quota.numerator * total - (not strict)) // quota.denominator + 1


class Game:
    """Whole ``weights``, each a multiple of ``unit``, and the least of them ``needed`` to pass.

    >>> Game([0.1, 0.2, 0.3], Fraction(1, 2), strict=False).needed
    3
    """

    def __init__(self, weights: Any, quota: Any = None, strict: bool = True, needed: Any = None):
        self.weights, self.unit = whole_weights(weights)
        self.total = sum(self.weights)
        if needed is None:
            share = share_of(quota, strict)
            self.needed: int = least_passing(self.total, share, strict)
            return
        if quota is not None:
            raise ValueError("give either quota (a share) or needed (a weight), not both")
        self.needed = math.ceil(exact(needed, "needed") / self.unit)
        if not 0 < self.needed <= self.total:
            total = self.total * self.unit
            raise ValueError(
                "needed must be above 0 and at most the total weight, "
                f"{Decimal(total.numerator) / total.denominator}, not {needed}"
            )
