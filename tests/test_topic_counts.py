"""Scores over the number of topics."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer

from hmdp_core import HDP, HMDP, LDA, MGTM, Category, Embedding
from hmdp_core.evaluation import exclusivity
from hmdp_core.text import Reader
from hmdp_core.topic_counts import compare_topic_counts


@pytest.fixture(autouse=True)
def no_window():
    plt.switch_backend("agg")
    yield
    plt.close("all")


def simulated(n_topics, seed=0, size=600):
    rng = np.random.default_rng(seed)
    topics = rng.dirichlet(np.full(300, 0.05), n_topics)
    shares = rng.dirichlet(np.full(n_topics, 0.2), size)
    return sparse.csr_array(rng.multinomial(40, shares @ topics))


def as_texts(counts):
    words = np.array([f"w{column}x" for column in range(counts.shape[1])])
    return [" ".join(words.repeat(row)) for row in counts.toarray()]


@pytest.mark.parametrize(("planted", "seed"), [(4, 0), (8, 1), (8, 2)])
def test_the_scores_point_to_the_planted_number(planted, seed):
    model, counts = HMDP(max_iter=200, random_state=seed), simulated(planted, seed)
    table = compare_topic_counts(model, counts, n_topics=[2, 4, 8, 16], plot=False)
    assert table["topics_in_use"].tolist() == [2, 4, 8, 16]
    assert table["stability"].idxmax() == planted
    assert table["exclusivity"].diff().idxmin() == 2 * planted  # the first K that splits themes
    assert table.loc[planted, "perplexity"] < 1.01 * table["perplexity"].min()
    assert model.merge_topics and not hasattr(model, "vocabulary_") and not plt.get_fignums()


@pytest.fixture
def fitted_rows(monkeypatch):
    seen, fit = [], LDA.fit

    def spy(self, documents, metadata):
        seen.append(metadata)
        return fit(self, documents, metadata=metadata)

    monkeypatch.setattr(LDA, "fit", spy)
    return seen


@pytest.mark.parametrize("column", ["passage_of", "speech"])
def test_one_split_keeps_documents_and_reposts_on_one_side(column, fitted_rows):
    source = np.r_[:200, 50:100]
    table = pd.DataFrame({"source": source, column: np.arange(250) // 10})
    cluster = None if column == "passage_of" else column
    counts = simulated(3)[source]
    compare_topic_counts(LDA(max_iter=5), counts, table, [2, 3], False, cluster=cluster)
    first, second, *again = fitted_rows
    assert len(again) == 2 and first.equals(again[0]) and second.equals(again[1])
    assert not set(first[column]) & set(second[column])
    assert sorted([*first["source"], *second["source"]]) == list(range(200))


def test_a_large_corpus_is_sampled_and_the_chart_says_so(fitted_rows):
    table = compare_topic_counts(LDA(max_iter=5), simulated(3), None, [1, 3], sample_tokens=4000)
    assert table.attrs == {"documents": 600, "judged": 100} and len(fitted_rows[0]) == 50
    assert "100 of 600" in plt.gcf().get_supxlabel()
    assert np.allclose(plt.gcf().axes[0].lines[0].get_xydata().T, [[1, 3], table["perplexity"]])


@pytest.mark.parametrize(
    "model",
    [
        HDP(max_iter=20),
        MGTM(contexts=[Category("desk")], max_iter=20),
        HMDP("auto", [Category("desk", own_words=True)], max_iter=60),
        LDA(max_iter=20, stem=True, phrases=True),
        LDA(max_iter=20, vectorizer=CountVectorizer().fit(as_texts(simulated(3)))),
    ],
)
@pytest.mark.filterwarnings("ignore:the model uses all")
def test_any_model_reads_its_texts_once(model, monkeypatch):
    calls, tokens_of = [], Reader.tokens_of
    monkeypatch.setattr(Reader, "tokens_of", lambda *given: calls.append(1) or tokens_of(*given))
    texts, desks = as_texts(simulated(3)[:100]), pd.DataFrame({"desk": ["a", "b"] * 50})
    table = compare_topic_counts(model, texts, desks, [3, 2], plot=False)
    assert len(calls) <= 1 and table.index.tolist() == [2, 3] and table.notna().all(axis=None)


def test_perplexity_is_said_to_be_without_the_vectors():
    counts = simulated(3)[:200]
    vectors = pd.DataFrame({"vector": list(counts.toarray().astype(float))})
    model = HMDP(contexts=[Embedding("vector")], max_iter=20)
    with pytest.warns(UserWarning, match="have seen the words") as caught:
        table = compare_topic_counts(model, counts, vectors, [2, 3])
    assert len(caught) == 1 and set(table["perplexity_without"]) == {"vector"}
    assert "without the vectors" in plt.gcf().axes[0].get_ylabel()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((HMDP, ["goal", "law"]), "must be a topic model"),
        ((LDA(), ["goal", "law"], None, 5), "must be a list"),
        ((LDA(), ["goal", "law"], None, [0]), "each of n_topics"),
        ((LDA(), ["goal", "law"], None, []), "empty"),
        ((LDA(), ["goal", "law"], pd.DataFrame({"a": [1]})), "1 rows of metadata"),
        ((LDA(), ["goal", ""]), "at least two"),
        ((LDA(), ["goal", "law"]), "share no word"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        compare_topic_counts(*arguments)


@pytest.mark.parametrize("n_topics", [2, 10, 50])
def test_exclusivity_does_not_follow_the_number_of_topics(n_topics):
    """Each topic gives half to ten words of its own, and half to all 500."""
    phi = 0.05 * np.kron(np.eye(50), np.ones(10))[:n_topics] + 0.001
    assert np.allclose(exclusivity(phi), 1 - 0.001 / 0.051)
    scores = exclusivity(np.vstack([phi, phi[0], np.full(500, 0.002)]))
    assert np.allclose(scores, [0, *[50 / 51] * (n_topics - 1), 0, np.nan], equal_nan=True)
    assert np.isnan(exclusivity(phi[:1])).all()
