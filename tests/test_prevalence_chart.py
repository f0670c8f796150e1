import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text

from hmdp_core import HMDP, Category, Cycle, Ordinal, Place, Timeline, plots

BAD_MATH = "$x^$"  # matplotlib fails to draw this as a formula


@pytest.fixture(autouse=True)
def no_window():
    plt.switch_backend("agg")
    yield
    plt.close("all")


@pytest.fixture(scope="module")
def model():
    rng = np.random.default_rng(0)
    size = 800
    days = rng.choice(pd.bdate_range("2020-01-01", "2020-12-31"), size)
    table = pd.DataFrame({"time": days, "year": rng.integers(2000, 2005, size)})
    table["desk"] = rng.choice([BAD_MATH, "b", ""], size)
    table["rank"] = rng.choice([BAD_MATH, "high"], size)
    table["author"] = rng.integers(50, size=size)
    table[["lat", "lon"]] = rng.uniform(0, 40, (size, 2))
    documents = [[BAD_MATH, "_a"] * 3 if desk == "b" else ["c", "d"] * 3 for desk in table["desk"]]
    contexts = [
        Category("desk", name=BAD_MATH),
        Ordinal("rank", levels=[BAD_MATH, "high"], name=f"rank {BAD_MATH}"),
        Timeline("time", n_clusters=6),
        Timeline("year"),
        Cycle("time", "week"),
        Category("author"),
        Place("lat", "lon", n_clusters=3),
    ]
    return HMDP(2, contexts, random_state=0).fit(documents, table)


def texts(ax):
    ax.figure.canvas.draw()
    return [text.get_text() for text in ax.findobj(Text)]


def test_every_kind_of_context_is_drawn_and_a_dollar_stays_text(model):
    for name in model.contexts_:
        shown = texts(plots.prevalence_chart(model, name))
        assert any(text.startswith(("0: ", "1: ")) and BAD_MATH in text for text in shown)
    assert BAD_MATH in texts(plots.context_weights(model.context_weights_))


def test_points_and_bars_are_the_table(model):
    ax, table = plots.prevalence_chart(model, BAD_MATH, [1]), model.prevalence(BAD_MATH)
    table = table[table["topic"] == 1]
    assert [label.get_text() for label in ax.get_yticklabels()] == ["(missing)", BAD_MATH, "b"]
    assert np.allclose(ax.lines[0].get_xdata(), table["share"])
    assert np.allclose(
        np.array(ax.collections[0].get_segments())[..., 0], table[["lower", "upper"]]
    )


def test_a_timeline_has_a_band_on_a_true_axis(model):
    ax, table = plots.prevalence_chart(model, "time", [0]), model.prevalence("time")
    table = table[table["topic"] == 0]
    assert np.allclose(ax.lines[0].get_ydata(), table["share"])
    assert list(pd.DatetimeIndex(ax.lines[0].get_xdata()).year) == [2020] * 6
    heights = ax.collections[0].get_paths()[0].vertices[:, 1]
    assert set(heights) == {*table["lower"], *table["upper"]}


def test_clusters_without_documents_are_gaps(model):
    shares = plots.prevalence_chart(model, "time:week", [0]).lines[0].get_ydata()
    assert np.isnan(shares).tolist() == [False] * 5 + [True] * 2


def test_many_levels_are_cut_to_the_largest_and_the_axis_says_so(model):
    ax = plots.prevalence_chart(model, "author")
    assert len(ax.get_yticks()) == 30 and "30 largest of 50" in ax.get_ylabel()


def test_a_given_table_is_drawn_on_given_axes(model):
    ax, table = plt.subplots()[1], model.prevalence("author").query("cluster in ['7', '8']")
    assert plots.prevalence_chart(model, "author", table=table, ax=ax) is ax
    assert [label.get_text() for label in ax.get_yticklabels()] == ["7", "8"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(("dsk",), "must be one of"), (("time", [2]), "from 0 to 1"), (("time", []), "empty")],
)
def test_bad_arguments(model, arguments, message):
    with pytest.raises(ValueError, match=message):
        plots.prevalence_chart(model, *arguments)
