"""How the report looks and behaves, in Chromium and Firefox."""

import io
import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from commands import fit_words, page_data, posts, succeeds
from matplotlib.image import imread
from reading import dots, figure, go, press, saved, saved_table, settle, simulated, traces

HOSTILE = "=</script><img src=x onerror=alert(1)><a href='x'>%{y}<!--$&{{7*7}}"
VIEWS = "findings topic compare effects wording own-words curate methods".split()
ENGINES = ["chromium", "firefox"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Results with every view, and markup wherever a user's text can go."""
    folder, data = tmp_path_factory.mktemp("report"), posts(240)
    data["body"] = [[*text.split(), HOSTILE[:30]] for text in data["body"]]
    data = data.assign(key=HOSTILE, age=range(240), odd=["a", HOSTILE] * 120)
    data[HOSTILE] = data["desk"].replace("EU", HOSTILE)
    file = folder / "a&amp;b.jsonl"
    data.to_json(file, orient="records", lines=True, date_format="iso")
    options = "--timeline time --cycle time:week --place lat,lon --ordinal age --id key".split()
    more = ["--title", HOSTILE, "--own-words", HOSTILE, "--category", HOSTILE]
    asked = ["--effect", "odd + age", "--wording", f"odd=a,{HOSTILE}"]
    succeeds(*fit_words(file, folder), *options, *more, *asked)
    return folder


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(("width", "scheme"), [(1200, "light"), (360, "dark")])
def test_every_view_is_drawn_and_markup_stays_text(visit, folder, engine, width, scheme):
    # Once without its policy, to show that the escaping holds by itself.
    options = {"bypass_csp": True} if (engine, scheme) == ("chromium", "dark") else {}
    page = visit(folder, engine, width, scheme, **options)
    assert page.title() == page.inner_text("h1") == HOSTILE
    assert "a&amp;b.jsonl" in page.inner_text("header")
    go(page, "curate")
    page.locator("#editor input[type=text]").first.fill(HOSTILE)
    for view in VIEWS:
        page.click(f"nav a[href='#{view}']")
        settle(page)
        assert page.locator("main > section:visible").evaluate_all("x => x.map(y => y.id)") == [
            view
        ]
        assert HOSTILE[:20] in page.locator(f"#{view}").text_content(), view
        assert page.locator("img, svg a").count() == 0 and page.locator("script").count() == 4
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), view
        for plot in page.locator(".plot:visible").all():
            assert plot.locator(".point").count() and "NaN" not in plot.inner_html(), view
    go(page, "topic")
    assert page.locator("figure:visible").count() == 10
    assert HOSTILE[:8] in "".join(figure(page, "share by odd").locator("text").all_text_contents())
    paper = page.evaluate("getComputedStyle(document.body).backgroundColor")
    ink = page.locator(".plot:visible text").first.evaluate("one => one.style.fill")
    dark = [int(re.search(r"\d+", colour)[0]) < 128 for colour in (paper, ink)]
    assert dark == [scheme == "dark", scheme == "light"]


@pytest.mark.parametrize("engine", ENGINES)
def test_a_chart_saves_on_white_with_its_title_and_axes(visit, fitted, engine):
    page = visit(fitted, engine, 400, "dark")
    go(page, "topic")
    for name, axis in [("share by desk", "Share of the topic"), ("share by place", "Latitude")]:
        chart = figure(page, name)
        text = " ".join(ElementTree.fromstring(saved(chart, "SVG")).itertext())
        assert chart.locator("figcaption b").inner_text() in text and axis in text
        picture = imread(io.BytesIO(saved(chart, "PNG")))
        assert picture.shape[1] == 1600 and (picture[0, 0] == 1).all()
        assert picture[10:60, :, :3].min() < 0.3  # the title


def test_a_saved_table_holds_no_formula(visit, folder):
    page = visit(folder)
    go(page, "topic")
    assert {*saved_table(figure(page, "share by odd")).index} == {"a", f"'{HOSTILE}"}


def test_the_keyboard_reaches_every_charts_table(visit, fitted):
    page = visit(fitted)
    page.focus("nav a[href='#topic']")
    page.keyboard.press("Enter")
    settle(page)
    for _ in range(80):
        page.keyboard.press("Tab")
        if page.evaluate("document.activeElement.ariaExpanded") == "false":
            page.keyboard.press("Enter")
    charts = page.locator("figure:visible").all()
    assert len(charts) == 4
    for chart in charts:
        table = chart.get_by_role("table", name=chart.locator("figcaption b").inner_text())
        assert table.get_by_role("rowheader").count() == len(saved_table(chart)) > 1


def test_the_search_finds_several_words_or_a_number_and_is_never_unseen(visit, fitted):
    page, topics = visit(fitted), page_data(fitted)["topics"]
    law = next(one["number"] for one in topics if one["words"][0][0].startswith("law"))
    page.fill("#filter", str(law))
    assert page.locator(".tiles a").get_attribute("href") == f"#topic-{law}"
    page.fill("#filter", "LAWA lawo")
    assert page.locator(f".tiles a[href='#topic-{law}'] mark").all_inner_texts() == ["lawa", "lawo"]
    page.fill("#filter", "zebra")
    go(page, "topic")
    page.go_back()
    assert "0 of 4 topics match" in page.inner_text("#matches")
    press(page, "Show all")
    assert page.locator(".tiles a").count() == 4


@pytest.mark.parametrize("engine", ENGINES)
def test_a_map_has_borders_and_names_and_zooms(visit, fitted, engine):
    page = visit(fitted, engine)
    go(page, "topic")
    chart = figure(page, "share by place")

    def span():
        return np.ptp(chart.locator(".plot").evaluate("plot => plot.layout.xaxis.range"))

    *_, borders, _, names = traces(chart)
    assert len(borders["x"]) > 100 and "Frankfurt am Main" in names["text"]
    before = span()
    press(chart, "Zoom in")
    assert span() == pytest.approx(before / 2)
    press(chart, "Reset the map")
    assert span() == pytest.approx(before)


def test_any_level_can_be_found_and_long_names_differ(visit, tmp_path):
    long = [f"Committee on the Environment, Public Health and Food Safety, {n} reading"
            for n in ("first", "second", "third", "fourth")]  # fmt: skip
    levels = [*long, *(f"desk {n}" for n in range(47))]
    simulated(510).assign(desk=levels * 10).to_csv(file := tmp_path / "posts.csv", index=False)
    succeeds(*fit_words(file, tmp_path), "--category", "desk")
    page = visit(tmp_path, width=400)
    go(page, "topic")
    chart = figure(page, "share by desk")
    assert {*saved_table(chart).index} == {*levels}
    chart.get_by_role("searchbox").fill("committee")
    assert len({*chart.locator(".ytick").all_text_contents()}) == 4


def test_a_gap_stays_a_gap_and_an_outlier_is_named(visit, tmp_path):
    data = simulated()
    data["time"] += pd.to_timedelta((data["time"].dt.year - 2021) * 730, "D")  # 2021 and 2024
    data.loc[0, "time"] = pd.Timestamp("1970-01-01")
    data.to_csv(file := tmp_path / "posts.csv", index=False)
    succeeds(*fit_words(file, tmp_path), "--timeline", "time")
    page = visit(tmp_path)
    assert re.search("1 document far from all the others, such as 1970", page.inner_text("aside"))
    go(page, "topic")
    chart = figure(page, "share by time")
    line = " ".join(x[:4] if x else "|" for x in traces(chart)[2]["x"])
    assert [{*run.split()} for run in line.split("|")] == [{"2021"}, {"2024"}, set()]
    chart.get_by_label("Draw the outliers").check()
    assert dots(chart)[0]["x"][0].startswith("1970")


def test_print_is_short_and_whole_whatever_was_searched(visit, fitted):
    page = visit(fitted)
    page.fill("#filter", "zebra")
    n_findings = page.locator("a[data-chart]").count()
    go(page, "curate")
    assert 2 <= page.pdf().count(b"/Type /Page\n") <= 6
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.locator("#printed tbody tr:visible").count() == 4
    assert page.locator("#printed figure:has(figcaption):has(.point)").count() == n_findings > 1
    assert page.is_visible(".findings") and page.is_visible(".citable")


@pytest.mark.parametrize(
    "columns",
    [
        {"time": ["2020-01-01"], "lat": [90], "lon": [0]},
        {"time": ["2020-01-01 10:00:01", "2020-01-01 10:00:02"], "lat": [1, 1.001],
         "lon": [179.999, -179.999]},
        {"time": ["1700-01-01", "2020-01-01", None], "lat": [None] * 3, "lon": [1] * 3},
    ],
)  # fmt: skip
def test_odd_tables_are_drawn(visit, tmp_path, columns):
    pd.DataFrame(columns).assign(body="goal cup").to_csv(tmp_path / "odd.csv", index=False)
    options = "--timeline time --cycle time:month --place lat,lon --ordinal lat".split()
    succeeds(*fit_words(tmp_path / "odd.csv", tmp_path), *options)
    page = visit(tmp_path)
    go(page, "compare")
    go(page, "topic")
    drawn = [plot.inner_html() for plot in page.locator(".plot:visible").all()]
    assert len(drawn) >= 3 and all('class="point' in svg and "NaN" not in svg for svg in drawn)
