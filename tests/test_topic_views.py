"""FREX, stability across fits, and pyLDAvis."""

import json
from copy import deepcopy
from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

from hmdp_core import LDA
from hmdp_core.evaluation import frex, stability

WORDS = [f"w{i}" for i in range(200)]
ZIPF = 1 / np.arange(1, 201) / (1 / np.arange(1, 201)).sum()


def corpus(planted):
    """Common words everywhere, and if planted, four topics with 40 words of their own each."""
    rng = np.random.default_rng(0)
    own = np.arange(200) // 40 == np.arange(1, 5)[:, None]
    phi = ZIPF + planted * own / 80
    rows = phi[rng.choice(4, 400, p=[0.1, 0.4, 0.2, 0.3])]
    return sparse.csr_array(rng.multinomial(40, rows / rows.sum(axis=1, keepdims=True)))


def fits(counts, n_topics=4, seeds=3):
    model = LDA(n_topics, alpha=0.1, beta=0.05, max_iter=60)
    return [
        deepcopy(model).set_params(random_state=seed).fit(counts, vocabulary=WORDS)
        for seed in range(seeds)
    ]


@pytest.fixture(scope="module")
def planted():
    return fits(corpus(True))


def with_an_empty_topic(model):
    model = deepcopy(model)
    model.topic_word_ = np.insert(model.topic_word_, 1, 1 / 200, axis=0)
    model.topic_shares_ = np.insert(model.topic_shares_, 1, 0)
    wider = {
        name: np.insert(getattr(model.fitted_, name), 1, 0, axis=-1)
        for name in ("topic_shares", "pi0", "clusters", "parts")
    }
    model.fitted_ = replace(model.fitted_, topic_word=model.topic_word_, **wider)
    return model


def test_frex_is_its_definition():
    rng = np.random.default_rng(0)
    phi, totals = rng.dirichlet(np.full(30, 0.3), 3), rng.integers(0, 40, 30)
    exclusivity = np.full((3, 30), 1 / 3)
    for t in np.flatnonzero(totals > 1):
        p = phi[:, t] / phi[:, t].sum()
        pull = min(1, sum(p * (1 - p) / (totals[t] - 1)) / sum((p - 1 / 3) ** 2))
        exclusivity[:, t] = pull / 3 + (1 - pull) * p

    def rank(row, t):
        return ((row < row[t]).sum() + ((row == row[t]).sum() + 1) / 2) / 30

    expected = [
        [1 / (0.3 / rank(phi[k], t) + 0.7 / rank(exclusivity[k], t)) for t in range(30)]
        for k in range(3)
    ]
    np.testing.assert_allclose(frex(phi, totals, 0.3), expected)


def test_frex_finds_a_topics_own_words_where_probability_finds_common_ones(planted):
    assert (planted[0].top_words(1)[1] == "w0").all()
    blocks = planted[0].top_columns(10, by="frex") // 40
    assert (blocks == blocks[:, :1]).all() and sorted(blocks[:, 0]) == [1, 2, 3, 4]
    with pytest.raises(ValueError, match="'probability', 'frex'"):
        planted[0].top_words(by="lift")


def test_an_empty_topic_has_no_words_and_changes_no_others(planted):
    words = with_an_empty_topic(planted[0]).top_words(by="frex").to_numpy()
    assert (words[1] == "").all()
    assert (np.delete(words, 1, axis=0) == planted[0].top_words(by="frex").to_numpy()).all()


def test_planted_topics_are_stable_and_noise_is_not(planted):
    table = stability(planted)
    assert table["worst"].min() > 0.9
    first, second = (model.top_columns(1, by="frex")[:, 0] // 40 for model in planted[:2])
    assert (second[table["match_1"].to_numpy(int)] == first).all()
    noise = stability(fits(corpus(False)))["stability"]
    assert noise.mean() < 0.5


def test_stability_matches_words_by_name_and_topics_one_to_one(planted):
    first, other = with_an_empty_topic(planted[0]), deepcopy(planted[0])
    other.vocabulary_, other.topic_word_ = other.vocabulary_[::-1], other.topic_word_[::-1, ::-1]
    other.topic_shares_ = other.topic_shares_[::-1]
    table = stability([first, other])
    assert table["match_1"].to_dict() == {0: 3, 2: 2, 3: 1, 4: 0}
    np.testing.assert_allclose(table["stability"], 1)
    fewer = stability([first, *fits(corpus(True), 2, 1)])
    assert fewer["match_1"].isna().sum() == (fewer["stability"] == 0).sum() == 2
    with pytest.raises(ValueError, match="at least two"):
        stability(first)


@pytest.mark.parametrize("kind", ["empty topic", "one topic"])
def test_pyldavis_gets_the_topics_in_order(planted, kind):
    pyldavis = pytest.importorskip("pyLDAvis")
    counts = sparse.vstack([corpus(True), sparse.csr_array((2, 200))])
    model = with_an_empty_topic(planted[0]) if kind == "empty topic" else fits(counts, 1, 1)[0]
    data = model.to_pyldavis(counts, lambda_step=0.5)
    assert data.topic_order == list(range(1, len(model.topic_word_) + 1))
    np.testing.assert_allclose(data.topic_coordinates["Freq"], 100 * model.topic_shares_, atol=2)
    for k in np.flatnonzero(model.topic_shares_):
        assert set(data.sorted_terms(k + 1)["Term"][:8]) == set(model.top_words(8).loc[k])
    json.loads(data.to_json(), parse_constant=pytest.fail)  # no NaN or Infinity
    assert "circle n is topic n" in pyldavis.prepared_data_to_html(data)


def test_the_map_is_that_of_pyldavis(planted):
    pyldavis = pytest.importorskip("pyLDAvis")
    ours = planted[0].to_pyldavis(corpus(True), lambda_step=1).topic_coordinates[["x", "y"]]
    np.testing.assert_allclose(abs(ours), abs(pyldavis.js_PCoA(planted[0].topic_word_)), atol=1e-8)
