import json
import re

import numpy as np
import pandas as pd
from commands import posts, table

from hmdp_core import HMDP, Category
from hmdp_core.report import Results, Source, page, write_results
from hmdp_core.report.typical import typical_documents


def results_of(data, n_topics=2):
    model = HMDP(n_topics, [Category("desk")], max_iter=24, random_state=0).fit(data["body"], data)
    source = Source("posts", data["body"], data[["desk"]])
    return Results(model, source, model.count_words(data["body"]))


def test_empty_topics_are_left_out(tmp_path):
    results = results_of(posts(), 3)
    results.model.topic_shares_ = np.array([0.5, 0, 0.5])
    write_results(tmp_path, results, "Posts")
    html = (tmp_path / "report.html").read_text("utf-8")
    assert sorted(re.findall(r'id="topic-(\d)"', html)) == ["0", "2"]
    assert (
        {*table("topics", tmp_path)["topic"]} == {*table("prevalence", tmp_path)["topic"]} == {0, 2}
    )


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
