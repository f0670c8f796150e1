"""The report's base map, against well-known geography."""

import gzip
import json

import numpy as np
import pytest
import shapely

from hmdp_core.datasets import FOLDER

TEXT = gzip.decompress((FOLDER / "natural_earth/atlas.json.gz").read_bytes())
ATLAS = json.loads(TEXT)


def decode(layer):
    return [np.reshape(line, (-1, 2)).cumsum(axis=0) / 100 for line in ATLAS[layer]]


def covers(layer, point):
    return any(shapely.contains_xy(shapely.Polygon(ring), *point) for ring in decode(layer))


def test_the_atlas_is_small_and_well_formed():
    assert len(TEXT) <= 650_000
    assert list(ATLAS) == ["land", "lakes", "borders", "states", "names"]
    for layer in ("land", "lakes", "borders", "states"):
        assert all(type(number) is int for line in ATLAS[layer] for number in line)
        assert all(len(line) >= 2 and (abs(line) <= [180, 90]).all() for line in decode(layer))
    assert all((ring[0] == ring[-1]).all() for ring in decode("land") + decode("lakes"))


@pytest.mark.parametrize(
    ("point", "land", "lake"),
    [
        pytest.param((13.4, 52.5), True, False, id="Berlin"),
        pytest.param((14.43, 35.88), True, False, id="Malta"),
        pytest.param((0, -85), True, False, id="Antarctica"),
        pytest.param((-35, 30), False, False, id="Atlantic"),
        pytest.param((34, 43), False, False, id="Black Sea"),
        pytest.param((51, 42), True, True, id="Caspian Sea"),
        pytest.param((-87, 43.5), True, True, id="Lake Michigan"),
    ],
)
def test_land_and_water(point, land, lake):
    assert (covers("land", point), covers("lakes", point)) == (land, lake)


@pytest.mark.parametrize(
    ("point", "layers"),
    [
        pytest.param((-112, 49), ["borders"], id="Canada and the United States"),
        pytest.param((7.59, 47.59), ["borders"], id="Basel"),
        pytest.param((-109.045, 37), ["states"], id="Four Corners"),
        pytest.param((129, -25), ["states"], id="Western Australia"),
        pytest.param((-124.4, 40.44), [], id="the coast of California"),
    ],
)
def test_boundaries(point, layers):
    lines = {layer: shapely.MultiLineString(decode(layer)) for layer in ("borders", "states")}
    assert [name for name in lines if lines[name].distance(shapely.Point(point)) < 0.1] == layers


def test_names_lie_in_place_and_the_largest_come_first():
    names = [name for name, *_ in ATLAS["names"]]
    assert ATLAS["names"][names.index("Berlin")][1:] == pytest.approx([1340, 5250, 1], abs=5)
    assert ATLAS["names"][names.index("São Paulo")][1:] == pytest.approx([-4663, -2355, 1], abs=5)
    assert ATLAS["names"][names.index("Germany")][1:3] == pytest.approx([1000, 5100], abs=150)
    ranks = {name: rank for name, _, _, rank in ATLAS["names"]}
    assert (ranks["Germany"], ranks["Berlin"]) == (0, 1)
    order = [names.index(name) for name in ("China", "Germany", "Berlin", "Kassel", "Vatican")]
    assert order == sorted(order)
    assert "New York City" in names and "Brooklyn" not in names
