"""Which topics a figure shows, and what it calls them. A ``$`` in a word stays text."""

import textwrap
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from ..analysis.curation import Curation
from ..checks import whole_number

Topics = Iterable[int | str] | None


def curation_of(model: Any) -> Curation:
    """A baseline has none."""
    return model.fitted_.curation if hasattr(model, "fitted_") else Curation()


def topic_titles(model: Any, n_words: int) -> dict[int, str]:
    """For each topic that tables list: its name, or else its number and top words."""
    rows = zip(model.topic_names_.items(), model.top_words(n_words).to_numpy(), strict=True)
    return {k: name or f"{k}: {', '.join(map(str, words))}" for (k, name), words in rows}


def chosen_topics(topics: Topics, curation: Curation, sizes: np.ndarray, default: int) -> list[int]:
    """The topics that were asked for by number or name, or else the ``default`` largest."""
    if topics is None:
        listed = curation.listed(len(sizes))
        largest = listed[np.argsort(-sizes[listed], kind="stable")]
        topics = largest[sizes[largest] > 0][:default].tolist()
    elif isinstance(topics, str) or not isinstance(topics, Iterable):
        raise TypeError(f"topics must be a list of topics' numbers or names, not {topics!r}")
    # An empty topic may be drawn, so every one passes for being in use.
    chosen = list(dict.fromkeys(curation.number_of(one, np.ones(len(sizes))) for one in topics))
    if not chosen:
        raise ValueError("topics is empty")
    if hidden := curation.hidden.intersection(chosen):
        raise ValueError(f"topic {min(hidden)} is hidden")
    return chosen


def titles_in(
    table: pd.DataFrame, sizes: pd.Series, topics: Topics, model: Any, default: int
) -> dict[int, str]:
    """``chosen_topics`` with their titles, for a long table. ``sizes`` is by its topics."""
    if model is None:
        named = table.reindex(columns=["topic", "name"]).dropna().drop_duplicates().to_numpy()
        names = {int(k): str(name) for k, name in named if name != ""}
        curation, count = Curation(names), whole_number("a topic", sizes.index.max(), 0) + 1
        titles = {k: names.get(k, f"Topic {k}") for k in sizes.index}
    else:
        curation, count, titles = curation_of(model), len(model.topic_word_), topic_titles(model, 3)
        if sizes.index.max() >= count:
            raise ValueError(f"the table has topic {sizes.index.max()}, and the model has not")
    ranks = sizes.rank(na_option="top").reindex(range(count), fill_value=0).to_numpy()
    chosen = chosen_topics(topics, curation, ranks, default)
    if absent := set(chosen).difference(sizes.index):
        raise ValueError(f"the table has no row for topic {min(absent)}")
    return {k: titles[k] for k in chosen}


def shortened(label: object, width: int, n_lines: int = 2) -> str:
    """In lines of ``width`` characters. What does not fit gives way to an ellipsis."""
    lines = textwrap.wrap(str(label), width, break_on_hyphens=False)
    last = " ".join(lines[n_lines - 1 :])
    last = last if len(last) <= width else last[: width - 1].rstrip(" ,") + "…"
    return "\n".join([*lines[: n_lines - 1], last]).strip()


def legend(ax: Any, handles: list[Any], labels: list[str], *, above: bool = False) -> None:
    """Below or above the axes, in as many columns as fit."""
    if not labels:
        return
    labels = [shortened(label, 60) for label in labels]
    inches = ax.get_position().width * ax.figure.bbox.width / ax.figure.dpi
    column = 0.5 + 0.06 * min(60, max(map(len, labels)))
    drawn = ax.legend(
        handles, labels, loc="lower center" if above else "upper center",
        bbox_to_anchor=(0.5, int(above)), ncols=max(1, int(1.15 * inches / column)),
        fontsize="small", frameon=False, handlelength=1, columnspacing=1.2,
    )  # fmt: skip
    for text in drawn.get_texts():
        text.set_parse_math(False)
