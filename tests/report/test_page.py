import json
import re

import numpy as np
import pandas as pd
import pytest
from commands import posts

from hmdp_core import HMDP, Category
from hmdp_core.report import Results, Source, page
from hmdp_core.report.typical import typical_documents


def results_of(data, columns=("desk",)):
    model = HMDP(2, [*map(Category, columns)], max_iter=60, random_state=0).fit(data["body"], data)
    source = Source("posts", data["body"], data[[*columns]])
    return Results(model, source, model.count_words(data["body"]))


@pytest.mark.parametrize(
    ("columns", "sentences"),
    [
        (["desk"], ["desk explains ", "desk matters category"]),
        (["dice"], ["No context clearly tells", "dice does not clearly matter"]),
        (["dice", "desk"], ["desk has the largest", "desk matters category", "dice does not"]),
        (["desk", "rank"], ["desk matters, but adds nothing", "rank matters, but adds nothing"]),
    ],
)
def test_the_page_says_in_words_which_contexts_matter(columns, sentences):
    data = posts(600).assign(dice=np.random.default_rng(0).integers(6, size=600))
    html = page.render(results_of(data, columns), "Posts")
    text = " ".join(re.sub("<[^>]*>", "", html[html.index("<main>") :]).split())
    assert [one for one in sentences if one not in text] == []
    assert ("Beyond the others" in text) == (len(columns) > 1)


def test_reposts_count_once_in_the_overall_share_as_in_the_charts():
    rng, desks = np.random.default_rng(0), ["A", "B"] * 200
    texts = [" ".join(f"{desk}w{n}" for n in rng.integers(60, size=12)) for desk in desks]
    data = pd.DataFrame({"body": texts + texts[:1] * 400, "desk": "all"})
    results = results_of(data)
    assert results.shares.mean(axis=0).max() > 0.7
    np.testing.assert_allclose(results.overall, 0.5, atol=0.02)
    np.testing.assert_allclose(results.overall, results.prevalence["desk"]["share"], atol=0.01)


def test_typical_documents_are_no_reposts_and_not_empty():
    texts = ["goal match team cup"] * 30 + ["goal coach", ""] + ["vote law"] * 30
    results = results_of(pd.DataFrame({"body": texts, "desk": ["A"] * 32 + ["B"] * 30}))
    found = [[one.text for one in some] for some in typical_documents(results, results.topics)]
    assert sorted(found) == [["goal match team cup", "goal coach"], ["vote law"]]


def test_of_many_levels_a_chart_shows_the_surely_high():
    data = posts(600)
    data["desk"] = ["sport"] * 100 + [f"author {n}" for n in range(400)] + ["law"] * 100
    html = page.render(results_of(data), "Posts")
    (chart,) = json.loads(re.search(r'application/json">(.*)</script>', html)[1])["charts"]
    shown = [{chart["labels"][row] for row in rows} for rows in chart["rows"]]
    assert chart["total"] == 402 and [*map(len, shown)] == [12, 12]
    assert "law" in shown[0] - shown[1] and "sport" in shown[1] - shown[0]


def test_a_page_keeps_to_its_size(monkeypatch):
    monkeypatch.setattr(page, "MOST_POINTS", 20)
    html = page.render(results_of(posts()), "Posts")
    assert html.count('class="charts"') == 1 and "only the 1 largest" in html
