import subprocess
import sys

import cartopy
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from cartopy import crs
from cartopy.geodesic import Geodesic
from matplotlib.colors import to_rgba
from sklearn.exceptions import NotFittedError

from hmdp_core import HMDP, LDA, MGTM, Category, Place, datasets, plots

# cartopy warns before it opens a connection, so this stops any download.
pytestmark = pytest.mark.filterwarnings("error::cartopy.io.DownloadWarning")
LAND, SEA = 237, 255
SAHARA, ATLANTIC = (23, 10), (25, -35)


@pytest.fixture(autouse=True)
def no_other_maps(tmp_path, monkeypatch):
    """Layers that cartopy fetched earlier would hide a download."""
    monkeypatch.setitem(cartopy.config, "data_dir", tmp_path)
    monkeypatch.setitem(cartopy.config, "pre_existing_data_dir", tmp_path)
    plt.switch_backend("agg")
    yield
    plt.close("all")


def red(ax):
    ax.figure.canvas.draw()
    return np.asarray(ax.figure.canvas.buffer_rgba())[::-1, :, 0]


def shade(ax, latitude, longitude):
    image = red(ax)
    position = ax.projection.transform_point(longitude, latitude, crs.PlateCarree())
    x, y = ax.transData.transform(position).astype(int)
    return image[y, x]


@pytest.mark.parametrize("projection", [None, crs.Robinson(), crs.PlateCarree(180)])
def test_land_and_sea_are_where_they_belong(projection):
    ax = plots.world_map(projection=projection)
    assert projection is None or ax.projection == projection
    assert (shade(ax, *SAHARA), shade(ax, *ATLANTIC)) == (LAND, SEA)


@pytest.mark.parametrize(
    ("centre", "expected"), [((-25, 134), LAND), ((0, 180), SEA), ((90, 0), SEA), ((-90, 0), LAND)]
)
def test_the_globe_faces_its_centre(centre, expected):
    ax = plots.world_map(*centre)
    position = ax.projection.transform_point(*centre[::-1], crs.PlateCarree())
    assert position == pytest.approx((0, 0), abs=1)
    assert shade(ax, 0.97 * centre[0], centre[1] - 2) == expected


def test_a_zoomed_map_has_a_coast_and_needs_no_finer_layers():
    ax = plots.world_map(40, -9)
    ax.set_extent([-12, -6, 38, 42])
    assert (shade(ax, 40, -7), shade(ax, 40, -11)) == (LAND, SEA)
    ax.axis("off")
    assert red(ax).min() < LAND - 20


def test_maps_share_a_figure_only_on_request():
    figure = plt.figure()
    left = plots.world_map(subplot=121)
    right = plots.world_map(*SAHARA, subplot=figure.add_gridspec(1, 2)[1])
    assert figure.axes == [left, right]
    assert left.get_position().x1 < right.get_position().x0
    assert shade(left, *SAHARA) == shade(right, *SAHARA) == LAND
    assert plots.world_map().figure is not figure


def test_the_cartopy_config_is_left_alone():
    before = dict(cartopy.config)
    red(plots.world_map())
    assert cartopy.config == before


def test_swapped_coordinates_are_refused():
    with pytest.raises(ValueError, match="134 is not a latitude"):
        plots.world_map(134, -25)


def test_cartopy_loads_on_use():
    script = "import sys, hmdp_core.plots; assert 'cartopy' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], check=True)


def towns(latitude, longitude):
    return pd.DataFrame({"lat": latitude, "lon": longitude})


def cloud(latitude, longitude, spread, size=400):
    return towns(*np.random.default_rng(0).normal([latitude, longitude], spread, (size, 2)).T)


def fitted(rows, n_regions=8, others=(), kind=HMDP, max_iter=30):
    """One topic is planted north of the median, with words that matplotlib could misread."""
    north = rows["lat"] > rows["lat"].median()
    documents = [["$x^$", "_ice"] * 4 if up else ["palm", "sand"] * 4 for up in north]
    contexts = [Place("lat", "lon", n_clusters=n_regions), *others]
    return kind(2, contexts, max_iter=max_iter, random_state=0).fit(documents, rows)


def icy(model):
    return int(model.topic_word_[:, list(model.vocabulary_).index("_ice")].argmax())


def on_map(ax, latitude, longitude):
    latitude, longitude = np.atleast_1d(latitude, longitude)
    return ax.projection.transform_points(crs.PlateCarree(), longitude, latitude)[:, :2]


def in_view(ax, rows):
    xy = on_map(ax, rows["lat"], rows["lon"])
    return (np.abs(ax.transLimits.transform(xy) - 0.5) <= 0.5).all(axis=1)


def painted(ax, latitude, longitude):
    """The image's values at some places; masked where it is clear."""
    image = ax.images[0].get_array()
    position = ax.transLimits.transform(on_map(ax, latitude, longitude))
    x, y = (position * image.shape[::-1]).astype(int).T
    return image[y, x]


def width_km(ax):
    return np.ptp(ax.get_xlim()) / 1000


def notes(ax):
    return " ".join(text.get_text() for text in ax.texts)


def first_topic_map(model, rows, **options):
    return plots.topic_map(model, rows, 0, **options)


MAPS = [
    plots.document_map,
    plots.region_map,
    plots.neighbour_map,
    plots.leading_topic_map,
    first_topic_map,
]
# The rows, the regions, and the least and most kilometres that the view may span.
SCENES = {
    "city": (cloud(40.7, -74, 0.03), 8, 15, 40),
    "country": (cloud(51, 10, 1.5), 8, 700, 2000),
    "dateline": (cloud(-17, 180, 2), 8, 1000, 2500),
    "pole": (towns(np.linspace(80, 90, 400), np.arange(400) * 37 % 360), 8, 2000, 3000),
    "world": (towns(np.linspace(-60, 70, 400), np.arange(400) * 37 % 360), 8, 30_000, 40_000),
    "one region": (cloud(51, 10, 1.5), 1, 700, 2000),
    "one point": (cloud(51, 10, 0), 8, 1000, 3000),
    "antipodes": (towns([10, -10] * 20, [0, 180] * 20), 2, 30_000, 40_000),
}


@pytest.fixture(scope="module")
def country():
    rows = SCENES["country"][0]
    return fitted(rows), rows


@pytest.mark.parametrize("scene", SCENES)
def test_every_map_fits_every_scene_in_a_subplot(scene):
    rows, n_regions, least, most = SCENES[scene]
    gaps = pd.concat([towns([np.nan, 5], [5, np.nan]), rows])
    model, figure = fitted(gaps, n_regions), plt.figure()
    axes = [draw(model, gaps, subplot=231 + i) for i, draw in enumerate(MAPS)]
    figure.canvas.draw()
    assert figure.axes == axes
    for ax in axes:
        assert least < width_km(ax) < most
        assert in_view(ax, rows).all()
        assert bool(ax.images) == (ax not in (axes[0], axes[2]))
    assert painted(axes[1], rows["lat"], rows["lon"]).count() == len(rows)


def test_the_dots_are_the_documents(country):
    ax = plots.document_map(*country)
    back = crs.PlateCarree().transform_points(ax.projection, *ax.lines[0].get_data())
    assert np.sort(back[:, 1::-1], axis=0) == pytest.approx(np.sort(country[1], axis=0))


def test_each_region_has_one_colour_of_its_own(country):
    model, rows = country
    place = model.contexts_["place"]
    colours = painted(plots.region_map(place, rows), rows["lat"], rows["lon"])
    assert len(set(zip(place.groups(rows), colours, strict=True))) == len(set(colours)) == 8


def test_regions_that_touch_differ_when_colours_are_reused():
    rows = cloud(51, 10, 1.5, 3000)
    place = Place("lat", "lon", n_clusters=100).fit(rows)
    colours = painted(plots.region_map(place, rows), rows["lat"], rows["lon"]).data
    xy, groups = rows.to_numpy(), place.groups(rows)
    gaps = np.hypot(*(xy[:, None] - xy).T)
    across = (gaps > 0.03) & (gaps < 0.06) & (groups[:, None] != groups)
    assert across.sum() > 100
    assert (colours[:, None] == colours)[across].mean() < 0.03  # some share a pixel


@pytest.mark.parametrize("projection", [None, crs.PlateCarree()])
def test_colour_reaches_as_far_as_asked(projection):
    rows = towns([0, 0], [-20, 20])
    ax = projection and plots.world_map(projection=projection)
    ax = plots.region_map(Place("lat", "lon").fit(rows), rows, reach_km=500, ax=ax)
    lon, lat, _ = Geodesic().direct([20, 0], [0, 180, 0, 180], [420e3, 420e3, 580e3, 580e3]).T
    assert painted(ax, lat, lon).mask.tolist() == [False, False, True, True]


def test_the_world_is_coloured_only_where_people_live():
    rows = datasets.place_names()
    place = Place("latitude", "longitude", n_clusters=50).fit(rows)
    ax = plots.region_map(place, rows)
    assert ax.projection == crs.EqualEarth()
    assert painted(ax, [48, 23, 41], [8, 80, -80]).count() == 3
    assert painted(ax, [25, -80, 75, -40], [-35, 0, -40, -120]).count() == 0


def test_arcs_join_the_neighbours(country):
    ax = plots.neighbour_map(*country)
    place = country[0].contexts_["place"]
    centres = on_map(ax, *np.array([label.split(",") for label in place.labels()[1:]], float).T)
    drawn = np.eye(len(centres), dtype=int)
    for arc in ax.collections[-1].get_segments():
        first, second = (np.hypot(*(centres - end).T).argmin() for end in arc[[0, -1]])
        drawn[[first, second], [second, first]] += 1
    assert np.array_equal(drawn, place.graph().toarray()[1:, 1:])


def test_an_arc_over_the_dateline_does_not_cross_the_map():
    rows = towns([0, 0], [170, -170])
    ax = plots.world_map(projection=crs.Robinson())
    assert plots.neighbour_map(Place("lat", "lon").fit(rows), rows, ax=ax) is ax
    assert (shade(ax, 0, -30), shade(ax, 0.3, -30), shade(ax, -0.3, -30)) == (SEA, SEA, SEA)
    assert min(shade(ax, latitude, 174) for latitude in (-0.6, 0, 0.6)) < LAND


def test_a_wide_view_turns_to_the_pacific():
    rows = towns([35, -33, 37, -33], [100, 151, -122, -70])
    ax = plots.document_map(Place("lat", "lon").fit(rows), rows)
    assert (np.diff(on_map(ax, rows["lat"], rows["lon"])[:, 0]) > 0).all()


@pytest.mark.filterwarnings("ignore:the model uses all")
@pytest.mark.parametrize("kind", [HMDP, MGTM])
def test_a_planted_topic_is_strong_where_it_was_planted(kind):
    rows = SCENES["country"][0]
    model = fitted(rows, kind=kind, max_iter=200)
    ax = plots.topic_map(model, rows, icy(model))
    shares = painted(ax, rows["lat"], rows["lon"])
    assert shares[rows["lat"] > 53].mean() > 0.9 > 0.1 > shares[rows["lat"] < 49].mean()
    assert "$x^$" in ax.get_title()
    red(ax)


def test_other_contexts_are_averaged_within_a_region(monkeypatch):
    monkeypatch.setattr("hmdp_core.plots.located._ROWS_AT_ONCE", 70)
    rows = cloud(51, 10, 1.5).assign(side=lambda rows: rows["lat"] > 51)
    model = fitted(rows, others=[Category("side")])
    prior = pd.DataFrame(model.topic_prior(rows))
    regions = model.contexts_["place"].groups(rows)
    expected = (prior[0] / prior.sum(axis=1)).groupby(regions).transform("mean")
    shares = painted(plots.topic_map(model, rows, 0), rows["lat"], rows["lon"])
    assert shares.data == pytest.approx(expected.to_numpy(), abs=1e-5)


@pytest.mark.parametrize("n_topics", [1, 12])
def test_the_legend_names_the_leading_topics(country, n_topics):
    model, rows = country
    ax = plots.leading_topic_map(model, rows, n_topics=n_topics, n_words=2)
    legend, ends = ax.get_legend(), rows.loc[[rows["lat"].idxmax(), rows["lat"].idxmin()]]
    labels = {
        to_rgba(patch.get_facecolor()): text.get_text()
        for patch, text in zip(legend.get_patches(), legend.get_texts(), strict=True)
    }
    colours = ax.images[0].to_rgba(painted(ax, ends["lat"], ends["lon"]))
    north, south = (labels[tuple(colour)] for colour in colours)
    assert ["$x^$" in north, "palm" in south].count(True) == min(n_topics, 2)
    assert ("other topics" in (north, south)) == (n_topics == 1)
    red(ax)


def test_a_leading_topics_number_stands_on_its_colour(country):
    ax = plots.leading_topic_map(*country)
    image, legend = ax.images[0], ax.get_legend()
    left, right, bottom, top = image.get_extent()
    numbers = {text.get_text(): text.get_position() for text in ax.texts}
    assert len(legend.get_texts()) == 2
    for patch, label in zip(legend.get_patches(), legend.get_texts(), strict=True):
        x, y = numbers[label.get_text().partition(":")[0]]
        shares = np.array([(y - bottom) / (top - bottom), (x - left) / (right - left)])
        rank = image.get_array()[tuple((shares * image.get_array().shape).astype(int))]
        assert image.to_rgba(rank) == to_rgba(patch.get_facecolor())


def test_an_atlas_has_a_map_a_topic(country):
    model, rows = country
    first, second = plots.topic_atlas(model, rows, [1, 0]).axes
    assert (first.get_title()[:2], second.get_title()[:2]) == ("1:", "0:")
    assert np.ma.allclose(first.images[0].get_array() + second.images[0].get_array(), 1)
    assert len(plots.topic_atlas(model, rows).axes) == 2


def test_a_city_has_no_coast_and_a_stray_is_only_counted():
    rows = pd.concat([SCENES["city"][0], towns([0], [0])])
    ax = plots.document_map(Place("lat", "lon").fit(rows), rows)
    assert width_km(ax) < 40
    assert not ax.collections
    assert all(text in notes(ax) for text in ["40.", "°W", "no coast", "1 outside the view"])


def test_the_scale_bar_is_true(country):
    ax = plots.document_map(*country)
    bar = ax.artists[0]
    length = bar.size_bar.get_children()[0].get_width()
    ends = crs.PlateCarree().transform_points(ax.projection, np.array([0, length]), np.zeros(2))
    metres = Geodesic().inverse(ends[0, :2], ends[1, :2])[0, 0]
    assert bar.txt_label.get_text() == f"{round(metres / 1000, -1):.0f} km"


def test_a_map_that_shows_no_document_stays_clear(country):
    ax = plots.leading_topic_map(*country, ax=plots.world_map(-51, -170))
    assert ax.images[0].get_array().count() == 0


def test_several_places_need_a_name():
    rows = cloud(51, 10, 1.5).assign(x=-60.0, y=-20.0)
    model = fitted(rows, others=[Place("y", "x", name="home")])
    with pytest.raises(ValueError, match="'place', 'home'.*name="):
        plots.region_map(model, rows)
    with pytest.raises(ValueError, match="work"):
        plots.region_map(model, rows, name="work")
    assert in_view(plots.region_map(model, rows, name="home"), towns([-20], [-60])).all()


def test_what_cannot_be_mapped_is_refused_before_a_figure_opens(country):
    model, rows = country
    words, nowhere = [["a", "b"]] * len(rows), rows * np.nan
    for error, message, draw in [
        (ValueError, "no Place", lambda: plots.region_map(LDA(2, max_iter=2).fit(words), rows)),
        (NotFittedError, "not fitted", lambda: plots.region_map(HMDP(), rows)),
        (TypeError, "fitted model or Place first", lambda: plots.region_map(rows, model)),
        (TypeError, "DataFrame", lambda: plots.region_map(model, rows.to_numpy())),
        (ValueError, "no row", lambda: plots.region_map(model, nowhere)),
        (
            ValueError,
            "no regions",
            lambda: plots.region_map(Place("lat", "lon").fit(nowhere), rows),
        ),
        (TypeError, "not only", lambda: plots.topic_map(model.contexts_["place"], rows, 0)),
        (ValueError, "topic", lambda: plots.topic_map(model, rows, 2)),
        (ValueError, "empty", lambda: plots.topic_atlas(model, rows, [])),
    ]:
        with pytest.raises(error, match=message):
            draw()
    assert not plt.get_fignums()
    with pytest.raises(TypeError, match="must be a map"):
        plots.region_map(model, rows, ax=plt.gca())
