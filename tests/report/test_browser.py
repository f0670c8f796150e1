"""The report in Chromium."""

import re

import pandas as pd
import pytest
from commands import fit_words, posts, sport_topic, succeeds, table

HOSTILE = "</script><img src=x onerror=alert(1)><!--$&{{7*7}}"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Results with every kind of chart, and markup wherever a user's text can go."""
    folder, data = tmp_path_factory.mktemp("report"), posts()
    data["body"] = [[*text.split(), HOSTILE[:30]] for text in data["body"]]
    data = data.assign(
        key=HOSTILE, age=range(120), **{HOSTILE: data["desk"].replace("EU", HOSTILE)}
    )
    file = folder / "a&amp;b.jsonl"
    data.to_json(file, orient="records", lines=True, date_format="iso")
    options = "--timeline time --cycle time:week --place lat,lon --ordinal age --id key".split()
    more = ["--title", HOSTILE, "--own-words", HOSTILE]
    succeeds(*fit_words(file, folder), *options, "--category", HOSTILE, *more)
    return folder


@pytest.fixture
def visit(browser):
    """Opens a report. Any message, dialogue or further request fails the test."""
    events = []

    def open_page(folder, width=1100, **options):
        page = browser.new_page(viewport={"width": width, "height": 900}, **options)
        url = (folder / "report.html").as_uri()
        for event in ("console", "pageerror", "dialog"):
            page.on(event, events.append)
        page.on("request", lambda request: request.url == url or events.append(request))
        page.goto(url)
        return page

    yield open_page
    for context in browser.contexts:
        context.close()
    assert not events


def chart(page, topic, kind):
    article = page.locator(f"#topic-{topic}")
    article.scroll_into_view_if_needed()
    found = article.locator(f"svg[data-kind={kind}]").last
    found.locator("circle").first.wait_for(state="attached")
    return found


@pytest.mark.parametrize(("width", "scheme"), [(1100, "light"), (340, "dark")])
def test_charts_are_drawn_and_markup_stays_text(visit, folder, width, scheme):
    # Without its policy, to show that the escaping holds by itself.
    page = visit(folder, width, color_scheme=scheme, bypass_csp=True)
    for kind in ("line", "cycle", "levels", "map"):
        assert chart(page, 0, kind).bounding_box()["height"] > 50
    assert page.title() == page.inner_text("h1") == HOSTILE
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)
    for place in (
        "#contexts table",
        "details",
        "#own-words",
        "#methods",
        "#topic-0 .charts",
        "#topic-0 small",
    ):
        assert HOSTILE in page.locator(place).first.text_content()
    assert HOSTILE[:30] in page.inner_text("#topic-0 .words")
    assert "a&amp;b.jsonl" in page.inner_text("header")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    paper = page.evaluate("getComputedStyle(document.body).backgroundColor")
    assert (int(re.search(r"\d+", paper)[0]) < 128) == (scheme == "dark")


def test_the_charts_show_the_tables_numbers(visit, folder):
    page, topic = visit(folder), sport_topic(folder)
    rows = table("prevalence", folder).query("topic == @topic").set_index("cluster")
    for kind, dots, label in [("levels", ".dot", "NA"), ("cycle", ".dot >> nth=1", "Thu 00:00")]:
        chart(page, topic, kind).locator(dots).first.hover(force=True)
        shown, numbers, size = page.inner_text("#tip").splitlines()
        expected = 100 * rows.loc[label, ["share", "lower", "upper"]]
        assert (shown, size) == (label, f"{rows.loc[label, 'documents']} documents")
        assert [*map(float, re.findall(r"[\d.]+", numbers))] == pytest.approx([*expected], abs=0.08)
    regions = chart(page, topic, "map").locator("svg circle")
    dots = regions.evaluate_all("all => all.map(dot => [dot.cx.baseVal.value, dot.style.fill])")
    assert "warm" in min(dots)[1] and "accent" in max(dots)[1]  # Koblenz is west of Sydney


def test_the_page_opens_with_the_importance_and_its_bars_are_to_scale(visit, folder):
    page, rows = visit(folder), table("importance", folder).set_index("context")
    assert page.locator("section").first.get_attribute("id") == "contexts"
    shown = page.locator(".importance tbody tr").all()
    scale = shown[0].locator("i").bounding_box()["width"] / rows["share"].max()
    ranked = rows.loc[page.locator(".importance b").all_text_contents()]
    assert len(ranked) == len(rows) and ranked["share"].is_monotonic_decreasing
    for line, (_, row) in zip(shown, ranked.iterrows(), strict=True):
        numbers = re.findall(r"[\d.]+", " ".join(line.locator(".number").all_inner_texts()))
        assert [*map(float, numbers)] == pytest.approx([*100 * row], abs=0.051)
        bar, whisker = (line.locator(tag).bounding_box() for tag in "iu")
        drawn = [bar["width"], whisker["x"] - bar["x"], whisker["x"] + whisker["width"] - bar["x"]]
        assert drawn == pytest.approx([*scale * row.iloc[:3]], abs=2.5)


def test_the_filter_finds_a_topic(visit, folder):
    page = visit(folder)
    page.fill("#filter", "zebra")
    assert page.is_visible("#no-match") and not page.locator("article:visible").count()
    page.fill("#filter", "GOAL")
    assert page.is_visible(f"#topic-{sport_topic(folder)}")


@pytest.mark.parametrize(
    "columns",
    [
        {"time": ["2020-01-01"], "lat": [90], "lon": [0]},
        {"time": ["2020-01-01 10:00:01", "2020-01-01 10:00:02"], "lat": [1, 1.001],
         "lon": [179.999, -179.999]},
        {"time": ["1700-01-01", "2020-01-01", None], "lat": [None] * 3, "lon": [1] * 3},
    ],
)  # fmt: skip
def test_odd_tables_print_whole(visit, tmp_path, columns):
    pd.DataFrame(columns).assign(body="goal cup").to_csv(tmp_path / "odd.csv", index=False)
    options = "--timeline time --cycle time:month --place lat,lon --ordinal lat".split()
    succeeds(*fit_words(tmp_path / "odd.csv", tmp_path), *options)
    page = visit(tmp_path, bypass_csp=True)
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    drawn = page.locator("figure > svg").evaluate_all("all => all.map(svg => svg.innerHTML)")
    assert len(drawn) >= 3 and all("<circle" in svg and "NaN" not in svg for svg in drawn)
