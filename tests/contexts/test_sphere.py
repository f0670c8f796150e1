import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.spatial import Delaunay, SphericalVoronoi
from scipy.special import softmax
from scipy.stats import vonmises_fisher

from hmdp_core import Place
from hmdp_core.contexts import sphere


def test_the_density_is_scipys():
    point, centre = sphere.unit_vectors(np.array([10.0, 12.0]), np.array([179.0, -179.0]))
    for kappa in (0.1, 5.0, 1e6):
        (peak,) = sphere.FisherMixture(centre[None], np.array([kappa])).peaks()
        assert peak - kappa / 2 * ((point - centre) ** 2).sum() == pytest.approx(
            vonmises_fisher(centre, kappa).logpdf(point)
        )


@pytest.mark.parametrize("spread", [0.01, 30, 1e4])  # scipy fails past a κ of 1e9
def test_the_e_step_is_that_of_scipys_densities_over_all_components(spread):
    rng = np.random.default_rng(0)
    points, centres = (vonmises_fisher([0, 0, 1], spread, seed=n).rvs(n) for n in (3000, 60))
    kappas, weights = spread * 10 ** rng.uniform(1, 5, 60), rng.random(3000)
    logs = np.transpose(
        [vonmises_fisher(*one).logpdf(points) for one in zip(centres, kappas, strict=True)]
    )
    mixture, order = sphere.FisherMixture(centres, kappas), sphere._near_together(points)
    np.testing.assert_array_equal(mixture.predict(points), logs.argmax(axis=1))
    expected = softmax(logs, axis=1).T @ (weights[:, None] * np.c_[points, np.ones(3000)])
    np.testing.assert_allclose(
        mixture.e_step(points[order], weights[order])[1], expected, atol=1e-3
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


def scattered(latitude, longitude, width, size=1500):
    """Places around a point, whatever meridian or pole is near."""
    centre = sphere.unit_vectors(np.array([latitude]), np.array([longitude]))[0]
    points = vonmises_fisher(centre, np.radians(width) ** -2, seed=0).rvs(size)
    return pd.DataFrame(dict(zip(["lat", "lon"], sphere.degrees(points), strict=True)))


LINE = np.linspace(0, 1, 1500)


@pytest.mark.parametrize(
    "table",
    [
        pytest.param(scattered(-17, 180, 3), id="dateline"),
        pytest.param(scattered(90, 0, 3), id="north pole"),
        pytest.param(scattered(-90, 0, 3), id="south pole"),
        pytest.param(scattered(50.4, 7.6, 0.02), id="city"),
        pytest.param(scattered(50.4, 7.6, 0.001), id="campus"),
        pytest.param(scattered(50.4, 7.6, 1).iloc[np.r_[:1500, [0] * 20_000]], id="one hot spot"),
        pytest.param(pd.DataFrame({"lat": 0.0, "lon": 170 + 20 * LINE}), id="equator"),
        pytest.param(pd.DataFrame({"lat": 60 * LINE, "lon": 7.0}), id="meridian"),
        pytest.param(pd.DataFrame({"lat": 50.0, "lon": 7 + LINE}), id="parallel"),
        pytest.param(pd.DataFrame({"lat": 50 + LINE, "lon": 7 + LINE}), id="diagonal"),
    ],
)
def test_awkward_maps_give_compact_regions_in_one_piece(table):
    place = Place("lat", "lon", n_clusters=30).fit(table)
    regions, graph = place.groups(table) - 1, place.graph()[1:, 1:]
    assert set(regions) == set(range(len(place.centres_))) and len(place.centres_) >= 27
    points = sphere.unit_vectors(table["lat"], table["lon"])
    own, overall = points - place.centres_[regions], points - points.mean(axis=0)
    assert (own**2).sum() < 0.2 * (overall**2).sum()
    assert (graph != graph.T).nnz == 0 and connected_components(graph)[0] == 1


@pytest.mark.parametrize("scale", [1e-4, 0.01, 2])
@pytest.mark.parametrize(("north", "east"), [(0, 1), (1, 0), (1, 1)])
def test_regions_along_a_line_are_each_linked_to_the_next(north, east, scale):
    steps = scale * np.cumsum([0, 1, 1, 2.5, 1, 1, 2.5, 1, 1])
    graph = sphere.neighbours(sphere.unit_vectors(50 + north * steps, 170 + east * steps)).toarray()
    assert graph.diagonal(1).all() and not graph[0, -1]


def test_one_point_under_several_names_is_one_region():
    table = pd.DataFrame({"lat": [90, 90, -90, -90, 5, 5], "lon": [0, 77, 10, -120, 180, -180]})
    place = Place("lat", "lon", n_clusters=10).fit(table)
    groups = place.groups(table)
    assert len(place.centres_) == len(set(groups)) == 3 and (groups[::2] == groups[1::2]).all()


def test_missing_coordinates_do_not_move_the_regions():
    table = scattered(50, 7, 1)
    gaps = pd.DataFrame({"lat": [np.nan, 3, np.nan], "lon": [3, np.nan, np.nan]})
    place = Place("lat", "lon", n_clusters=9).fit(pd.concat([gaps, table]))
    np.testing.assert_array_equal(
        place.centres_, Place("lat", "lon", n_clusters=9).fit(table).centres_
    )
    assert not place.groups(gaps).any() and place.graph()[[0]].nnz == 1
    empty = Place("lat", "lon").fit(gaps)
    assert not empty.groups(gaps).any() and empty.graph().shape == (1, 1)


@pytest.mark.parametrize("seed", range(5))
def test_a_small_map_has_only_links_of_the_flat_triangulation(seed):
    degrees = np.random.default_rng(seed).uniform(-0.1, 0.1, (12, 2))
    starts, others = Delaunay(degrees).vertex_neighbor_vertices
    flat = sparse.csr_array((np.ones(len(others)), others, starts)).toarray() + np.eye(12)
    links = sphere.neighbours(sphere.unit_vectors(*degrees.T)).toarray()
    assert (links <= flat).all() and links.sum() > 0.8 * flat.sum()
