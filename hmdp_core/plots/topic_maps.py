"""Maps of where a model expects its topics. The package describes their arguments."""

from typing import TYPE_CHECKING, Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.colors import ListedColormap, NoNorm
from matplotlib.figure import Figure
from matplotlib.gridspec import SubplotSpec
from matplotlib.patches import Patch
from matplotlib.patheffects import withStroke
from matplotlib.ticker import MaxNLocator, PercentFormatter

from ..checks import whole_number
from .cover import Cover
from .located import Located
from .naming import Topics, chosen_topics, curation_of, legend, shortened, topic_titles
from .style import AREA_COLOURS
from .view import View, map_for

if TYPE_CHECKING:
    from cartopy.mpl.geoaxes import GeoAxes


def topic_map(
    model: Any,
    metadata: pd.DataFrame,
    topic: int | str,
    *,
    n_words: int = 4,
    name: str | None = None,
    reach_km: float | None = None,
    subplot: int | SubplotSpec | None = None,
    ax: "GeoAxes | None" = None,
) -> "GeoAxes":
    """The share of a document that one topic is expected to have, region by region.

    It is the mean of ``topic_prior``, as shares, over the region's rows of ``metadata``. So any
    other contexts count too, with the values that they have in that region.

    Returns
    -------
    GeoAxes
        The map: ``ax``, or a new one. Its title has the topic's name, or number and top words.

    Examples
    --------
    >>> from hmdp_core import HMDP, Place
    >>> posts = pd.DataFrame({"text": "rain", "lat": [50.4, 52.5], "lon": [7.6, 13.4]})
    >>> model = HMDP(1, [Place("lat", "lon")], random_state=0).fit(posts["text"], posts)
    >>> topic_map(model, posts, 0, n_words=1).get_title()
    '0: rain'
    >>> plt.close()
    """
    located = Located(model, metadata, name)
    shares, titles = located.topic_shares(), topic_titles(model, n_words)
    (topic,) = chosen_topics([topic], curation_of(model), model.topic_shares_, 1)
    ax = map_for(located, subplot, ax)
    _paint_shares(ax, Cover(located, ax, reach_km), shares[:, topic], titles[topic])
    return ax


def topic_atlas(
    model: Any,
    metadata: pd.DataFrame,
    topics: Topics = None,
    *,
    n_columns: int = 2,
    n_words: int = 4,
    name: str | None = None,
    reach_km: float | None = None,
) -> Figure:
    """A new figure with a ``topic_map`` of each of ``topics``; by default the six largest.

    Returns
    -------
    Figure
        Its axes are the maps, in the order of ``topics``.

    Examples
    --------
    >>> from hmdp_core import HMDP, Place
    >>> posts = pd.DataFrame({"text": "rain", "lat": [50.4, 52.5], "lon": [7.6, 13.4]})
    >>> model = HMDP(1, [Place("lat", "lon")], random_state=0).fit(posts["text"], posts)
    >>> [ax.get_title() for ax in topic_atlas(model, posts, n_words=1).axes]
    ['0: rain']
    >>> plt.close()
    """
    located = Located(model, metadata, name)
    shares, titles = located.topic_shares(), topic_titles(model, n_words)
    sizes = located.sizes @ shares * (model.topic_shares_ > 0)
    topics = chosen_topics(topics, curation_of(model), sizes, 6)
    n_columns = min(whole_number("n_columns", n_columns, 1), len(topics))
    view, n_rows = View(located), -(-len(topics) // n_columns)
    size = 4 * n_columns, (0.45 + 3.2 * view.aspect) * n_rows
    figure = plt.figure(figsize=size, layout="constrained")
    grid = figure.add_gridspec(n_rows, n_columns)
    axes = [view.axes(grid[cell]) for cell in range(len(topics))]
    cover = Cover(located, axes[0], reach_km)
    for ax, topic in zip(axes, topics, strict=True):
        _paint_shares(ax, cover, shares[:, topic], titles[topic])
    return figure


def leading_topic_map(
    model: Any,
    metadata: pd.DataFrame,
    *,
    n_topics: int = 12,
    n_words: int = 3,
    name: str | None = None,
    reach_km: float | None = None,
    subplot: int | SubplotSpec | None = None,
    ax: "GeoAxes | None" = None,
) -> "GeoAxes":
    """Each region in the colour of the topic that has the largest share there, as in ``topic_map``.

    The ``n_topics`` that lead for the most documents, at most 20, get a colour, their number on the
    map, and their name or top words in the legend. The others are grey. Hidden topics lead nowhere.

    Returns
    -------
    GeoAxes
        The map: ``ax``, or a new one.

    Examples
    --------
    >>> from hmdp_core import HMDP, Place
    >>> posts = pd.DataFrame({"text": "rain", "lat": [50.4, 52.5], "lon": [7.6, 13.4]})
    >>> model = HMDP(1, [Place("lat", "lon")], random_state=0).fit(posts["text"], posts)
    >>> legend = leading_topic_map(model, posts, n_words=1).get_legend()
    >>> [text.get_text() for text in legend.get_texts()]
    ['0: rain']
    >>> plt.close()
    """
    n_topics = whole_number("n_topics", n_topics, 1, len(AREA_COLOURS))
    located = Located(model, metadata, name)
    shares, titles = located.topic_shares(), topic_titles(model, n_words)
    leaders = np.array(list(titles))[shares[:, list(titles)].argmax(axis=1)]
    ax = map_for(located, subplot, ax)
    cover = Cover(located, ax, reach_km)
    shown = cover.shown()
    led = np.bincount(leaders[shown], located.sizes[shown], minlength=shares.shape[1])
    named = np.argsort(-led, kind="stable")[: min(n_topics, np.count_nonzero(led))]
    ranks = np.full(len(led), len(named))
    ranks[named] = np.arange(len(named))
    colours = [*AREA_COLOURS[: len(named)], "0.68"]
    cover.paint(ax, ranks[leaders], cmap=ListedColormap(colours), norm=NoNorm())
    halo = [withStroke(linewidth=2, foreground="white")]
    for topic in named:  # no twenty colours can be told apart by every reader
        where = cover.innermost(leaders == topic)
        ax.text(*where, str(topic), size="x-small", ha="center", va="center", path_effects=halo)
    labels = [f"{k}: " * (k in curation_of(model).names) + titles[k] for k in named]
    if np.count_nonzero(led) > len(named):
        labels.append("other topics")
    legend(ax, [Patch(color=colour) for colour in colours[: len(labels)]], labels)
    return ax


def _paint_shares(ax: Any, cover: Cover, shares: np.ndarray, title: str) -> None:
    most = shares[cover.shown()].max(initial=1e-6)
    image = cover.paint(ax, shares, cmap="YlOrRd", vmin=0, vmax=most)
    bar = ax.figure.colorbar(
        image, ax.inset_axes([1.03, 0.1, 0.03, 0.8]), ticks=MaxNLocator(5, steps=[1, 2, 5, 10]),
        format=PercentFormatter(1, decimals=max(0, int(np.ceil(-np.log10(most * 20))))),
    )  # fmt: skip
    bar.ax.tick_params(labelsize="x-small")
    bar.set_label("expected share", size="x-small")
    ax.set_title(shortened(title, 40, 3), size="medium", parse_math=False)
