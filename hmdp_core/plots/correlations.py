"""Which topics go together."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from scipy.cluster.hierarchy import leaves_list, linkage

from .naming import curation_of, topic_titles
from .paper import LINE, POINTS, File, checked_width, fitted, sheet, tidy
from .style import COLOURS

_NARROWEST_CELL, _WIDEST_CELL = 0.09, 0.3  # inches
_TRIANGLE = 0.7  # the most of the width that it takes; the last label has the rest
_POSITIVE: Any = {"color": COLOURS[0], "mew": 0}
_NEGATIVE: Any = {"color": COLOURS[1], "mfc": "none", "mew": 0.6}


def correlation_chart(
    table: pd.DataFrame,
    model: Any = None,
    *,
    width: float = 6.5,
    ax: Axes | None = None,
    file: File = None,
) -> Axes:
    """A result of ``model.topic_correlations``, ordered so that topics that go together are near.

    A circle's area is the size of a correlation; positive ones are filled. A topic's label heads
    the column below it and the row to its left. There is room for 50 topics in 6.5 inches; of
    more, those with the highest correlations are drawn. ``table.loc[some, some]`` chooses others.

    Returns
    -------
    Axes
        ``ax``, or those of a new figure.

    Examples
    --------
    >>> import matplotlib.pyplot as plt
    >>> table = pd.DataFrame([[1, 0.4], [0.4, 1]], ["War", "Navy"], ["War", "Navy"])
    >>> [text.get_text() for text in correlation_chart(table).texts]
    ['War', 'Navy']
    >>> plt.close()
    """
    if not isinstance(table, pd.DataFrame) or list(map(str, table)) != list(map(str, table.index)):
        raise ValueError("table must be a result of topic_correlations: topics by the same topics")
    width, titles = checked_width(width, ax), _titles(table.index, model)
    if not titles:
        raise ValueError("the table has no rows")
    r = np.nan_to_num(table.to_numpy(float))[np.ix_(list(titles), list(titles))]
    order = _order(r, int(_TRIANGLE * width / _NARROWEST_CELL))
    r, labels, size = r[np.ix_(order, order)], np.array([*titles.values()])[order], len(order)
    cell = min(_TRIANGLE * width / size, _WIDEST_CELL)
    rows, columns = np.tril_indices(size, -1)
    values = r[rows, columns]
    largest = max(np.ceil(10 * np.abs(values).max(initial=0)) / 10, 0.1)
    area = (0.95 * 72 * cell) ** 2 / largest  # in square points, of a correlation of 1

    with sheet(width, 0.65 + size * max(cell, 0.95 * LINE), file, ax) as figure:
        shared = ax is not None  # then other panels may narrow it, and the labels need room
        ax = tidy(ax or figure.subplots())
        steps = np.arange(size)
        ax.hlines(steps, -0.4, steps - 0.4, color="0.82", lw=0.5, zorder=0)
        ax.vlines(steps, steps + 0.5, size - 0.5, color="0.82", lw=0.5, zorder=0)
        up, sizes = values > 0, area * np.abs(values)
        ax.scatter(columns[up], rows[up], sizes[up], color=COLOURS[0], lw=0)
        ax.scatter(columns[~up], rows[~up], sizes[~up], "white", edgecolors=COLOURS[1], lw=0.6)
        for place, label in enumerate(labels):
            text = fitted(label, min(width - 0.25 - place * cell, width / (1 + shared)))
            ax.text(place - 0.3, place, text, va="center_baseline", in_layout=shared)
        right = size if shared else (width - 0.1) / cell
        ax.set(xlim=(-0.6, right - 0.6), ylim=(size - 0.4, -0.6))
        ax.set_axis_off()
        _key(ax, largest, area, f"\n({size} of {len(titles):,} topics)" * (size < len(titles)))
    return ax


def _titles(topics: pd.Index, model: Any) -> dict[int, str]:
    """By place in the table, without those that the model hides."""
    if model is None:
        return {i: k if isinstance(k, str) else f"Topic {k}" for i, k in enumerate(topics)}
    curation, titles = curation_of(model), topic_titles(model, 3)
    numbers = [curation.number_of(k, model.topic_shares_) for k in topics]
    kept = enumerate(zip(topics, numbers, strict=True))
    return {i: titles[k] for i, (asked, k) in kept if k in titles and asked not in curation.merged}


def _order(r: np.ndarray, most: int) -> np.ndarray:
    kept = np.argsort(-(r - 2 * np.eye(len(r))).max(axis=1), kind="stable")[:most]
    if len(kept) < 3:
        return np.sort(kept)
    distances = np.maximum(1 - r[np.ix_(kept, kept)], 0)[np.triu_indices(len(kept), 1)]
    return np.asarray(kept[leaves_list(linkage(distances, "average", optimal_ordering=True))])


def _key(ax: Axes, largest: float, area: float, note: str) -> None:
    marks, room = [], max(1, np.sqrt(area * largest) / POINTS)
    for r in -largest / 2, largest / 10, largest:
        look = {"ms": np.sqrt(area * abs(r)), "label": f"{r:.2g}".replace("-", "−")}
        marks.append(Line2D([], [], ls="", marker="o", **look, **_POSITIVE if r > 0 else _NEGATIVE))
    ax.legend(
        handles=marks, loc="upper left", bbox_to_anchor=(0, 0), ncols=3, alignment="left",
        title=f"Correlation of topic shares{note}", borderaxespad=0.2, handletextpad=0.4,
        columnspacing=1, handlelength=room, handleheight=room,
    )  # fmt: skip
