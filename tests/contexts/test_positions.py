"""No file that a fit leaves gives a document's position back."""

import numpy as np
import pandas as pd
import pytest
from commands import succeeds

from hmdp_core import HMDP, MGTM, Embedding, Place
from hmdp_core.contexts import sphere

HOME = np.array([-45.123456, 170.354321])


def posts(at_home, lat=HOME[0], lon=HOME[1], jitter=0.0):
    """A town, and far from it some posts that no other is like."""
    rng = np.random.default_rng(0)
    town = rng.normal([50.4, 7.6], 0.02, (300, 2))
    home = rng.normal([lat, lon], jitter, (at_home, 2))
    table = pd.DataFrame(np.vstack([town, home]).round(6), columns=["lat", "lon"])
    texts = [" ".join(rng.choice(["rhine", "wine", "castle", "boat"], 5)) for _ in town]
    return table.assign(text=texts + ["kiwi fern sheep kiwi"] * at_home)


@pytest.mark.filterwarnings("ignore:the model uses all")
@pytest.mark.parametrize("at_home", [1, 200])
@pytest.mark.parametrize("kind", [HMDP, MGTM])
def test_a_model_file_is_the_same_for_a_home_some_kilometres_away(kind, at_home, tmp_path):
    members = []
    for table in (posts(at_home), posts(at_home, -45.08, 170.31)):
        model = kind(4, [Place("lat", "lon")], min_df=1, max_iter=5, random_state=0)
        model.fit(table["text"], table).save(tmp_path / "model.hmdp")
        with np.load(tmp_path / "model.hmdp") as saved:
            members.append({name: saved[name].tobytes() for name in saved})
    assert members[0] == members[1]


@pytest.mark.parametrize(("at_home", "jitter"), [(2, 0.01), (200, 1e-4)])
def test_a_remote_region_tells_nothing_of_the_spread_of_its_posts(at_home, jitter):
    kappas = set()
    for table in (posts(at_home, jitter=jitter), posts(at_home, jitter=jitter / 2)):
        place = Place("lat", "lon").fit(table)
        node = place.groups(table)[-1]
        assert place.labels()[node] == "-45.0000, 170.0000"
        kappas.add(place.kappas_[node - 1])
    assert len(kappas) == 1


@pytest.mark.parametrize("width", [0.003, 0.1, 10])
@pytest.mark.parametrize("latitude", [0, 65, 89])
def test_regions_are_rounded_as_coarsely_as_their_spacing_allows(latitude, width):
    rng = np.random.default_rng(1)
    lat, lon = rng.normal([latitude, 179], width, (60, 2)).T
    points = sphere.unit_vectors(lat, lon)
    centres = sphere.coarse_regions(points, 60, 0).centres  # a region for each point
    misses = np.linalg.norm(points[:, None] - centres, axis=2).min(axis=1)
    gaps = np.sort(np.linalg.norm(points[:, None] - points, axis=2))[:, 1]
    room = np.clip(gaps / 2, np.radians(0.001), np.radians(1))
    assert 0.15 < np.median(misses / room) < 0.5 and (misses < 1.3 * room).all()


def test_two_homes_in_one_street_are_one_coarse_region():
    table = pd.DataFrame({"lat": [48.31211, 48.31232], "lon": [11.24604, 11.24622]})
    assert Place("lat", "lon").fit(table).labels() == ["(missing)", "48.0000, 11.0000"]


@pytest.mark.parametrize("more", [[], ["--stream"]])
def test_the_results_hold_no_coordinate(more, tmp_path):
    table, out = posts(3), tmp_path / "out"
    table.to_csv(file := tmp_path / "posts.csv", index=False)
    options = "--text text --place lat,lon --topics 3 --seed 0 --min-df 1".split()
    succeeds("fit", file, *options, *more, "--out", out)
    written = "".join(path.read_text("latin-1") for path in out.iterdir())
    assert "kiwi fern sheep kiwi" in written
    exact = [str(one) for one in table[["lat", "lon"]].to_numpy().ravel() if one != round(one, 4)]
    assert not [one for one in [*exact, "45.12", "170.35"] if one in written]


@pytest.mark.parametrize("noise", [1e-6, 1e-3])
def test_reposts_do_not_put_their_vector_into_a_model(noise):
    rng = np.random.default_rng(0)
    vector, *others = rng.normal(size=(1000, 64))
    table = pd.DataFrame({"vector": [*others, *rng.normal(vector, noise, (50, 64))]})
    anchors = Embedding("vector").fit(table).eigenmap_[0]
    assert (anchors @ vector).max() < 0.9 * np.linalg.norm(vector)
