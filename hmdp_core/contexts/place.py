"""A context that is a triangulation: regions of the globe."""

from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from ..checks import refuse_rows
from ..io import cells
from .base import MISSING, UNSEEN, Context, cluster_count
from .columns import column_of
from .sphere import FisherMixture, coarse_regions, degrees, neighbours, unit_vectors

_POINTS_A_REGION = 40  # a sample of this size is enough to place the regions
_FAR = 6  # standard deviations from a region's centre, along the way to a row
_TIGHT = 1e4  # the κ of a region with a standard deviation of 64 km
_MOST_APART = 32  # regions, up to which remote places get more than a fit would give them


def coordinates(metadata: pd.DataFrame, latitude: str, longitude: str) -> np.ndarray:
    """Two checked columns of degrees, with NaN for a missing value."""
    columns = column_of(metadata, latitude), column_of(metadata, longitude)
    lat, lon = (cells.degrees(column).to_numpy() for column in columns)
    refuse_rows(columns[0], np.abs(lat) > 90, "is not a latitude; are the columns swapped?")
    refuse_rows(columns[1], (lon < -180) | (lon > 360), "is not a longitude in degrees")
    return np.column_stack([lat, lon])


def _regions(points: np.ndarray, count: int, seed: int) -> FisherMixture:
    if not len(points):
        return FisherMixture(np.empty((0, 3)), np.empty(0))
    if len(points) > (sample_size := max(_POINTS_A_REGION * count, 5000)):
        points = np.random.default_rng(seed).choice(points, sample_size, replace=False)
    return coarse_regions(points, count, seed)


def _far_from(regions: FisherMixture, points: np.ndarray) -> np.ndarray:
    """The points that are far outside their likeliest region, by its own spread."""
    if not len(regions.kappas):
        return points
    own = regions.predict(points)
    squares = ((points - regions.centres[own]) ** 2).sum(axis=1)
    return np.asarray(points[regions.kappas[own] * squares > _FAR**2])


class Place(Context):
    """Regions found by a mixture of Fisher distributions, each linked to those that it touches.

    So that no region gives a document's position away, its centre is rounded: to whole degrees
    if it is remote, and more finely among close regions, down to 0.001° (111 m).

    Parameters
    ----------
    latitude, longitude
        Columns of degrees. Longitudes may run from -180 to 180 or from 0 to 360. A row that
        lacks either value is missing.
    n_clusters
        The most regions. By default half the square root of the number of rows, up to 1,000.

    Examples
    --------
    >>> towns = pd.DataFrame({"lat": [50.4, 50.4, -33.9], "lon": [7.6, 7.6, 151.2]})
    >>> regions = Place("lat", "lon", n_clusters=2).fit(towns)
    >>> [regions.labels()[node] for node in regions.groups(towns)]
    ['50.0000, 8.0000', '50.0000, 8.0000', '-34.0000, 151.0000']
    """

    def __init__(
        self,
        latitude: str,
        longitude: str,
        *,
        n_clusters: int | None = None,
        own_words: bool = False,
        name: str | None = None,
    ) -> None:
        self.latitude = latitude
        self.longitude = longitude
        self.n_clusters = n_clusters
        self.own_words = own_words
        self.name = name

    def fit(self, metadata: pd.DataFrame, random_state: int = 0) -> Self:
        """Find the regions and their links. ``random_state`` seeds the start of EM.

        Returns
        -------
        self
            The fitted context.

        Examples
        --------
        >>> from hmdp_core import Place
        >>> towns = pd.DataFrame({"lat": [50.4, -33.9], "lon": [7.6, 151.2]})
        >>> sorted(Place("lat", "lon").fit(towns).labels())
        ['(missing)', '-34.0000, 151.0000', '50.0000, 8.0000']
        """
        points = self._points(metadata)[0]
        self._adopt(_regions(points, self._count(len(points) * self._rows_each), random_state))
        return self

    def _count(self, n_rows: float) -> int:
        return cluster_count(self.n_clusters, np.clip(np.sqrt(n_rows) / 2, 2, 1000))

    def _adopt(self, regions: FisherMixture) -> None:
        self.centres_, self.kappas_ = regions
        self.links_ = np.array(neighbours(self.centres_).nonzero())

    def _describe(self, metadata: pd.DataFrame) -> np.ndarray:
        points, old_nodes = self._points(metadata)[0], super()._describe(metadata)
        far = _far_from(regions := FisherMixture(self.centres_, self.kappas_), points)
        while len(far):  # new regions may leave rows out in their turn
            count, widest = self._count(len(far)), regions.kappas.min(initial=_TIGHT)
            # Or a few rows from three continents would share two regions, at sea.
            while (new := _regions(far, count, 0)).kappas.min() < widest and count < _MOST_APART:
                count *= 2
            regions = FisherMixture(*map(np.concatenate, zip(regions, new, strict=True)))
            if len(left := _far_from(regions, points)) >= len(far):
                break
            self._adopt(regions)
            far = left
        return old_nodes

    def _extend(self, metadata: pd.DataFrame) -> np.ndarray:
        old_nodes = super()._extend(metadata)
        if not len(self.centres_):
            self.fit(metadata)
        return old_nodes

    def groups(self, metadata: pd.DataFrame) -> np.ndarray:
        """Find each row's likeliest region. A missing place has node 0.

        Returns
        -------
        array
            A node for each row: an index into ``labels()``, or -1 if training had no place at all.

        Examples
        --------
        >>> from hmdp_core import Place
        >>> towns = pd.DataFrame({"lat": [50.4, -33.9], "lon": [7.6, 151.2]})
        >>> regions = Place("lat", "lon").fit(towns)
        >>> paris = regions.groups(pd.DataFrame({"lat": [48.9], "lon": [2.4]}))[0]
        >>> regions.labels()[paris]
        '50.0000, 8.0000'
        """
        points, known = self._points(metadata)
        nodes = np.where(known, UNSEEN, MISSING)
        if self.centres_.shape != (len(self.kappas_), 3):
            raise ValueError("centres_ and kappas_ do not describe the same regions")
        if len(self.centres_):
            nodes[known] = 1 + FisherMixture(self.centres_, self.kappas_).predict(points)
        return nodes

    def _points(self, metadata: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """The unit vectors of the rows that have a place, and which rows these are."""
        lat, lon = coordinates(metadata, self.latitude, self.longitude).T
        known = ~np.isnan(lat + lon)
        return unit_vectors(lat[known], lon[known]), known

    def _default_name(self) -> str:
        return "place"

    def _labels(self) -> list[str]:
        return [f"{lat:.4f}, {lon:.4f}" for lat, lon in zip(*degrees(self.centres_), strict=True)]

    def _links(self) -> sparse.sparray:
        size, linked = len(self.centres_), np.ones(self.links_.shape[1], bool)
        return sparse.csr_array((linked, tuple(self.links_)), shape=(size, size))
