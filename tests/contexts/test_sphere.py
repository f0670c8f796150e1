import numpy as np
import pandas as pd
import pytest
from scipy.spatial import SphericalVoronoi
from scipy.stats import vonmises_fisher

from hmdp_core import Place
from hmdp_core.contexts import sphere


def test_the_density_is_scipys():
    point, centre = sphere.unit_vectors(np.array([10.0, 12.0]), np.array([179.0, -179.0]))
    for kappa in (0.1, 5.0, 1e6):
        pulls, offsets = sphere.FisherMixture(centre[None], np.array([kappa])).linear_form()
        assert point @ pulls + offsets == pytest.approx(
            vonmises_fisher(centre, kappa).logpdf(point)
        )


def test_em_recovers_planted_components():
    centres = sphere.unit_vectors(np.array([90.0, 0.0, -20.0]), np.array([0.0, 180.0, 30.0]))
    kappas = [20, 60, 200]
    points = np.vstack(
        [vonmises_fisher(*one, seed=0).rvs(2000) for one in zip(centres, kappas, strict=True)]
    )
    mixture = sphere.fit_fisher_mixture(points, 3, seed=0)
    found = (centres @ mixture.centres.T).argmax(axis=1)
    np.testing.assert_allclose(mixture.centres[found], centres, atol=0.02)
    np.testing.assert_allclose(mixture.kappas[found], kappas, rtol=0.1)


def test_uncut_neighbours_are_those_whose_voronoi_cells_touch(monkeypatch):
    monkeypatch.setattr(sphere, "LONGEST_LINK", np.inf)
    centres = vonmises_fisher([0, 0, 1], 0.01, seed=0).rvs(40)
    cells = [set(cell) for cell in SphericalVoronoi(centres).regions]
    touching = [[len(a & b) >= 2 for a in cells] for b in cells]
    np.testing.assert_array_equal(sphere.neighbours(centres).toarray(), touching)


@pytest.mark.parametrize("width", [0.01, 1, 20])
def test_links_join_a_town_at_any_scale_but_cross_no_gap(width):
    rng = np.random.default_rng(0)
    lat, lon = rng.uniform(-width, width, (2, 2000)) / 2
    lon = (lon + np.repeat([180, 180 - 5 * width], 1000) + 180) % 360 - 180
    table = pd.DataFrame({"lat": lat, "lon": lon})
    place = Place("lat", "lon", n_clusters=40).fit(table)
    east, west = (np.unique(side) for side in np.split(place.groups(table), 2))
    graph = place.graph().toarray()
    assert len(east) + len(west) == 40 and not graph[np.ix_(east, west)].any()
    assert graph[1:].sum(axis=1).min() >= 3


@pytest.mark.parametrize("count", [1, 2, 3, 8])
def test_few_places_on_one_circle(count):
    table = pd.DataFrame({"lat": 0.0, "lon": np.repeat(np.arange(count) * 10.0, 50)})
    place = Place("lat", "lon", n_clusters=20).fit(table)
    groups = place.groups(table)[::50]
    assert len(set(groups)) == count
    assert place.graph().toarray()[groups[:-1], groups[1:]].all()
    assert place.groups(pd.DataFrame({"lat": [0.1, None], "lon": [360, 0]})).tolist() == [
        groups[0],
        0,
    ]
