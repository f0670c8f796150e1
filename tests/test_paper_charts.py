"""The charts for print draw their tables, fit their sheets, and follow a model's curation."""

from itertools import combinations

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from matplotlib.text import Text

from hmdp_core import HMDP, Category, Place, Tags, Timeline, evaluation, plots

BAD_MATH = "$x^$"  # matplotlib fails to draw this as a formula
LONG = "Foreign RELATIONS, treaties and the settlement of claims against other powers"
THEMES = ["goal", "law", "flu", "rain"]


@pytest.fixture(autouse=True)
def no_window():
    plt.switch_backend("agg")
    yield
    plt.close("all")


@pytest.fixture(scope="module")
def posts():
    rng, size = np.random.default_rng(0), 400
    theme = rng.choice(4, size, p=[0.2, 0.2, 0.2, 0.4])
    table = pd.DataFrame({"lat": 10.0 * theme + rng.random(size), "lon": rng.random(size)})
    table["text"] = [[f"{THEMES[k]}{word}" for word in rng.integers(4, size=8)] for k in theme]
    table[BAD_MATH] = table["desk"] = np.where(rng.random(size) < 0.2 + theme / 5, BAD_MATH, "b")
    table["year"] = rng.choice([1990, 1991, 1992, 2000, 2010, 2011], size)
    table["time"] = pd.to_datetime(table["year"].astype(str), utc=True)
    table["authors"] = rng.choice(["Ann", "Bo", "Ann; Bo"], size)
    return table


@pytest.fixture(scope="module")
def plain(posts):
    contexts = [Place("lat", "lon", n_clusters=4), Tags("authors"), Timeline("year")]
    return HMDP(4, contexts, random_state=0, merge_topics=False).fit(posts["text"], posts)


@pytest.fixture(scope="module")
def number(plain):
    return {word[:-1]: topic for topic, word in plain.top_words(1)[1].items()}


@pytest.fixture(scope="module")
def model(plain, number):
    """It shows two topics. The largest is hidden."""
    merge = [[number["law"], number["flu"]]]
    return plain.curate({number["goal"]: BAD_MATH}, merge, [number["rain"]])


def simulated(n_topics):
    """Tables as ``effects``, ``trend`` and ``topic_correlations`` give them, with long names."""
    rng = np.random.default_rng(n_topics)
    topics = pd.DataFrame({"topic": range(n_topics)})
    topics["name"] = [f"{k} {BAD_MATH} {LONG}"[: rng.integers(8, 90)] for k in range(n_topics)]
    effects = topics.assign(term=LONG, estimate=rng.normal(0, 0.02, n_topics))
    effects = effects.eval("lower = estimate - 0.01\nupper = estimate + 0.02")
    effects["q"] = rng.random(n_topics) / 10
    times = pd.DataFrame({"time": pd.date_range("2014-02-01", periods=12, freq="40D")})
    trend = topics.merge(pd.DataFrame({"party": [LONG, BAD_MATH]}), "cross").merge(times, "cross")
    trend["share"] = rng.uniform(0.02, 0.1, len(trend))
    trend = trend.eval("lower = share - 0.01\nupper = share + 0.02")
    r = np.corrcoef(rng.normal(size=(n_topics, 30)))
    return effects, trend, pd.DataFrame(r, topics["name"], topics["name"])


def drawn(chart):
    """The texts that reach the page, with their boxes."""
    seen, draw = {}, Text.draw

    def spy(text, renderer):
        if text.get_visible() and text.get_text():
            seen[text] = text.get_window_extent(renderer)
        draw(text, renderer)

    chart.figure.draw_without_rendering()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Text, "draw", spy)
        chart.figure.draw(chart.figure.canvas.get_renderer())
    return [(text.get_text(), box) for text, box in seen.items()]


def words_on(chart):
    return " ".join(text for text, _ in drawn(chart))


def assert_clean(chart):
    texts, page = drawn(chart), chart.figure.bbox.padded(1)
    for text, box in texts:
        assert page.contains(*box.min) and page.contains(*box.max), text
    for (one, first), (other, second) in combinations(texts, 2):
        assert not first.padded(-1).overlaps(second.padded(-1)), (one, other)


@pytest.mark.parametrize(("n_topics", "width"), [(3, 3.3), (3, 6.5), (20, 3.3), (50, 6.5)])
def test_no_text_is_clipped_or_overlaps(n_topics, width):
    effects, trend, correlations = simulated(n_topics)
    assert_clean(plots.effects_chart(effects, width=width))
    assert_clean(plots.correlation_chart(correlations, width=width))
    assert_clean(plots.trend_chart(trend, range(min(n_topics, 5)), width=width))


def test_two_charts_share_a_figure():
    effects, _, correlations = simulated(8)
    left, right = plt.subplots(1, 2, figsize=(9, 4), layout="constrained")[1]
    plots.effects_chart(effects, ax=left)
    assert_clean(plots.correlation_chart(correlations, ax=right))


def test_effects_are_sorted_in_percentage_points_and_filled_by_q():
    table = simulated(20)[0].drop(columns="name")
    ax, table = plots.effects_chart(table), table.sort_values("estimate", ascending=False)
    labels = [label.get_text() for label in ax.get_yticklabels()]
    assert labels == [f"Topic {k}" for k in table["topic"]]
    for line, bars, found in zip(ax.lines, ax.collections, [True, False], strict=False):
        rows = table.iloc[line.get_ydata()]
        assert len(rows) == ((table["q"] < 0.05) == found).sum()
        assert ((rows["q"] < 0.05) == found).all()
        assert (line.get_markerfacecolor() == line.get_color()) == found
        assert np.allclose(line.get_xdata(), 100 * rows["estimate"])
        assert np.allclose(np.array(bars.get_segments())[..., 0], 100 * rows[["lower", "upper"]])


def test_too_many_topics_are_cut_and_the_chart_says_so():
    effects, _, correlations = simulated(70)
    assert "50 largest effects of 70" in plots.effects_chart(effects).get_ylabel()
    assert "25 of 70" in words_on(plots.correlation_chart(correlations, width=3.3))


def test_a_trend_has_a_dashed_line_and_a_band_for_each_group(model, posts):
    table = model.trend("desk * time", "time", posts["text"], posts, by="desk")
    (ax,) = plots.trend_chart(table, [BAD_MATH]).axes
    assert [line.get_linestyle() for line in ax.lines] == ["-", "--"]
    groups = table[table["name"] == BAD_MATH].groupby("desk", observed=True)
    for line, band, (_, rows) in zip(ax.lines, ax.collections, groups, strict=True):
        assert np.allclose(line.get_ydata(), 100 * rows["share"])
        assert set(band.get_paths()[0].vertices[:, 1]) == {*100 * rows.lower, *100 * rows.upper}
    assert "2000" in words_on(ax)


def test_a_factor_gets_points_with_bars(model, posts):
    table = model.trend("year", "year", posts["text"], posts.astype({"year": "category"}))
    (ax,) = plots.trend_chart(table, [BAD_MATH], model).axes
    assert [label.get_text() for label in ax.get_yticklabels()][2:4] == ["1992", "2000"]
    assert np.allclose(ax.lines[0].get_xdata(), 100 * table[table["name"] == BAD_MATH]["share"])


def test_wording_shows_the_surest_words_of_each_side_as_ratios():
    table = pd.DataFrame({"word": [BAD_MATH, "b", "c", "d"], "p": [0.001, 0.5, 0.4, 0.002]})
    table = table.assign(estimate=np.log([4, 9, 0.1, 0.5]), lower=-9, upper=8, q=table["p"])
    table.attrs = {"topic": LONG, "groups": (BAD_MATH, LONG)}
    ax = plots.wording_chart(table, n_words=1, width=3.3)
    assert [label.get_text() for label in ax.get_yticklabels()] == [BAD_MATH, "d"]
    spell = ax.xaxis.get_major_formatter()
    assert [spell(x, 0) for x in ax.lines[0].get_xdata()] == ["4", "1/2"]
    assert_clean(ax)


def test_each_circle_is_the_correlation_of_its_row_and_column():
    names = list("abcdef")
    r = pd.DataFrame(np.corrcoef(np.random.default_rng(0).normal(size=(6, 9))), names, names)
    ax = plots.correlation_chart(r)
    order, ratios = [text.get_text() for text in ax.texts], []
    for sign, circles in zip([1, -1], ax.collections[-2:], strict=True):
        for (x, y), area in zip(circles.get_offsets(), circles.get_sizes(), strict=True):
            ratios.append(sign * r.loc[order[int(x)], order[int(y)]] / area)
    assert len(ratios) == 15 and ratios[0] > 0 and np.allclose(ratios, ratios[0])


def test_a_file_needs_no_pyplot_and_is_vector_graphics(tmp_path):
    before = dict(plt.rcParams)
    charts = plots.effects_chart, plots.trend_chart, plots.correlation_chart
    for chart, table in zip(charts, simulated(2), strict=True):
        chart(table, file=tmp_path / "chart.svg")
        assert "<image" not in (tmp_path / "chart.svg").read_text("utf-8")
    with PdfPages(tmp_path / "charts.pdf") as pages:
        plots.effects_chart(simulated(2)[0], file=pages)
        assert pages.get_pagecount() == 1
    ax = Figure().subplots()
    assert plots.effects_chart(simulated(2)[0], ax=ax) is ax
    assert not plt.get_fignums() and dict(plt.rcParams) == before


CHARTS = {
    "effects": lambda m, t: plots.effects_chart(m.effects("desk", t["text"], t), model=m),
    "trend": lambda m, t: plots.trend_chart(m.trend("year", "year", t["text"], t), model=m),
    "correlations": lambda m, t: plots.correlation_chart(m.topic_correlations(t["text"], t), m),
    "tags": lambda m, _: plots.prevalence_chart(m, "authors"),
    "atlas": plots.topic_atlas,
    "leading": plots.leading_topic_map,
}


@pytest.mark.parametrize("chart", CHARTS)
def test_charts_show_names_and_no_hidden_or_merged_topic(chart, model, posts, number):
    shown = words_on(CHARTS[chart](model, posts))
    assert BAD_MATH in shown and f"{number['law']}: " in shown
    assert "goal" not in shown and "rain" not in shown and f"{number['flu']}: " not in shown


def test_a_map_finds_a_topic_by_its_name_or_by_a_part(model, plain, posts, number):
    named = plots.topic_map(model, posts, BAD_MATH)
    same = plots.topic_map(plain, posts, number["goal"])
    assert named.get_title() == BAD_MATH
    assert np.ma.allclose(named.images[0].get_array(), same.images[0].get_array())
    assert plots.topic_map(model, posts, number["flu"]).get_title().startswith(f"{number['law']}:")
    with pytest.raises(ValueError, match="is hidden"):
        plots.topic_map(model, posts, number["rain"])


def test_stability_has_the_names_of_the_first_model(model, plain, number):
    table = evaluation.stability([model, plain])
    assert table["name"].to_dict() == {number["goal"]: BAD_MATH, number["law"]: ""}
    assert table.loc[number["goal"], "match_1"] == number["goal"]


def test_prevalence_of_tags_any_column_and_a_new_context(model, posts):
    def chart(name, called=None):
        table = model.prevalence(name, posts["text"], posts)
        ax = plots.prevalence_chart(model, called or name, [BAD_MATH], table=table)
        assert words_on(ax)
        return ax, table[table["name"] == BAD_MATH]["share"]

    for name, labels in ("authors", ["Ann", "Bo"]), (BAD_MATH, [BAD_MATH, "b"]):
        ax, shares = chart(name)
        assert [label.get_text() for label in ax.get_yticklabels()] == labels
        assert np.allclose(ax.lines[0].get_xdata(), shares)
    assert len(chart(Category("year"))[0].get_yticks()) == 6
    ax, shares = chart("time")
    assert list(pd.DatetimeIndex(ax.lines[0].get_xdata()).year) == sorted(set(posts["year"]))
    assert np.allclose(ax.lines[0].get_ydata(), shares)
    for called in None, "year":  # the model's own "year" has other clusters
        ax, shares = chart(Timeline("year", n_clusters=2), called)
        assert np.allclose(ax.lines[0].get_xydata().T, [[1991, 2005.5], shares])


def test_bad_arguments_are_named(model):
    effects, trend, _ = simulated(3)
    two = pd.concat([effects.assign(term="a"), effects.assign(term="b")])
    for message, call in {
        "one of 'a', 'b', not None": lambda: plots.effects_chart(two),
        "one of 'a', 'b', not 'c'": lambda: plots.effects_chart(two, "c"),
        "no column 'term'": lambda: plots.effects_chart(trend),
        "no rows": lambda: plots.trend_chart(trend[:0]),
        "no topic is called 'War'": lambda: plots.trend_chart(trend, ["War"]),
        "no row for topic 0": lambda: plots.effects_chart(effects[1:], topics=[0]),
        "has topic 19": lambda: plots.effects_chart(simulated(20)[0], model=model),
        "width must be": lambda: plots.effects_chart(effects, width=600),
        "topics by the same topics": lambda: plots.correlation_chart(effects),
    }.items():
        with pytest.raises(ValueError, match=message):
            call()
    assert not plt.get_fignums()
