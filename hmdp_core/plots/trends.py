"""A small panel for each topic's trend."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from .naming import Topics, titles_in
from .paper import LINE, File, check_columns, checked_width, fitted, length, looks, sheet, tidy

_USUAL_PANELS, _MOST_PANELS = 50, 200
_MOST_LEVELS = 100
_FEW = 12  # values that each get a marker
_VALUES = ["share", "lower", "upper"]


def trend_chart(
    table: pd.DataFrame,
    topics: Topics = None,
    model: Any = None,
    *,
    width: float = 6.5,
    file: File = None,
) -> Figure:
    """A result of ``model.trend``: a panel for each of ``topics``, by default up to the 50 largest.

    Numbers and times get a line with a band for each value of ``by``. A factor of up to 100 levels
    gets points with bars. Each panel has its own scale of shares, which starts at 0.

    Returns
    -------
    Figure
        Its axes are the panels, in the order of ``topics``. They measure in percent.

    Examples
    --------
    >>> import matplotlib.pyplot as plt
    >>> from hmdp_core import HMDP
    >>> texts = ["goal " * n + "law " * (9 - n) for n in range(10)] * 9
    >>> posts = pd.DataFrame({"year": list(range(2000, 2010)) * 9})
    >>> table = HMDP(2, random_state=0).fit(texts).trend("year", "year", texts, posts)
    >>> [ax.get_title("left") for ax in trend_chart(table, topics=[0]).axes]
    ['Topic 0']
    >>> plt.close()
    """
    by, column = _columns(table)
    titles = titles_in(table, table.groupby("topic")["share"].mean(), topics, model, _USUAL_PANELS)
    if len(titles) > _MOST_PANELS:
        raise ValueError(f"a figure has room for {_MOST_PANELS} topics, not {len(titles):,}")
    levels = _levels(table, by, column)
    series = [None] if by is None else table[by].unique().tolist()

    width = checked_width(width)
    labels = [] if levels is None else [fitted(_spelt(one), 0.42 * width) for one in levels]
    margin = 0.25 + max(map(length, labels), default=0)
    most = max(1, int((width - margin) / (1.2 if len(titles) > 20 else 1.4)))
    n_rows = -(-len(titles) // most)
    n_columns = -(-len(titles) // n_rows)
    panel = (width - margin) / n_columns - (0.33 if levels is None else 0.15)
    heads = [fitted(title, panel, 2 + (len(titles) <= 24)) for title in titles.values()]
    head_room = 0.12 + LINE * (1 + max(head.count("\n") for head in heads))
    tall = min(0.62 * panel, 2.2) if levels is None else 0.1 + len(levels) * _pitch(len(series))
    names = [fitted(_spelt(one), width - 1) for one in series]
    across = max(1, int((width - 0.1) / (max(map(length, names)) + 0.55)))
    key = 0 if by is None else 0.15 + 1.3 * LINE * (1 - (-len(series) // across))
    height = 0.45 + key + n_rows * (tall + head_room + 0.15 * (levels is not None))

    with sheet(width, height, file) as figure:
        grid, handles = figure.add_gridspec(n_rows, n_columns), []
        for place, (topic, head) in enumerate(zip(titles, heads, strict=True)):
            ax, rows = tidy(figure.add_subplot(grid[place])), table[table["topic"] == topic]
            parts = [rows if by is None else rows[rows[by] == one] for one in series]
            if levels is None:
                handles = _lines(ax, parts, column, panel)
                ax.tick_params(labelbottom=place + n_columns >= len(titles))
                ax.xaxis.get_offset_text().set_visible(place == len(titles) - 1)
            else:
                handles = _points(ax, parts, column, levels)
                ax.set_yticks(range(len(levels)), labels, parse_math=False)
                ax.tick_params(labelleft=place % n_columns == 0)
            ax.set_title(head, loc="left", pad=3, y=1)
        x, y = (column, "Topic share (%)")[:: 1 if levels is None else -1]
        figure.supxlabel(fitted(x, width - 0.2))
        figure.supylabel(fitted(y, height - 0.2))
        if by is not None:
            title = fitted(by, width - 0.2)
            figure.legend(handles, names, loc="outside upper center", ncols=across, title=title)
    return figure


def _columns(table: pd.DataFrame) -> tuple[str | None, str]:
    """The ``by`` and the ``column`` that the table was made with."""
    check_columns(table, "trend", "topic share lower upper")
    others = table.columns.drop(["topic", "name", *_VALUES], errors="ignore").tolist()
    if len(others) not in (1, 2):
        raise ValueError(f"table must be a result of trend, but has the further columns {others}")
    return others[0] if len(others) == 2 else None, others[-1]


def _levels(rows: pd.DataFrame, by: str | None, column: str) -> pd.Index | None:
    """Those of a factor. Two numbers, such as a treatment's 0 and 1, are one too."""
    if rows[column].dtype.kind in "iufM" and rows[column].nunique() > 2:
        return None
    levels = pd.Index(rows[column].drop_duplicates())
    if len(levels) > _MOST_LEVELS:
        raise ValueError(
            f"a panel has room for {_MOST_LEVELS} levels; {column!r} has {len(levels)}"
        )
    return levels if by is None else levels.sort_values()


def _spelt(value: Any) -> str:
    return f"{value:.7g}" if isinstance(value, float) else str(value).removesuffix(" 00:00:00")


def _pitch(n_series: int) -> float:
    return max(1.2 * LINE, 0.07 * (n_series + 1))


def _lines(ax: Axes, parts: list[pd.DataFrame], column: str, inches: float) -> list[Any]:
    handles, n_ticks = [], int(np.clip(inches / 0.4, 2, 7))
    for part, (colour, dashes, marker) in zip(parts, looks(), strict=False):
        x, (share, lower, upper) = part[column], 100 * part[_VALUES].to_numpy().T
        if x.dtype.kind == "M":
            x = x.dt.tz_localize(None)
        ax.fill_between(x, lower, upper, color=colour, alpha=0.2, lw=0)
        marker *= len(x) < _FEW
        handles += ax.plot(x, share, color=colour, ls=dashes, lw=1.1, marker=marker, ms=2.5)
        if len(x) == 1:  # it has no band
            ax.vlines(x, lower, upper, color=colour, lw=0.8)
    if parts[0][column].dtype.kind == "M":
        ax.xaxis.set_major_locator(dates := AutoDateLocator(minticks=2, maxticks=n_ticks + 2))
        ax.xaxis.set_major_formatter(ConciseDateFormatter(dates))
    else:
        ax.xaxis.set_major_locator(MaxNLocator(n_ticks + 1, steps=[1, 2, 5, 10]))
        ax.locator_params("x", integer=parts[0][column].dtype.kind in "iu")
        ax.ticklabel_format(axis="x", useOffset=False)
    ax.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10], min_n_ticks=3))
    ax.margins(x=0.02)
    ax.set_ylim(bottom=0)
    return handles


def _points(ax: Axes, parts: list[pd.DataFrame], column: str, levels: pd.Index) -> list[Any]:
    handles, offsets = [], (np.arange(len(parts)) - (len(parts) - 1) / 2) / (len(parts) + 1)
    for part, offset, (colour, _, marker) in zip(parts, offsets, looks(), strict=False):
        y = levels.get_indexer(pd.Index(part[column])) + offset
        share, lower, upper = 100 * part[_VALUES].to_numpy().T
        ax.hlines(y, lower, upper, color=colour, lw=1)
        handles += ax.plot(share, y, marker, color=colour, ms=3.5, clip_on=False, in_layout=False)
    for row in range(1, len(levels), 2):
        ax.axhspan(row - 0.5, row + 0.5, color="0.95", lw=0, zorder=0)
    ax.xaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5, 10]))
    ax.set(xlim=(0, None), ylim=(len(levels) - 0.5, -0.5))
    ax.tick_params(axis="y", length=0)
    return handles
