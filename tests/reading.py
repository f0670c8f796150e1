"""A reader of the report in a browser, and simulated posts for it."""

import base64
import io
import re

import numpy as np
import pandas as pd

THEMES = ["sport", "law", "food", "music"]
_KEEP_FILES = """() => {
    const make = URL.createObjectURL;
    window.nextFile = new Promise((keep) => (URL.createObjectURL = (blob) => {
        if (!blob.type.includes("svg")) keep(blob);  // Plotly draws a PNG from an SVG
        return make(blob);
    }));
}"""
_TAKE_FILE = """async () => {
    const reader = new FileReader();
    reader.readAsDataURL(await window.nextFile);
    await new Promise((done) => (reader.onload = done));
    return reader.result.split(",").pop();
}"""


def simulated(size=1_500, seed=0):
    """Four themes that share some words. Sport rises with time, and desk A writes on law."""
    rng = np.random.default_rng(seed)
    desk, days = rng.choice([*"ABCD"], size), rng.integers(730, size=size)
    odds = np.column_stack([0.3 + days / 300, 1 + 3 * (desk == "A"), np.ones((size, 2))])
    own = np.kron(np.eye(4), np.full(15, 0.8 / 15))
    words = [f"{theme}{letter}" for theme in [*THEMES, "any"] for letter in "abcdefghijklmno"]
    phi = np.column_stack([own, np.full((4, 15), 0.2 / 15)])
    return pd.DataFrame(
        {
            "body": [" ".join(rng.choice(words, 14, p=rng.dirichlet(x / 5) @ phi)) for x in odds],
            "desk": desk,
            "time": pd.Timestamp("2021-01-01") + pd.to_timedelta(days, "D"),
            "author": rng.integers(40, size=size).astype(str),
            "lat": (50 + rng.normal(size=size)).round(2),
            "lon": (8 + rng.normal(size=size)).round(2),
        }
    )


def settle(page):
    page.evaluate("async () => { for (let _ of 'abcd') await new Promise(requestAnimationFrame) }")


def go(page, address):
    page.evaluate("address => location.hash = address", address)
    settle(page)


def figure(page, title):
    return page.locator("figure:visible").filter(has=page.locator("figcaption", has_text=title))


def press(place, name):
    place.get_by_role("button", name=name, exact=True).click()


def saved(place, name):
    """The bytes of the file that a button saves."""
    page = getattr(place, "page", place)
    page.evaluate(_KEEP_FILES)
    press(place, name)
    return base64.b64decode(page.evaluate(_TAKE_FILE))


def saved_table(chart):
    return pd.read_csv(io.BytesIO(saved(chart, "CSV")), index_col=0, keep_default_na=False)


def by_topic(table):
    return table.set_axis([int(label.split()[0]) for label in table.index]).sort_index()


def numbers_in(text):
    return [float(one) for one in re.findall(r"[-+]?\d+(?:\.\d+)?", text.replace(",", ""))]


def traces(chart):
    """What Plotly has drawn."""
    return chart.locator(".plot").evaluate("plot => JSON.parse(JSON.stringify(plot.data))")


def dots(chart):
    """The marks that tell their numbers, without the triangles of cut intervals."""
    found = (one for one in traces(chart) if one.get("hovertext"))
    return [one for one in found if "symbol" not in one["marker"]]
