import re

import numpy as np
import pandas as pd
import pytest
from commands import posts

from hmdp_core import HMDP, Category, Timeline
from hmdp_core.report import Results, Source, content, page
from hmdp_core.report.findings import Findings
from hmdp_core.report.typical import typical_documents


def results_of(data, columns=("desk",)):
    model = HMDP(2, [*map(Category, columns)], max_iter=60, random_state=0).fit(data["body"], data)
    source = Source("posts", data["body"], data[[*columns]])
    return Results(model, source, model.count_words(data["body"]))


def text_of(results):
    html = page.render(results, "Posts")
    return " ".join(
        re.sub("<[^>]*>", "", html[html.index("<main") : html.index("</main>")]).split()
    )


@pytest.mark.parametrize(
    ("columns", "sentences"),
    [
        (["desk"], ["desk explains ", "desk matters category"]),
        (["dice"], ["No context clearly tells", "dice does not clearly matter"]),
        (["dice", "desk"], ["desk explains ", "desk matters category", "dice does not"]),
        (["desk", "rank"], ["desk matters, but adds nothing", "rank matters, but adds nothing"]),
    ],
)
def test_the_page_says_in_words_which_contexts_matter(columns, sentences):
    data = posts(600).assign(dice=np.random.default_rng(0).integers(6, size=600))
    text = text_of(results_of(data, columns))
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


def test_a_page_keeps_to_its_size_and_pools_the_groups_that_it_leaves_out(monkeypatch):
    monkeypatch.setattr(content, "MOST_BYTES", 1_000)
    data = posts(600)
    data["desk"] = ["sport"] * 100 + [f"author {n}" for n in range(400)] + ["law"] * 100
    results = results_of(data)
    found = content.content_of(results, results.topics, Findings([], [], 0), None)
    (view,) = found["covariates"][0]["views"]
    assert {"sport", "law"} < {*view["labels"]} and len(view["labels"]) < 20
    assert view["omitted"] == view["documents"][-1] == 402 - len(view["labels"])
    assert sum(view["documents"]) == 600


def test_a_finding_needs_a_group_of_some_size():
    data = posts(600).assign(desk=["few"] * 19 + ["A", "B", "C"] * 193 + ["A"] * 2)
    assert "No difference or trend survives" in text_of(results_of(data))
    data.loc[:40, "desk"] = "few"
    assert "where desk is few" in text_of(results_of(data))


def test_a_planted_trend_is_found_with_its_direction():
    data = posts(600)
    model = HMDP(2, [Timeline("time")], max_iter=60, random_state=0).fit(data["body"], data)
    source = Source("posts", data["body"], data[["time"]])
    text = text_of(Results(model, source, model.count_words(data["body"])))
    ways = dict(re.findall(r"\((\d)\) (rises|falls) with time", text))
    sport = model.transform(["goal match cup"] * 2, data[:2])[0].argmax()
    assert ways == {str(sport): "falls", str(1 - sport): "rises"}
