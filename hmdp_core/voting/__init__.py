"""Delegated votes and voting power: Part II of the book."""

from .approval import INDICES
from .empirical import exercised_power, potential_power
from .estimates import estimate
from .exact_power import TooLargeError
from .indices import banzhaf, beta, beta2, power_table, regression, shapley

__all__ = [
    "INDICES",
    "TooLargeError",
    "banzhaf",
    "beta",
    "beta2",
    "estimate",
    "exercised_power",
    "potential_power",
    "power_table",
    "regression",
    "shapley",
]
