"""The words by which two groups differ within a topic."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from ..checks import whole_number
from .forest import forest, forest_height
from .naming import topic_titles
from .paper import File, check_columns, checked_width, fitted, sheet, tidy


def wording_chart(
    table: pd.DataFrame,
    model: Any = None,
    *,
    n_words: int = 10,
    width: float = 5.0,
    ax: Axes | None = None,
    file: File = None,
) -> Axes:
    """A result of ``model.wording``: the ``n_words`` most telling of each group, with intervals.

    Words with q < 0.05 are filled. The hollow ones may differ by chance.

    Returns
    -------
    Axes
        ``ax``, or those of a new figure. They measure in doublings of the ratio of a word's rates,
        and are labelled with the ratio itself.

    Examples
    --------
    >>> import matplotlib.pyplot as plt
    >>> from hmdp_core import HMDP
    >>> texts = ["estate tax law", "death tax law"] * 50
    >>> posts = pd.DataFrame({"party": ["Left", "Right"] * 50})
    >>> table = HMDP(1).fit(texts).wording(0, "party", "Left", "Right", texts, posts)
    >>> [label.get_text() for label in wording_chart(table, n_words=1).get_yticklabels()]
    ['estate', 'death']
    >>> plt.close()
    """
    check_columns(table, "wording", "word estimate lower upper p q")
    n_words, width = whole_number("n_words", n_words, 1, 100), checked_width(width, ax)
    telling = table.sort_values("p", kind="stable")
    rows = telling.groupby(telling["estimate"] > 0).head(n_words)
    rows = rows.sort_values("estimate", ascending=False, kind="stable")
    labels = [fitted(word, 0.35 * width) for word in rows["word"]]
    groups = (x if isinstance(x, str) else f"group {x}" for x in table.attrs.get("groups", "ab"))
    a, b = (fitted(group, 0.6 * width - 0.75) for group in groups)
    caption = f"Ratio of the word's rates\n> 1: more in {a}\n< 1: more in {b}"
    topic = table.attrs.get("topic", "")
    titles = {} if model is None else topic_titles(model, 3)
    title = titles.get(topic, topic if isinstance(topic, str) else f"Topic {topic}")
    title = fitted(title, 0.6 * width, 2)
    with sheet(width, forest_height(labels, f"{title}\n{caption}"), file, ax) as figure:
        ax = tidy(ax or figure.subplots())
        forest(ax, rows, labels, 1 / np.log(2))
        ax.set_xlabel(caption)
        ax.set_title(title, pad=16, y=1)
        ax.xaxis.set_major_locator(MaxNLocator(int(1.3 * width), integer=True))
        ax.xaxis.set_major_formatter(_ratio)
    return ax


def _ratio(doublings: float, _: float) -> str:
    return "1/" * int(doublings < 0) + f"{round(2 ** abs(doublings), 2):g}"
