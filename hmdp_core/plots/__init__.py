"""Figures and maps. Importing this module loads matplotlib; cartopy loads with the first map.

The maps of a :class:`~hmdp_core.Place` need no download, and share these arguments.

``model``
    A fitted model. The maps that show no topics also take a fitted ``Place``.
``metadata``
    The documents to show, as for ``fit``. The view fits them, so pass fewer rows to zoom in. Rows
    without coordinates are left out, and only the surroundings of a document are coloured.
``name``
    The context, if the model has several places.
``subplot``
    Where to draw in the current figure, such as ``121`` or a cell of a grid. By default a map gets
    a new figure.
``ax``
    A map to draw on instead, such as one from ``world_map``. It keeps its view.
``reach_km``
    How far a document's colour spreads. By default it follows the gaps between documents.

A view of less than 500 km shows no land or coast, because the shipped outlines are too coarse.

The charts of tables, such as ``effects_chart``, are set for print in 8-point type, and need no
colour. They share these arguments.

``model``
    The model that made the table. With it, a topic without a name is labelled by its top words.
``width``
    Of a new figure, in inches: about 3.3 for one column of a journal, and 6.5 for two.
``ax``
    Axes to draw on instead. Give their figure ``layout="constrained"``, so that long labels fit.
``file``
    Where to save the figure, such as ``"effects.pdf"`` or an open ``PdfPages``. PDF and SVG are
    vector graphics. Such a figure is unknown to pyplot, so it needs no display and no closing.

Everywhere, ``topics`` are given by number or by name, and hidden topics are left out.

``COLOURS`` lists the book's colours for lines: six that are safe for colour blindness, and a grey.

>>> from hmdp_core.plots import COLOURS
>>> len(COLOURS), COLOURS[0]
(7, '#0072b2')
"""

from .charts import context_weights
from .correlations import correlation_chart
from .diagrams import bayesian_network
from .effects import effects_chart
from .prevalence import prevalence_chart
from .region_maps import document_map, neighbour_map, region_map
from .style import COLOURS, use_book_style
from .topic_counts import topic_count_chart
from .topic_maps import leading_topic_map, topic_atlas, topic_map
from .trends import trend_chart
from .wording import wording_chart
from .world import world_map

__all__ = [
    "COLOURS",
    "bayesian_network",
    "context_weights",
    "correlation_chart",
    "document_map",
    "effects_chart",
    "leading_topic_map",
    "neighbour_map",
    "prevalence_chart",
    "region_map",
    "topic_atlas",
    "topic_count_chart",
    "topic_map",
    "trend_chart",
    "use_book_style",
    "wording_chart",
    "world_map",
]
