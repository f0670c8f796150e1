"""A model's scores over the number of topics."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from .paper import File, check_columns, checked_width, fitted, sheet, tidy

_PANELS = {
    "perplexity": "Held-out perplexity",
    "coherence": "Coherence (NPMI)",
    "exclusivity": "Exclusivity",
    "stability": "Stability",
    "topics_in_use": "Topics in use",
}


def topic_count_chart(table: pd.DataFrame, *, width: float = 6.5, file: File = None) -> Figure:
    """A result of ``compare_topic_counts``: a panel for each score, with its best value filled.

    The topics in use get a panel too, if they are ever fewer than K.

    Returns
    -------
    Figure
        Its axes are the panels, each with K on a logarithmic scale.

    Examples
    --------
    >>> import matplotlib.pyplot as plt
    >>> from hmdp_core import LDA, datasets
    >>> from hmdp_core.topic_counts import compare_topic_counts
    >>> tokens = datasets.planted_shape("ring", 200).table["tokens"]
    >>> table = compare_topic_counts(LDA(random_state=0), tokens, n_topics=[2, 4], plot=False)
    >>> topic_count_chart(table).axes[0].get_ylabel()
    'Held-out perplexity'
    >>> plt.close()
    """
    check_columns(table, "compare_topic_counts", " ".join(_PANELS))
    table = (table.set_index("n_topics") if "n_topics" in table else table).sort_index()
    k, panels, width = table.index.to_numpy(), dict(_PANELS), checked_width(width)
    if (table["topics_in_use"] == k).all():
        del panels["topics_in_use"]
    if "perplexity_without" in table:
        panels["perplexity"] += "\nwithout the vectors"
    caption = "Number of topics K"
    if (judged := table.attrs.get("judged", 0)) < table.attrs.get("documents", 0):
        caption += f" (judged on {judged:,} of {table.attrs['documents']:,} documents)"
    n_columns = 2 if width < 6 else 4 if len(panels) == 4 else 3
    n_rows, ticks = -(-len(panels) // n_columns), _ticks(k, width / n_columns - 0.6)
    with sheet(width, 0.3 + 1.5 * n_rows, file) as figure:
        grid = figure.add_gridspec(n_rows, n_columns)
        for place, (column, label) in enumerate(panels.items()):
            ax, scores = tidy(figure.add_subplot(grid[place])), table[column]
            ax.plot(k, scores.to_numpy(), "o-", color="0", mfc="1", ms=4, mew=0.8, lw=1)
            if column != "topics_in_use":
                best = scores == (scores.min() if column == "perplexity" else scores.max())
                ax.plot(k[best], scores[best].to_numpy(), "o", color="0", ms=4)
            ax.set(xscale="log", ylabel=label)
            ax.margins(0.08)
            ax.set_xticks(ticks, map(str, ticks))
            ax.set_xticks(k, [""] * len(k), minor=True)
            ax.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
            ax.ticklabel_format(axis="y", useOffset=False)
        figure.align_ylabels()
        figure.supxlabel(fitted(caption, width - 0.2, 2))
    return figure


def _ticks(k: np.ndarray, inches: float) -> list[int]:
    """Those values whose labels do not touch."""
    ticks, span = [int(k[0])], 1.16 * np.log(k[-1] / k[0])
    for one in k[1:].tolist():
        if inches * np.log(one / ticks[-1]) > span * (0.03 + 0.07 * len(str(one))):
            ticks.append(one)
    return ticks
