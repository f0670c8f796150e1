"""The numbers behind the page's charts, which ``templates/report.js`` draws."""

from contextlib import closing
from typing import Any

import numpy as np
import pandas as pd

from ..contexts import Category, Context, Cycle, Embedding, Ordinal, Place, Timeline
from ..contexts.base import MISSING_LABEL, UNSEEN_LABEL
from ..contexts.sphere import degrees
from .wording import shortened

MOST_LEVELS = 20  # rows of one chart
_DIGITS = np.frombuffer(b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_", "u1")


def packed(shares: np.ndarray) -> str:
    """Two letters a share. They hold its square root, which keeps small shares precise.

    >>> packed(np.array([0, 0.25, 1]))
    'AAgA__'
    """
    steps = np.rint(np.sqrt(shares.ravel()) * 4095).astype(int)
    return _DIGITS[np.column_stack(np.divmod(steps, 64))].tobytes().decode()


def clusters_of(prevalence: pd.DataFrame) -> pd.DataFrame:
    """A row for each cluster, with its label and its number of documents."""
    first = prevalence["topic"] == prevalence["topic"].iloc[0]
    return prevalence.loc[first, ["cluster", "documents"]]


def points_drawn(context: Context) -> int:
    """The most shares that one topic's chart holds."""
    return MOST_LEVELS if isinstance(context, Category | Embedding) else len(context.labels())


def chart(context: Context, prevalence: pd.DataFrame, topics: np.ndarray) -> dict[str, Any]:
    """One context's clusters, and for each of ``topics`` their shares, lower and upper bounds."""
    clusters = clusters_of(prevalence)
    labels, sizes = clusters["cluster"].to_numpy(), clusters["documents"].to_numpy()
    values = prevalence[["share", "lower", "upper"]].to_numpy().reshape(len(labels), -1, 3)
    columns = np.searchsorted(prevalence["topic"].iloc[: values.shape[1]], topics)
    values = values[:, columns].transpose(1, 0, 2)
    few = isinstance(context, Ordinal | Timeline) and len(labels) <= MOST_LEVELS
    if (ranked := isinstance(context, Category | Embedding)) or (few and _has_no_scale(context)):
        found = _levels(labels, sizes, values, ranked=ranked)
    else:
        placed = ~np.isin(labels, [MISSING_LABEL, UNSEEN_LABEL])
        found = _axis(context) | _listed(labels[placed], sizes[placed])
        found["values"] = [*map(packed, values[:, placed])]
    return {"name": shortened(context.name_, 60)} | found


def _has_no_scale(context: Any) -> bool:
    return isinstance(context, Ordinal) or len(context.spans_) < 2 or context.breaks is not None


def _listed(labels: np.ndarray, sizes: np.ndarray) -> dict[str, Any]:
    return {"labels": [shortened(label, 80) for label in labels], "sizes": sizes.tolist()}


def _levels(
    labels: np.ndarray, sizes: np.ndarray, values: np.ndarray, *, ranked: bool
) -> dict[str, Any]:
    """Of many levels, a topic shows those with the highest lower bounds: not the lucky small."""
    used = np.flatnonzero(sizes)
    rows = np.tile(used, (len(values), 1))
    if ranked:
        count = len(used) if len(used) <= MOST_LEVELS else 12
        rows = used[np.lexsort((-values[:, used, 0], -values[:, used, 1]))[:, :count]]
        order = np.argsort(-np.take_along_axis(values[..., 0], rows, 1), kind="stable")
        rows = np.take_along_axis(rows, order, 1)
    kept, places = np.unique(rows, return_inverse=True)
    return _listed(labels[kept], sizes[kept]) | {
        "kind": "levels",
        "total": len(used),
        "rows": places.reshape(rows.shape).tolist(),
        "values": [packed(topic[own]) for topic, own in zip(values, rows, strict=True)],
    }


def _axis(context: Any) -> dict[str, Any]:
    if isinstance(context, Place):
        latitude, longitude = (np.round(one, 5).tolist() for one in degrees(context.centres_))
        return {"kind": "map", "latitude": latitude, "longitude": longitude}
    if isinstance(context, Cycle):
        return {"kind": "cycle", "period": context.period}
    if isinstance(context, Timeline):
        scale = "number" if context.numeric_ else "time"
    else:
        scale = "label" if context.levels_ else "number"
    return {"kind": "line", "scale": scale, "x": context.spans_.mean(axis=1).tolist()}


def land_path() -> str:
    """The land as an SVG path in hundredths of a degree, east and south."""
    from cartopy.io.shapereader import Reader

    from ..datasets import FOLDER

    rings = []
    with closing(Reader(FOLDER / "natural_earth" / "ne_110m_land.shp")) as layer:
        for land in layer.geometries():
            for ring in (land.exterior, *land.interiors):
                points = np.rint(np.array(ring.coords) * [100, -100]).astype(int)
                steps = np.diff(points, axis=0).ravel().tolist()
                rings.append(f"M{points[0, 0]} {points[0, 1]}l{' '.join(map(str, steps))}z")
    return "".join(rings)
