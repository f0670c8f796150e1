from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from planted import draw_counts, match, true_topics
from scipy import sparse
from scipy.special import softmax

from hmdp_core import HMDP, Category


def of_dirichlet(prior):
    odds = np.asarray(prior) / (np.sum(prior) - np.asarray(prior))
    return np.where(np.eye(len(odds)), 1, -np.sqrt(np.outer(odds, odds)))


def related(rng, size):
    """Logistic-normal shares of four topics, of which the first two go together."""
    logits = rng.normal(0, 0.7, (size, 4))
    logits[:, :2] += rng.normal(0, 2, (size, 1))
    return softmax(logits, axis=1)


@pytest.fixture(scope="module")
def fitted():
    counts = draw_counts(np.tile([0.8, 0.4, 0.2, 0.2], (4_000, 1)), np.random.default_rng(0))
    model = HMDP(4, random_state=0).fit(counts)
    return model, counts, match(model, 4)[0]


def test_a_dirichlet_has_its_closed_form(fitted):
    model, counts, topics = fitted
    found = model.topic_correlations(counts).loc[topics, topics]
    assert np.allclose(found, of_dirichlet([0.8, 0.4, 0.2, 0.2]), atol=0.05)


def test_merged_named_and_hidden_topics(fitted):
    model, counts, (a, b, c, d) = fitted
    found = model.curate(names={a: "Both"}, merge=[[a, c]], hide=[d]).topic_correlations(counts)
    assert set(found.index) == set(found.columns) == {"Both", b}
    assert found.loc["Both", b] == pytest.approx(of_dirichlet([1, 0.4, 0.2])[0, 1], abs=0.04)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("length", [6, 100])
def test_neither_few_nor_shared_words_bias_it(fitted, length, seed):
    rng, model = np.random.default_rng(seed), fitted[0].curate()
    shared = true_topics(4)[[2, 3, 0, 1]] * (np.arange(40) % 2)
    phi = 0.7 * true_topics(4) + 0.3 * shared + 0.15 / 40
    model.fitted_ = replace(model.fitted_, topic_word=phi)
    shares = related(rng, 30_000)
    found = model.topic_correlations(sparse.csr_array(rng.multinomial(length, shares @ phi)))
    assert np.allclose(found, np.corrcoef(shares.T), atol=0.08 if length == 6 else 0.01)


def test_topics_that_a_fit_has_mixed_do_not_hide_it(fitted):
    rng, model = np.random.default_rng(0), fitted[0].curate()
    mixing = np.eye(4)
    mixing[:2, :2] = [[0.8, 0.2], [0.2, 0.8]]
    model.fitted_ = replace(model.fitted_, topic_word=mixing @ true_topics(4))
    shares = related(rng, 10_000)
    counts = sparse.csr_array(rng.multinomial(50, shares @ true_topics(4)))
    assert np.allclose(model.topic_correlations(counts), np.corrcoef(shares.T), atol=0.02)


def test_passages_are_joined_and_reposts_count_once(fitted):
    model, counts, _ = fitted
    whole = counts[:1_000] + counts[1_000:2_000]
    table = pd.DataFrame({"passage_of": np.arange(2_000) % 1_000})
    expected = model.topic_correlations(whole)
    assert np.allclose(model.topic_correlations(counts[:2_000], table), expected)
    rare = [(whole[:, 20:].sum(axis=1)).argmax()] * 300
    assert np.allclose(model.topic_correlations(whole[[*range(1_000), *rare]]), expected)


def test_own_words_are_set_aside():
    rng, table = np.random.default_rng(0), pd.DataFrame({"site": [0, 1] * 1_500})
    counts = draw_counts(np.full((3_000, 3), 0.2), rng, 20).toarray()
    counts = sparse.csr_array(np.column_stack([counts, table["site"] * 6]))
    model = HMDP(3, [Category("site", own_words=True)], random_state=0).fit(counts, table)
    assert np.allclose(model.topic_correlations(counts, table), of_dirichlet([1] * 3), atol=0.05)


def test_few_documents_give_a_correlation_matrix_or_an_error(fitted):
    model, counts, _ = fitted
    found = model.topic_correlations(counts[:3]).to_numpy()
    assert np.linalg.eigvalsh(found).min() > -1e-9
    assert (found == found.T).all()
    with pytest.raises(ValueError, match="two documents that each have two known words"):
        model.topic_correlations(sparse.csr_array(np.eye(40, dtype=int)))
