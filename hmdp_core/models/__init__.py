"""Estimators: they validate, schedule and hold state, and leave the loops to the kernels."""

from .hmdp import HMDP
from .saving import load

__all__ = ["HMDP", "load"]
