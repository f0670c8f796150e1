"""The page's base map, and names for the regions on it."""

import gzip
import json
from functools import cache
from typing import Any

import numpy as np

from ..contexts.sphere import unit_vectors
from ..datasets import FOLDER

_NEAR = np.cos(np.radians(1.0))  # about 110 km


@cache
def atlas() -> dict[str, list[Any]]:
    """data/README.md has the format."""
    packed = (FOLDER / "natural_earth" / "atlas.json.gz").read_bytes()
    return dict(json.loads(gzip.decompress(packed)))


def with_towns(labels: list[str], centres: np.ndarray) -> list[str]:
    """Each region's label, after the nearest town of the atlas if one is near.

    >>> with_towns(["a", "b"], unit_vectors(np.array([-34, 0]), np.array([151, -30])))
    ['near Sydney (a)', 'b']
    """
    names, east, north, _ = zip(*(one for one in atlas()["names"] if one[3]), strict=True)
    cosines = centres @ unit_vectors(np.array(north) / 100, np.array(east) / 100).T
    return [
        f"near {names[row.argmax()]} ({label})" if row.max() > _NEAR else label
        for label, row in zip(labels, cosines, strict=True)
    ]
