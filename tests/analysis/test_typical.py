import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from hmdp_core import HMDP, Category, text
from hmdp_core.analysis.typical import typical_rows

SPORT = "goal match cup team coach league striker keeper pitch referee".split()  # noqa: SIM905
LAW = "vote law bill senate court judge motion clause statute veto".split()  # noqa: SIM905


def written(words, length, rng):
    return " ".join(rng.choice(words, length)) + "."


@pytest.fixture(scope="module")
def posts():
    rng = np.random.default_rng(0)
    texts = [written(words, 5, rng) for words in [SPORT, LAW] * 100]
    return pd.DataFrame({"text": texts, "desk": ["A", "B"] * 100})


@pytest.fixture(scope="module")
def model(posts):
    model = HMDP(2, [Category("desk")], random_state=0).fit(posts["text"], posts)
    return model.curate(names={int(model.transform(["goal"], posts[:1]).argmax()): "Sport"})


def test_rows_are_chosen_by_share_without_luck_repeats_or_a_second_passage():
    spans = [(0, 2), (10, 40), (11, 41), (50, 80), (80, 110), (0, 0), (110, 140), (140, 170)]
    counts = sparse.csr_array([[int(a <= word < b) for word in range(170)] for a, b in spans])
    first = np.array([0.99, 0.95, 0.94, 0.9, 0.85, 1, 0.1, 0.05])
    shares = np.column_stack([first, 1 - first])
    assert typical_rows(shares, counts, [0, 1], 3) == [[1, 3, 4], [7, 6]]
    assert typical_rows(shares, counts, [0], 2, np.array([0, 1, 2, 3, 3, 4, 5, 6])) == [[1, 3]]
    assert typical_rows(shares, counts, [0], 2, np.array([0, 1, 1, 1, 3, 4, 5, 6])) == [[1, 4]]


def test_positions_shares_and_texts_belong_together(model, posts):
    found = model.typical_documents("Sport", posts["text"].set_axis(posts.index[::-1]), posts)
    shares = model.transform(posts["text"], posts)[found["position"]].max(axis=1)
    assert len(found) == 5
    assert np.allclose(found["share"], shares)
    assert found["share"].is_monotonic_decreasing
    assert found["text"].tolist() == posts["text"][found["position"]].tolist()
    counted = model.typical_documents("Sport", model.count_words(posts["text"]), posts)
    pd.testing.assert_frame_equal(counted, found[["position", "share"]])


def test_it_needs_no_metadata_and_reads_an_iterator_once(model, posts):
    found = model.typical_documents("Sport", iter(posts["text"]))
    assert set(" ".join(found["text"]).replace(".", "").split()) <= set(SPORT)
    assert len(found) == 5
    assert model.typical_documents("Sport", ["unknown", None]).empty


@pytest.mark.parametrize("form", ["texts", "tokens", "passages"])
def test_a_long_document_is_quoted_once_where_it_has_the_topic(model, form):
    rng = np.random.default_rng(0)
    paragraphs = [written(words, 150, rng) for words in [LAW, LAW, SPORT[:5], LAW, SPORT[5:] + LAW]]
    table = pd.DataFrame({"text": [written(LAW, 600, rng), "\n\n".join(paragraphs)]})
    if form == "passages":
        table = text.passages(table, "text")
    if form == "tokens":
        table["text"] = table["text"].str.replace(".", "").str.split()
    (quote,) = model.typical_documents("Sport", table["text"], table)["text"]
    assert quote == (paragraphs[2][:-1].split() if form == "tokens" else paragraphs[2])


@pytest.mark.parametrize(("topic", "n"), [("Sprot", 5), (2, 5), (0, 0), (0, 1_001)])
def test_bad_questions_are_refused(model, posts, topic, n):
    with pytest.raises(ValueError, match="topic|n must"):
        model.typical_documents(topic, posts["text"], n=n)
