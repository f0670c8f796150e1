import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest

from hmdp_core import datasets
from hmdp_core.text import learn_words

ROOT = Path(__file__).parents[1]
SHIPPED = [
    path.relative_to(ROOT).as_posix()
    for path in (ROOT / "data").rglob("*")
    if path.is_file() and path.suffix not in (".py", ".pyc")
]


@pytest.fixture(scope="module")
def places():
    return datasets.place_names()


def test_places_have_names_and_coordinates(places):
    assert list(places) == ["name", "latitude", "longitude", "country", "population"]
    assert places["latitude"].between(-90, 90).all()
    assert places["longitude"].between(-180, 180).all()
    assert places["country"].str.fullmatch("[A-Z]{2}").all()
    assert places["population"].dtype == "int64"
    city = places.query("name == 'São Paulo' and population > 1e6")
    assert city[["latitude", "longitude"]].round().to_numpy().tolist() == [[-24, -47]]


def test_names_that_look_missing_are_kept(places):
    assert places.notna().all(axis=None)
    pairs = set(zip(places["name"], places["country"], strict=True))
    assert {("Windhoek", "NA"), ("None", "IT"), ("Nan", "TH")} <= pairs


# The votes that the electors cast for the Democratic and the Republican candidate.
NATIONAL_RESULTS = {
    1932: (472, 59), 1936: (523, 8), 1940: (449, 82), 1944: (432, 99), 1948: (303, 189),
    1952: (89, 442), 1956: (73, 457), 1960: (303, 219), 1964: (486, 52), 1968: (191, 301),
    1972: (17, 520), 1976: (297, 240), 1980: (49, 489), 1984: (13, 525), 1988: (111, 426),
    1992: (370, 168), 1996: (379, 159), 2000: (266, 271), 2004: (251, 286), 2008: (365, 173),
    2012: (332, 206), 2016: (227, 304),
}  # fmt: skip
# What each would have gained had every elector followed the state's winner.
STRAY_ELECTORS = {
    1948: (1, 0), 1956: (1, 0), 1960: (6, 1), 1968: (0, 1), 1972: (0, 1), 1976: (0, 1),
    1988: (1, 0), 2000: (1, 0), 2004: (1, 0), 2008: (-1, 1), 2016: (6, 1),
}  # fmt: skip


def test_electors_add_up_to_the_national_results():
    states = datasets.electoral_college()
    sums = states.pivot_table("electors", "year", "winner", aggfunc="sum", fill_value=0)
    assert sums.sum(axis=1).tolist() == [531] * 7 + [537] + [538] * 14
    for year, cast in NATIONAL_RESULTS.items():
        whole = np.add(cast, STRAY_ELECTORS.get(year, 0))
        assert sums.loc[year, ["Democratic", "Republican"]].tolist() == whole.tolist(), year


def test_every_state_has_a_row_even_without_a_share():
    states = datasets.electoral_college().set_index(["year", "code"])
    assert states.index.is_unique and (states["electors"] >= 3).all()
    assert states.groupby("year").size().tolist() == [48] * 7 + [50] + [51] * 14
    shares = states["democratic_share"]
    assert shares.index[shares.isna()].tolist() == [(1948, "AL"), (1964, "AL"), (2016, "WY")]
    assert shares.dropna().between(0.1, 0.99).all()
    assert states.loc[(1992, "NV")].tolist() == ["Nevada", 4, 0.3736, "Democratic"]


def test_people_keep_their_gaps():
    people = datasets.hobbies()
    assert people.isna().sum().to_dict() == dict.fromkeys(people, 0) | {"profession": 1498}
    assert (people["hobbies"].map(len) == 0).sum() == 194
    counts = people["hobbies"].explode().value_counts()
    assert len(counts) == 17 and counts[["listening_music", "fishing"]].tolist() == [5947, 945]
    assert (people["age"] <= "26-35").sum() == 857 + 1302 and people["age"].max() == "86-100"


def test_every_file_is_credited():
    readme = (ROOT / "data/README.md").read_text("utf-8")
    for name in {path.split("/")[1] for path in SHIPPED} - {"README.md"}:
        assert f"## {name}" in readme


def test_the_wheel_holds_every_file(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True)
    assert {"data/place_names.csv.gz", "data/natural_earth/ne_110m_land.shp"} <= set(SHIPPED)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        for path in SHIPPED:
            assert wheel.read(f"hmdp_core/{path}") == (ROOT / path).read_bytes()


@pytest.mark.parametrize("shape", ["ring", "coast", "band"])
def test_planted_words_follow_the_stated_truth(shape):
    table, topics, expected = datasets.planted_shape(shape, 6000)
    counts, words = learn_words(table["tokens"])
    assert words.tolist() == list(topics) and (counts.sum(axis=1) == 10).all()
    np.testing.assert_allclose(expected.sum(axis=1), 1)
    # A document's mean word frequencies are linear in its expected shares.
    for area in topics.index[:3]:
        rows = (expected.idxmax(axis=1) == area).to_numpy()
        assert rows.mean() > 0.12
        truth = expected[rows].mean() @ topics
        np.testing.assert_allclose(counts[rows].mean(axis=0) / 10, truth, atol=0.008)
    assert table.equals(datasets.planted_shape(shape, 6000).table)
    assert not table.equals(datasets.planted_shape(shape, 6000, random_state=1).table)


@pytest.mark.parametrize(
    ("shape", "areas"),
    [
        ("ring", {(0, 0): "inside", (0, 13): "ring", (-13, 0): "ring", (18, 18): "outside"}),
        ("coast", {(6.5, 3.4): "coast", (-8.8, 13.2): "coast", (-9, 0): "sea", (17, 3): "inland"}),
        ("band", {(-10, 179): "band", (-10, -179): "band", (-25, 170): "south"}),
    ],
)
def test_planted_areas_lie_where_their_names_say(shape, areas):
    table, _, expected = datasets.planted_shape(shape)
    for (latitude, longitude), area in areas.items():
        distances = np.hypot(table["latitude"] - latitude, table["longitude"] - longitude)
        assert distances.min() < 2 and expected.loc[distances.idxmin()].idxmax() == area


def test_an_unknown_shape_is_refused():
    with pytest.raises(ValueError, match="shape must be one of 'ring'"):
        datasets.planted_shape("star")
