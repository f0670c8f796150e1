"""Figures that the chapters share. Importing this module loads matplotlib."""

from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.axes import Axes

__all__ = ["context_weights", "use_book_style"]

COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#666666"]


def use_book_style() -> None:
    """Make matplotlib's figures look like the book's, in colours safe for colour blindness."""
    style: Any = {
        "axes.prop_cycle": plt.cycler(color=COLOURS),
        "axes.spines.right": False,
        "axes.spines.top": False,
        "axes.titlesize": "medium",
        "figure.constrained_layout.use": True,
        "figure.dpi": 110,
        "figure.figsize": (7, 3.2),
        "legend.frameon": False,
    }
    plt.rcParams.update(style)


def context_weights(weights: pd.Series, ax: Axes | None = None) -> Axes:
    """A bar for each entry of a model's ``context_weights_``."""
    if ax is None:
        ax = plt.subplots(figsize=(6, 0.9 + 0.35 * len(weights)))[1]
    colours = [COLOURS[-1] if name == "none" else COLOURS[0] for name in weights.index]
    ax.bar_label(ax.barh(range(len(weights)), weights, color=colours), fmt="%.2f", padding=3)
    ax.set_yticks(range(len(weights)), map(str, weights.index), parse_math=False)
    ax.set(xlim=(0, 1.1), ylim=(len(weights) - 0.5, -0.5), xlabel="weight")
    return ax
