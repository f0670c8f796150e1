"""A forest plot of one term's effect on every topic."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from ..checks import one_of
from .forest import forest, forest_height
from .naming import Topics, titles_in
from .paper import File, check_columns, checked_width, fitted, length, sheet, tidy

_MOST_ROWS = 50  # by default; they fill a page
_MOST_TALL_ROWS = 25  # whose labels may take two lines


def effects_chart(
    table: pd.DataFrame,
    term: str | None = None,
    model: Any = None,
    topics: Topics = None,
    *,
    width: float = 5.0,
    ax: Axes | None = None,
    file: File = None,
) -> Axes:
    """One ``term`` of ``model.effects``: each topic's estimate and interval, sorted.

    Estimates with q < 0.05 are filled, and the others hollow. ``term`` may be left out if there is
    only one beside the intercept. Of more than 50 topics, those with the largest effects are
    drawn, unless you choose ``topics``.

    Returns
    -------
    Axes
        ``ax``, or those of a new figure. They measure in percentage points.

    Examples
    --------
    >>> import matplotlib.pyplot as plt
    >>> from hmdp_core import HMDP
    >>> texts = ["goal"] * 60 + ["law"] * 140
    >>> posts = pd.DataFrame({"desk": ["A"] * 50 + ["B"] * 150})
    >>> model = HMDP(2, random_state=0).fit(texts)
    >>> model = model.curate(model.top_words(1)[1].str.title())
    >>> ax = effects_chart(model.effects("desk", texts, posts))
    >>> [label.get_text() for label in ax.get_yticklabels()]
    ['Law', 'Goal']
    >>> plt.close()
    """
    check_columns(table, "effects", "topic term estimate lower upper q")
    term = _chosen_term(term, table["term"].unique().tolist())
    rows = table[table["term"] == term].set_index("topic")
    if rows.index.has_duplicates:
        raise ValueError(f"the table has several rows for one topic and {term!r}")
    titles = titles_in(table, rows["estimate"].abs(), topics, model, _MOST_ROWS)
    cut = topics is None and len(rows) > len(titles) == _MOST_ROWS
    note = f"the {_MOST_ROWS} largest effects of {len(rows):,}" * cut
    rows = rows.loc[list(titles)].sort_values("estimate", ascending=False, kind="stable")

    width, n_lines = checked_width(width, ax), 1 + (len(rows) <= _MOST_TALL_ROWS)
    labels = [fitted(titles[k], 0.47 * width, n_lines) for k in rows.index]
    what = "Topic share (%)" if term == "Intercept" else "Change in topic share (percentage points)"
    if length(what) > 0.48 * width:
        what = what.replace(" (", "\n(")
    caption = f"{what}\n{fitted(term, 0.48 * width, 4)}"
    with sheet(width, forest_height(labels, caption), file, ax) as figure:
        ax = tidy(ax or figure.subplots())
        forest(ax, rows, labels, 100)
        ax.set(xlabel=caption, ylabel=note)
        ax.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], min_n_ticks=3))
    return ax


def _chosen_term(term: str | None, terms: list[str]) -> str:
    slopes = [one for one in terms if one != "Intercept"] or terms
    return slopes[0] if term is None and len(slopes) == 1 else one_of("term", term, terms)
