"""Estimators: they validate, call inference and analysis, and hold one fitted state."""

from .hdp import HDP
from .hmdp import HMDP
from .lda import LDA
from .loading import load
from .mgtm import MGTM

__all__ = ["HDP", "HMDP", "LDA", "MGTM", "load"]
