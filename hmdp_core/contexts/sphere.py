"""Regions on the unit sphere: a mixture of Fisher distributions, and which regions touch."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.spatial import ConvexHull, KDTree, QhullError

from ..kernels import fisher

EM_STEPS = 12
LONGEST_LINK = 3.0  # in units of the spacing of regions at its two ends
GRIDS = np.array([0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1])  # steps in degrees
_LARGEST_KAPPA = 1e12  # a region of a few metres; beyond it, 1 - R is lost to rounding


def unit_vectors(latitude: np.ndarray, longitude: np.ndarray) -> np.ndarray:
    """Points given in degrees, as rows of x, y and z."""
    lat, lon = np.radians(latitude), np.radians(longitude)
    return np.column_stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])


def degrees(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The latitudes and longitudes of unit vectors."""
    x, y, z = points.T
    return np.degrees(np.arctan2(z, np.hypot(x, y))), np.degrees(np.arctan2(y, x))


class FisherMixture(NamedTuple):
    """Equally likely Fisher distributions, with mean directions μ and concentrations κ."""

    centres: np.ndarray
    kappas: np.ndarray

    def peaks(self) -> np.ndarray:
        """Each log density at its centre."""
        return np.asarray(np.log(self.kappas / (2 * np.pi)) - np.log(-np.expm1(-2 * self.kappas)))

    def predict(self, points: np.ndarray) -> np.ndarray:
        """Each point's likeliest component."""
        order, found = _near_together(points), np.empty(len(points), np.int64)
        found[order] = self.e_step(points[order], np.empty(0))[0]
        return found

    def e_step(self, points: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each point's likeliest component; and for each component, Σ_i p_il (x_i, 1)."""
        likeliest, sums = np.empty(len(points), np.int64), np.zeros((len(self.kappas), 4))
        fisher.assign(points, weights, *self, self.peaks(), likeliest, sums)
        return likeliest, sums


def _near_together(points: np.ndarray) -> np.ndarray:
    """An order in which most points follow a close one."""
    return np.asarray(KDTree(points, 32, compact_nodes=False, balanced_tree=False).indices)


def _spacing(centres: np.ndarray, rank: int) -> np.ndarray:
    """The distance from each centre to the ``rank``-th nearest other one."""
    return np.asarray(KDTree(centres).query(centres, [min(rank + 1, len(centres))])[0])[:, 0]


def first_centres(distinct: np.ndarray, weights: np.ndarray, count: int, seed: int) -> np.ndarray:
    """Up to ``count`` of some distinct points, by k-means++."""
    from sklearn.cluster import kmeans_plusplus  # slow to import, and only places need it

    if len(distinct) <= count:
        return distinct.copy()
    centred = distinct - distinct.mean(axis=0)  # keeps small distances from cancelling
    chosen = kmeans_plusplus(
        centred, count, sample_weight=weights, random_state=seed, n_local_trials=2
    )[1]
    return np.asarray(distinct[np.unique(chosen)])


def fit_fisher_mixture(points: np.ndarray, count: int, seed: int) -> FisherMixture:
    """Up to ``count`` components, by EM from a k-means++ start. Empty ones are dropped."""
    distinct, repeats = np.unique(points.round(9), axis=0, return_counts=True)
    distinct /= np.linalg.norm(distinct, axis=1, keepdims=True)
    weights = repeats.astype(float)
    centres = first_centres(distinct, weights, count, seed)
    # A region of coincident points would shrink to nothing, and lose a point just beside them.
    cap = 1000 / np.maximum(_spacing(centres, 1) ** 2, 1000 / _LARGEST_KAPPA)
    mixture = FisherMixture(centres, np.full(len(centres), cap.max()))
    order = _near_together(distinct)
    distinct, weights = distinct[order], weights[order]
    for _ in range(EM_STEPS):
        totals = mixture.e_step(distinct, weights)[1]
        sums, sizes = totals[:, :3], totals[:, 3]
        lengths = np.linalg.norm(sums, axis=1)
        alive = lengths > 1e-9
        r = np.minimum(lengths[alive] / sizes[alive], 1 - 1e-15)
        kappas = np.clip(r * (3 - r * r) / (1 - r * r), 1e-6, cap[alive])
        mixture = FisherMixture(
            np.where(alive[:, None], sums / np.maximum(lengths, 1e-9)[:, None], mixture.centres),
            mixture.kappas.copy(),
        )
        mixture.kappas[alive] = kappas
    used = np.unique(mixture.predict(distinct))
    return FisherMixture(mixture.centres[used], mixture.kappas[used])


def on_grid(points: np.ndarray, steps: np.ndarray | float) -> np.ndarray:
    """Round to multiples of ``steps`` degrees. Meridians are skipped where they crowd."""
    lat, lon = degrees(points)
    lat = np.rint(lat / steps) * steps
    across = steps * np.floor(1 / np.cos(np.radians(lat)))
    return unit_vectors(lat, np.rint(lon / across) * across)


def coarse_regions(points: np.ndarray, count: int, seed: int) -> FisherMixture:
    """A mixture that is too coarse to give a point back, even if a region has no other.

    Each centre lies on the coarsest grid whose step is at most half the way to the next centre.
    """
    centres, kappas = fit_fisher_mixture(on_grid(points, GRIDS[0]), count, seed)
    room = np.degrees(_spacing(centres, 1)) / 2 if len(centres) > 1 else np.array([np.inf])
    steps = GRIDS[np.searchsorted(GRIDS[1:], room, side="right")]
    # Rounding adds its variance. Further digits of κ would tell how far apart the points are.
    kappas = 1 / (1 / kappas + np.radians(steps) ** 2 / 12)
    centres, kappas = on_grid(centres, steps), np.array([float(f"{one:.0e}") for one in kappas])
    kept = np.unique(centres.round(9), axis=0, return_index=True)[1]
    kept = kept[np.unique(FisherMixture(centres[kept], kappas[kept]).predict(points))]
    return FisherMixture(centres[kept], kappas[kept])


def _delaunay_pairs(centres: np.ndarray) -> np.ndarray:
    """The two ends of each Delaunay edge, as two rows."""
    try:
        # On a sphere, the Delaunay triangles are the faces of the convex hull. If the centres
        # fill less than a hemisphere, the faces on its underside would link across the map.
        hull = ConvexHull(centres)
        faces = hull.simplices[hull.equations[:, -1] < 1e-12]
    except QhullError:  # the centres lie on one circle, as three or fewer always do
        spread = centres - centres.mean(axis=0)
        plane = np.linalg.eigh(spread.T @ spread)[1][:, 1:]
        faces = np.argsort(np.arctan2(*(centres @ plane).T))[None]  # their order round it
    return np.array([faces.ravel(), np.roll(faces, 1, axis=1).ravel()])


def neighbours(centres: np.ndarray) -> sparse.csr_array:
    """Each centre's Delaunay neighbours and itself, without the links that span a gap."""
    size = len(centres)
    if size == 0:
        return sparse.csr_array((0, 0), dtype=bool)
    first, second = _delaunay_pairs(centres)
    spacing = _spacing(centres, 2)
    lengths = np.linalg.norm(centres[first] - centres[second], axis=1)
    short = lengths <= LONGEST_LINK * np.sqrt(spacing[first] * spacing[second])
    links = sparse.csr_array((short[short], (first[short], second[short])), shape=(size, size))
    return sparse.csr_array(links + links.T + sparse.eye_array(size, dtype=bool))
