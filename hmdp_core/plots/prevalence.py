"""Topic shares by cluster, with their intervals."""

from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from itertools import cycle
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.ticker import MaxNLocator, PercentFormatter

from ..contexts import Context, Cycle, Ordinal, Timeline
from ..contexts.base import MISSING_LABEL, UNSEEN_LABEL
from .naming import Topics, chosen_topics, curation_of, legend, shortened, topic_titles
from .paper import check_columns
from .style import AREA_COLOURS

_MOST_TICKS, _MOST_ROWS = 8, 30
_FEWEST_STEPS = 5  # fewer numbers in a column are likely to be codes, such as those of a treatment
# Each topic has a shape too, for readers who cannot tell its colour.
_LOOKS: list[dict[str, Any]] = [
    {"color": colour, "marker": shape, "markersize": 4}
    for colour, shape in zip(AREA_COLOURS, cycle("os^Dv<>"), strict=False)
]


def prevalence_chart(
    model: Any,
    name: str | Context,
    topics: Topics = None,
    *,
    table: pd.DataFrame | None = None,
    n_words: int = 3,
    ax: Axes | None = None,
) -> Axes:
    """The shares of ``topics`` in each cluster of a context; by default of the four largest.

    A timeline, cycle or ordinal gets lines with bands, and its missing values are left out. Other
    contexts get points with bars, for their 30 largest clusters. A cluster with bounds of 0 and 1
    is left blank. ``table`` is a result of ``model.prevalence(name, ...)`` to draw, whole or in
    part, in place of the one for the training documents. With it, ``name`` may be any column or
    new context; a column of five or more numbers or times gets lines.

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
    table = model.prevalence(name) if table is None else table
    check_columns(table, "prevalence", "cluster topic share lower upper documents")
    steps = _steps(model, name, table["cluster"].astype(str).unique().tolist())
    name = name.name_ if isinstance(name, Context) else name
    sizes = model.topic_shares_ * np.isin(np.arange(len(model.topic_shares_)), table["topic"])
    topics = chosen_topics(topics, curation_of(model), sizes, 4)
    if len(topics) > len(AREA_COLOURS):
        raise ValueError(f"a chart has colours for {len(AREA_COLOURS)} topics, not {len(topics)}")
    table = table[(table["lower"] > 0) | (table["upper"] < 1)].astype({"cluster": str})
    parts = [table[table["topic"] == topic] for topic in topics]
    # Labels repeat if clusters are finer than their spelling; the first then stands for all.
    parts = [part.drop_duplicates("cluster").set_index("cluster") for part in parts]

    along: Axis
    across: Axis
    if steps is not None:
        ax = ax or plt.subplots(figsize=(7.5, 3.8), layout="constrained")[1]
        handles = _lines(ax, steps, [part.reindex(steps.index) for part in parts])
        along, across = ax.xaxis, ax.yaxis
    else:
        sizes = table.groupby("cluster", sort=False, observed=True)["documents"].first()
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
    across.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10]))
    titles = topic_titles(model, n_words)
    legend(ax, handles, [titles[topic] for topic in topics], above=True)
    return ax


def _steps(model: Any, name: str | Context, labels: list[str]) -> pd.Series | None:
    """The clusters' places along an axis, or NaN for even steps. None if they have no order."""
    labels = [label for label in labels if label not in (MISSING_LABEL, UNSEEN_LABEL)]
    context = name if isinstance(name, Context) else model.contexts_.get(name)
    if context is not None and not isinstance(context, Timeline | Cycle | Ordinal):
        return None
    if context is not name and context is not None and set(labels) <= set(context.labels()):
        labels = context.labels()[1:]
        if not isinstance(context, Timeline):
            return pd.Series(np.nan, labels)
        x = context.spans_.mean(axis=1)  # periods differ in length, so they go on a true axis
        return pd.Series(x if context.numeric_ else (1e3 * x).astype("datetime64[ms]"), labels)
    middles = None if isinstance(context, Cycle) else _middles(labels)
    if context is None:
        return middles if len(labels) >= _FEWEST_STEPS else None
    return pd.Series(np.nan, labels) if middles is None else middles


def _middles(labels: list[str]) -> pd.Series | None:
    """Of labels such as "1990 to 1994" or "2014-10", if they all are numbers or times, in order."""
    spans = pd.Series(labels, labels, dtype=str).str.split(" to ")
    for read in pd.to_numeric, partial(pd.to_datetime, format="ISO8601"):
        with suppress(ValueError, AttributeError):
            first, last = read(spans.str[0]), read(spans.str[-1])
            return first + (last - first) / 2 if first.is_monotonic_increasing else None
    return None


def _lines(ax: Axes, steps: pd.Series, parts: list[pd.DataFrame]) -> list[Any]:
    x = np.arange(len(steps))
    if steps.notna().any():
        x = steps.to_numpy()
        if x.dtype.kind == "M":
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
    return [shortened(label, width) for label in labels]
