"""Topic shares by cluster, with their intervals."""

import textwrap
from collections.abc import Iterable
from itertools import cycle
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.ticker import PercentFormatter

from ..contexts import Cycle, Ordinal, Timeline
from .naming import chosen_topics, legend, topic_titles
from .style import AREA_COLOURS

_MOST_TICKS, _MOST_ROWS = 8, 30
# Each topic has a shape too, for readers who cannot tell its colour.
_LOOKS: list[dict[str, Any]] = [
    {"color": colour, "marker": shape, "markersize": 4}
    for colour, shape in zip(AREA_COLOURS, cycle("os^Dv<>"), strict=False)
]


def prevalence_chart(
    model: Any,
    name: str,
    topics: Iterable[int] | None = None,
    *,
    table: pd.DataFrame | None = None,
    n_words: int = 3,
    ax: Axes | None = None,
) -> Axes:
    """The shares of ``topics`` in each cluster of a context; by default of the four largest.

    A timeline, cycle or ordinal gets lines with bands, and its missing values are left out. Other
    contexts get points with bars, for their 30 largest clusters. A cluster with bounds of 0 and 1
    is left blank. ``table`` is a result of ``model.prevalence(name, ...)`` to draw, whole or in
    part, in place of the one for the training documents.

    Returns
    -------
    Axes
        ``ax``, or those of a new figure.

    Examples
    --------
    >>> from hmdp_core import HMDP, Category
    >>> posts = pd.DataFrame({"text": ["goal match", "vote law"] * 50, "desk": ["A", "B"] * 50})
    >>> model = HMDP(2, [Category("desk")], random_state=0).fit(posts["text"], posts)
    >>> [label.get_text() for label in prevalence_chart(model, "desk").get_yticklabels()]
    ['A', 'B']
    >>> plt.close()
    """
    labels = model.cluster_topics(name).index.tolist()
    table = model.prevalence(name) if table is None else table
    topics = chosen_topics(topics, np.asarray(model.topic_shares_), 4)
    if len(topics) > len(AREA_COLOURS):
        raise ValueError(f"a chart has colours for {len(AREA_COLOURS)} topics, not {len(topics)}")
    table = table[(table["lower"] > 0) | (table["upper"] < 1)]
    parts = [table[table["topic"] == topic] for topic in topics]
    # Labels repeat if clusters are finer than their spelling; the first then stands for all.
    parts = [part.drop_duplicates("cluster").set_index("cluster") for part in parts]

    context = model.contexts_[name]
    along: Axis
    across: Axis
    if isinstance(context, Timeline | Cycle | Ordinal):
        ax = ax or plt.subplots(figsize=(7.5, 3.8), layout="constrained")[1]
        handles = _lines(ax, context, [part.reindex(labels[1:]) for part in parts])
        along, across = ax.xaxis, ax.yaxis
    else:
        sizes = table.groupby("cluster", sort=False)["documents"].first()
        rows = sizes.index[sizes.rank(method="first", ascending=False) <= _MOST_ROWS]
        height = 1.5 + len(rows) * (0.15 + 0.05 * len(topics))
        ax = ax or plt.subplots(figsize=(7.5, height), layout="constrained")[1]
        handles = _points(ax, [part.reindex(rows) for part in parts])
        along, across = ax.yaxis, ax.xaxis
        if len(rows) < len(sizes):
            name = f"{name} (the {len(rows)} largest of {len(sizes):,})"
    along.set_label_text(name, parse_math=False)
    across.set_label_text("mean share")
    across.set_major_formatter(PercentFormatter(1))
    titles = topic_titles(model, n_words)
    legend(ax, handles, [titles[topic] for topic in topics], above=True)
    return ax


def _lines(ax: Axes, context: Timeline | Cycle | Ordinal, parts: list[pd.DataFrame]) -> list[Any]:
    x = np.arange(len(parts[0]))
    if isinstance(context, Timeline):  # periods differ in length, so they go on a true axis
        x = context.spans_.mean(axis=1)
        if not context.numeric_:
            x = (1e3 * x).astype("datetime64[ms]")
            ax.xaxis.set_major_locator(dates := AutoDateLocator())
            ax.xaxis.set_major_formatter(ConciseDateFormatter(dates))
    else:
        # A step that divides the clusters puts the ticks of a week on its days.
        least = max(-(-len(x) // _MOST_TICKS), 1)
        even = [step for step in range(least, 2 * least) if len(x) % step == 0]
        ticks = x[:: min(even, key=lambda step: len(x) != 7 * step, default=least)]
        ax.set_xticks(ticks, _shortened(parts[0].index[ticks], 12), size="small", parse_math=False)
    handles = []
    for part, look in zip(parts, _LOOKS, strict=False):
        every = 1 if len(x) <= 40 or part["share"].isna().any() else len(x) // 12
        handles += ax.plot(x, part["share"].to_numpy(), markevery=every, **look)
        ax.fill_between(x, part["lower"], part["upper"], color=look["color"], alpha=0.2, lw=0)
    ax.set_ylim(bottom=0)
    return handles


def _points(ax: Axes, parts: list[pd.DataFrame]) -> list[Any]:
    y, handles = np.arange(len(parts[0])), []
    offsets = 0.7 * (np.arange(len(parts)) - (len(parts) - 1) / 2) / len(parts)
    for part, offset, look in zip(parts, offsets, _LOOKS, strict=False):
        ax.hlines(y + offset, part["lower"], part["upper"], color=look["color"])
        handles += ax.plot(part["share"].to_numpy(), y + offset, linestyle="", **look)
    for row in y[1::2]:
        ax.axhspan(row - 0.5, row + 0.5, color="0.95", zorder=0)
    ax.set_yticks(y, _shortened(parts[0].index, 30), parse_math=False)
    ax.set(xlim=(0, None), ylim=(max(len(y), 1) - 0.5, -0.5))
    return handles


def _shortened(labels: Iterable[str], width: int) -> list[str]:
    return [textwrap.fill(label, width, max_lines=2, placeholder="…") for label in labels]
