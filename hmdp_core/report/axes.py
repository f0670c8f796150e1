"""Where the groups of a breakdown lie in its chart, and what the page calls them."""

from typing import Any

import numpy as np

from ..contexts import Cycle, Ordinal, Place, Timeline
from ..contexts.sphere import degrees
from .atlas import with_towns
from .breakdowns import Breakdown
from .groupings import HALVES, Calendar, Halves

MOST_ROWS = 20  # steps of an ordered scale that get a row each
_WIDE, _MUCH, _APART = 10, 0.15, 2.5  # in usual steps, in the whole range, and in usual steps


def labels_of(one: Breakdown) -> list[str]:
    """A region gets its town, and a weekday loses the hour that it starts at."""
    context, (missing, *labels, unseen) = one.context, one.labels
    if isinstance(context, Place):
        labels = with_towns(labels, context.centres_)
    elif isinstance(context, Cycle) and (context.period, context.n_clusters_) == ("week", 7):
        labels = [label.removesuffix(" 00:00") for label in labels]
    return [missing, *labels, unseen]


def scale_name(one: Breakdown, scale: str) -> str:
    """As in "by month"."""
    context = one.context
    if scale == HALVES:
        return "half"
    if isinstance(context, Cycle):
        whole = {("week", 7): "weekday", ("year", 12): "month"}
        whole |= {("day", 24): "hour", ("week", 168): "hour", ("week", 28): "quarter of a day"}
        parts = f"{context.n_clusters_} parts of the {context.period}"
        return whole.get((context.period, context.n_clusters_), parts)
    return scale or getattr(context, "period", None) or "the model's clusters"


def axis_of(one: Breakdown, groups: np.ndarray) -> dict[str, Any]:
    """For these groups, which have values. ``x`` is None for one that has no single place."""
    context, rows = one.context, groups - 1
    if isinstance(context, Place):
        north, east = (angle.round(4).tolist() for angle in degrees(context.centres_[rows]))
        return {"kind": "map", "latitude": north, "longitude": east}
    joined = (np.diff(rows, prepend=-2) == 1).tolist()
    if isinstance(context, Cycle):
        x = (rows + 0.5) / context.n_clusters_
        axis = {"kind": "cycle", "period": context.period, "parts": context.n_clusters_}
        return axis | {"x": x.tolist(), "joined": joined}
    if isinstance(context, Timeline) and context.breaks is None and len(rows):
        axis = {"kind": "number" if context.numeric_ else "time"}
        return axis | {"spans": context.spans_[rows].tolist()} | _on_line(context, rows)
    ordered = isinstance(context, Ordinal | Timeline | Halves)
    if ordered and len(rows) > MOST_ROWS:
        return {"kind": "steps", "x": rows.tolist(), "joined": joined}
    return {"kind": "ordered" if ordered else "levels"}


def _on_line(line: Timeline, rows: np.ndarray) -> dict[str, Any]:
    """A cluster of equally many documents may straddle a gap in the data, or lie beside one."""
    first, last = line.spans_[rows].T
    middle, gaps = (first + last) / 2, np.append(np.inf, first[1:] - last[:-1])
    if isinstance(line, Calendar) or line.period:
        return {"x": middle.tolist(), "joined": (gaps <= 1).tolist()}
    step = np.quantile(np.diff(middle), 0.5, method="lower") if len(rows) > 1 else np.inf
    placed = last - first <= max(_WIDE * step, _MUCH * (last[-1] - first[0]))
    joined = (gaps < _APART * step) & placed & np.roll(placed, 1) & (len(rows) > 2)
    x = [float(one) if known else None for one, known in zip(middle, placed, strict=True)]
    return {"x": x, "joined": joined.tolist()}
