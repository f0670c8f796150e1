"""Estimates with their intervals, a row each, and filled where q is small."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from .paper import LINE

_FALSE_DISCOVERIES = 0.05


def forest_height(labels: list[str], caption: str) -> float:
    """The inches that these rows need, with the legend above and ``caption`` below."""
    pitch = 0.04 + LINE * (1 + any("\n" in label for label in labels))
    return 0.6 + LINE * (1 + caption.count("\n")) + pitch * max(len(labels), 4)


def forest(ax: Axes, rows: pd.DataFrame, labels: list[str], scale: float) -> None:
    """The ``estimate``, ``lower`` and ``upper`` of each row, times ``scale``, from the top down."""
    y, found = np.arange(len(rows)), (rows["q"] < _FALSE_DISCOVERIES).to_numpy()
    for chosen, sign, colour, fill in (found, "<", "0", "0"), (~found, "≥", "0.45", "1"):
        estimate, lower, upper = scale * rows[["estimate", "lower", "upper"]].to_numpy()[chosen].T
        ax.hlines(y[chosen], lower, upper, color=colour, lw=1)
        label = f"q {sign} {_FALSE_DISCOVERIES}"
        ax.plot(estimate, y[chosen], "o", color=colour, mfc=fill, ms=4, mew=0.8, label=label)
    ax.set_yticks(y, labels, parse_math=False)
    ax.set_ylim(len(rows) - 0.4, -0.6)
    ax.axvline(0, color="0.45", lw=0.6, zorder=1)
    ax.grid(axis="y", color="0.92", lw=0.5)
    ax.set_axisbelow(True)
    ax.spines["left"].set_visible(False)
    ax.tick_params(axis="y", length=0)
    ax.legend(
        loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, borderaxespad=0, handlelength=0.8,
        handletextpad=0.3, columnspacing=1,
    )  # fmt: skip
