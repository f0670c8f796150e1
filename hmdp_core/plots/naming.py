"""Which topics a figure shows, and what it calls them. A ``$`` in a word stays text."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ..checks import whole_number


def chosen_topics(topics: Iterable[int] | None, sizes: np.ndarray, default: int) -> list[int]:
    """The topics that were asked for, checked, or else the ``default`` largest."""
    if topics is None:
        topics = np.argsort(-sizes, kind="stable")[: min(default, np.count_nonzero(sizes))].tolist()
    elif not isinstance(topics, Iterable):
        raise TypeError(f"topics must be a list of topics' numbers, not {topics!r}")
    chosen = [whole_number("a topic", topic, 0, len(sizes) - 1) for topic in topics]
    if not chosen:
        raise ValueError("topics is empty")
    return chosen


def topic_titles(model: Any, n_words: int) -> list[str]:
    """Each topic's number and top words."""
    return [
        f"{k}: {', '.join(map(str, row))}" for k, row in enumerate(model.top_words(n_words).values)
    ]


def legend(ax: Any, handles: list[Any], labels: list[str], *, above: bool = False) -> None:
    """Below or above the axes, in as many columns as fit."""
    if not labels:
        return
    inches = ax.get_position().width * ax.figure.bbox.width / ax.figure.dpi
    column = 0.5 + 0.06 * max(map(len, labels))
    drawn = ax.legend(
        handles, labels, loc="lower center" if above else "upper center",
        bbox_to_anchor=(0.5, int(above)), ncols=max(1, int(1.15 * inches / column)),
        fontsize="small", frameon=False, handlelength=1, columnspacing=1.2,
    )  # fmt: skip
    for text in drawn.get_texts():
        text.set_parse_math(False)
