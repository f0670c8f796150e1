"""What the charts for print share: their sheet, their type, and looks that need no colour."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from itertools import cycle
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from ..checks import non_negative
from .naming import shortened
from .style import AREA_COLOURS

File = str | os.PathLike[str] | PdfPages | None
POINTS = 8
LINE = 1.25 * POINTS / 72  # inches
_DASHES: list[Any] = ["-", (0, (4, 1.5)), (0, (1, 1)), (0, (5, 1, 1, 1)), (0, (2, 2.5))]
_DASHES += [(0, (8, 1.5)), (0, (3, 1, 1, 1, 1, 1))]
_STYLE: Any = {
    "font.size": POINTS,
    "axes.labelsize": POINTS,
    "axes.titlesize": POINTS,
    "figure.labelsize": POINTS,
    "legend.fontsize": POINTS,
    "legend.frameon": False,
    "text.parse_math": False,  # a user's $ stays text
    "text.usetex": False,
    "pdf.fonttype": 42,  # many journals refuse Type 3
    "ps.fonttype": 42,
}


def checked_width(width: float, ax: Axes | None = None) -> float:
    """The inches for a chart and its labels: ``width``, or the part of a figure for ``ax``."""
    if ax is not None:
        cell = ax.get_subplotspec()
        part = len(cell.colspan) / cell.get_gridspec().ncols if cell else ax.get_position().width
        return max(2.5, float(part * ax.figure.bbox.width / ax.figure.dpi))
    if not 2.5 <= non_negative("width", width) <= 50:
        raise ValueError(f"width must be from 2.5 to 50 inches, not {width!r}")
    return float(width)


def length(text: str) -> float:
    """In inches, of the longest line."""
    return max(_points(line, FontProperties(size=POINTS)) for line in text.split("\n")) / 72


@lru_cache(4096)  # every page of a file has the same labels
def _points(line: str, font: FontProperties) -> float:
    return text_to_path.get_text_width_height_descent(line, font, False)[0]


def fitted(label: object, inches: float, n_lines: int = 1) -> str:
    """``shortened`` to lines that are no longer than ``inches``."""
    text = " ".join(str(label).split())[:500]
    letters = int(len(text) * inches / max(length(text), 0.01)) + 2
    while length(short := shortened(text, letters, n_lines)) > inches and letters > 3:
        letters -= 1
    return short


@contextmanager
def sheet(width: float, height: float, file: File, ax: Axes | None = None) -> Iterator[Figure]:
    """The figure of ``ax``, or a new one. What is drawn on it is then saved to any ``file``."""
    make: Any = plt.figure if file is None else Figure
    # Outside the style, because a notebook's first figure starts the backend, which sets its own.
    figure: Any = ax.figure.figure if ax else make(figsize=(width, height), layout="constrained")
    with plt.rc_context(_STYLE):
        yield figure
        if file is not None and not isinstance(file, PdfPages):
            figure.savefig(file, dpi=300)
    if isinstance(file, PdfPages):  # it embeds its fonts on closing, by the caller's settings
        engine = figure.get_layout_engine()
        if ax is None:  # with an engine, matplotlib would draw the page twice
            engine.execute(figure)
            figure.set_layout_engine(None)
        file.savefig(figure)
        if ax is None:
            figure.set_layout_engine(engine)


def tidy(ax: Axes) -> Axes:
    """Set outright, because ticks are made when a figure is shown, under other settings."""
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[:].set_linewidth(0.6)
    ax.tick_params(labelsize=POINTS, length=2.5, width=0.6, pad=2)
    for axis in ax.xaxis, ax.yaxis:
        axis.label.set(size=POINTS, parse_math=False)
        axis.get_offset_text().set_fontsize(POINTS)
    return ax


def looks() -> Iterator[tuple[str, Any, str]]:
    """A colour for each series, and dashes and a marker that tell it apart in grey."""
    return zip(cycle(AREA_COLOURS), cycle(_DASHES), cycle("os^Dv<>"))


def check_columns(table: pd.DataFrame, source: str, columns: str) -> None:
    """Refuse what is no result of the function ``source``."""
    if not isinstance(table, pd.DataFrame):
        raise TypeError(f"table must be a result of {source}, not {type(table).__name__}")
    if absent := [name for name in columns.split() if name not in table]:
        raise ValueError(f"table must be a result of {source}, but has no column {absent[0]!r}")
    if table.empty:
        raise ValueError("the table has no rows")
