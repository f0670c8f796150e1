"""LDA and the HDP as users call them."""

import pickle
from itertools import product

import numpy as np
import pandas as pd
import pytest
from planted import draw_counts, match
from scipy import sparse
from scipy.special import gammaln
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from hmdp_core import HDP, LDA, datasets, load

MODELS = {
    "LDA-auto": LDA(4),
    "LDA-variational": LDA(4, method="variational"),
    "LDA-gibbs": LDA(4, method="gibbs"),
    "HDP-gibbs": HDP(),
    "HDP-variational": HDP(method="variational"),
}
each_model = pytest.mark.parametrize("name", MODELS)
each_method = pytest.mark.parametrize("method", ["variational", "gibbs"])
TEXTS = ["goal match team", "vote law party", "", None] * 20


def fresh(name, **params):
    return clone(MODELS[name]).set_params(**{"random_state": 0} | params)


def corpus(prior, size=600, length=20, seed=0):
    return draw_counts(np.tile(prior, (size, 1)), np.random.default_rng(seed), length)


@each_model
def test_planted_topics_are_recovered(name):
    counts = corpus([0.2] * 4)
    model = fresh(name).fit(counts)
    assert match(model, 4)[1] < 0.06 and model.n_active_topics_ == 4
    assert np.allclose(model.topic_word_.sum(axis=1), 1)
    assert np.allclose(model.transform(counts).sum(axis=1), 1)
    assert model.concentrations_["alpha1"] == pytest.approx(0.8, rel=0.4)
    assert 15 < model.perplexity(corpus([0.2] * 4, seed=1)) < 25


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(
    ("size", "length", "n_words", "beta", "alpha"),
    [(100, 30, 50, None, 0.1), (500, 50, 100, None, 0.5), (1000, 60, 500, 0.05, 0.2)]
    + [(400, 100, 200, 0.1, 0.5), (500, 100, 100, 0.5, 0.3)],
)
def test_the_hdp_finds_five_planted_topics(size, length, n_words, beta, alpha, seed):
    rng = np.random.default_rng(seed)
    topics = np.kron(np.eye(5), np.full(n_words // 5, 5 / n_words))
    if beta:
        topics = rng.dirichlet(np.full(n_words, beta), 5)
    words = rng.dirichlet(np.full(5, alpha), size) @ topics
    counts = sparse.csr_array(rng.multinomial(length, words / words.sum(axis=1, keepdims=True)))
    model = HDP(random_state=seed).fit(counts)
    assert model.n_active_topics_ in (5, 6) and len(model.topic_word_) == model.n_active_topics_
    assert np.abs(topics[:, None] - model.topic_word_).sum(axis=2).min(axis=1).max() / 2 < 0.15
    assert (np.diff(model.topic_shares_) <= 0).all()


@pytest.mark.parametrize("seed", range(3))
def test_faint_topics_of_a_small_corpus_are_not_merged_into_one(seed):
    rng = np.random.default_rng(seed)
    words = rng.dirichlet(np.ones(5), 200) @ rng.dirichlet(np.full(500, 0.1), 5)
    counts = sparse.csr_array(rng.multinomial(40, words / words.sum(axis=1, keepdims=True)))
    assert 4 <= HDP(random_state=seed).fit(counts).n_active_topics_ <= 7


@pytest.mark.parametrize("sizes", [[600, 250, 100, 30, 20], [920, 20, 20, 20, 20], [990, 10]])
def test_the_hdp_keeps_a_small_topic_that_is_real(sizes):
    priors = (np.eye(len(sizes)) + 1e-9).repeat(sizes, axis=0)
    model = HDP(random_state=0).fit(draw_counts(priors, np.random.default_rng(0), 30))
    assert model.n_active_topics_ == len(sizes) and match(model, len(sizes))[1] < 0.15


def test_a_few_words_are_not_dozens_of_topics():
    with pytest.warns(UserWarning, match="too few"):
        model = HDP(random_state=0).fit(["goal match", "vote law", "rain wind"] * 2)
    assert model.n_active_topics_ <= 3


def test_a_model_works_in_a_pipeline_and_in_a_search():
    texts, labels = ["goal match team", "vote law party"] * 30, [0, 1] * 30
    pipeline = make_pipeline(CountVectorizer(), LDA(2, random_state=0), LogisticRegression())
    assert pipeline.fit(texts, labels).score(texts, labels) == 1
    assert pipeline[:-1].get_feature_names_out().tolist() == ["topic0", "topic1"]
    search = GridSearchCV(LDA(random_state=0), {"n_topics": [1, 2]}, cv=2).fit(texts)
    assert search.best_params_ == {"n_topics": 2}


@each_method
def test_small_numpy_integers_do_not_wrap_round(method):
    model = LDA(np.uint8(250), method=method, max_iter=np.uint8(10)).fit(TEXTS)
    assert (len(model.topic_word_), model.n_iter_) == (250, 10)


def test_the_hdp_follows_the_number_of_topics_and_not_its_limit():
    for n_topics, limit in product([2, 12], [40, 1000]):
        model = HDP(limit, random_state=0).fit(corpus([0.1] * n_topics, size=800))
        assert n_topics <= model.n_active_topics_ <= n_topics + 1
    with pytest.warns(UserWarning, match="n_topics=3"):
        HDP(3, random_state=0).fit(corpus([0.1] * 6))


@each_method
def test_perplexity_is_lower_at_the_true_number_of_topics_than_below_it(method):
    train, test = corpus([0.1] * 5), corpus([0.1] * 5, seed=1)
    scores = [
        LDA(k, method=method, random_state=0).fit(train).perplexity(test) for k in (1, 3, 4, 5)
    ]
    assert (np.diff(scores) < -1).all()


@each_method
def test_a_uniform_model_scores_the_vocabulary_size(method):
    counts = corpus([0.2] * 4, size=50)
    model = LDA(3, method=method, beta=1e6, max_iter=8, random_state=0).fit(counts)
    assert model.perplexity(counts) == pytest.approx(40, rel=1e-4)


@pytest.mark.parametrize("method", ["auto", "variational", "gibbs"])
def test_priors_are_learned_or_left_as_asked(method):
    truth = np.array([0.8, 0.4, 0.1])
    counts, options = corpus(truth, size=2000), {"method": method, "random_state": 0}
    model = LDA(3, **options).fit(counts)
    assert np.allclose(model.topic_prior()[0, match(model, 3)[0]], truth, rtol=0.3)
    assert np.ptp(LDA(3, alpha="symmetric", **options).fit(counts).topic_prior()) == 0
    for alpha in (0.3, truth, truth.tolist()):
        model = LDA(3, alpha=alpha, beta=0.2, max_iter=40, **options).fit(counts)
        assert np.allclose(model.topic_prior(), alpha)
        assert model.concentrations_["beta0"] == pytest.approx(0.2)


@each_method
def test_the_hdps_concentrations_are_left_as_asked(method):
    model = HDP(method=method, alpha=2, beta=0.1, gamma=3, max_iter=100, random_state=0)
    model.fit(corpus([0.8, 0.4, 0.1], size=300))
    assert model.concentrations_.tolist() == pytest.approx([2, 0.1, 3])


def test_a_gibbs_estimate_is_the_posterior_mean_and_not_one_sweep():
    documents, words, alpha = np.eye(2)[[0, 0, 0, 1, 1]], np.eye(2)[[0, 0, 1, 1, 1]], [1.0, 0.3]
    z = np.eye(2)[list(product(range(2), repeat=5))]
    n_mk, n_tk = documents.T @ z, words.T @ z
    log_p = (gammaln(n_mk + alpha) + gammaln(n_tk + 0.5)).sum(axis=(1, 2))
    log_p -= gammaln(n_tk.sum(axis=1) + 1).sum(axis=1)
    mean = np.average(n_tk, axis=0, weights=np.exp(log_p)).T + 0.5
    model = LDA(2, method="gibbs", alpha=alpha, beta=0.5, max_iter=30_000, random_state=0, n_jobs=1)
    model.fit(sparse.csr_array(documents.T @ words))
    assert np.allclose(model.topic_word_, mean / mean.sum(axis=1, keepdims=True), atol=0.015)


@each_model
def test_a_model_survives_saving_and_pickling(name, tmp_path):
    model = fresh(name, max_iter=200, stop_words={"party"}).fit(TEXTS)
    model.save(tmp_path / "model.hmdp")
    for copy in (load(tmp_path / "model.hmdp"), pickle.loads(pickle.dumps(model))):
        assert type(copy) is type(model) and vars(copy).keys() == vars(model).keys()
        assert np.array_equal(copy.transform(TEXTS), model.transform(TEXTS))
        assert copy.top_words().equals(model.top_words())
        for part in ("draws_", "history_", "concentrations_"):
            assert getattr(copy, part).equals(getattr(model, part))
        assert np.array_equal(clone(copy).fit(TEXTS).topic_word_, model.topic_word_)


@each_model
@pytest.mark.filterwarnings("ignore:the documents are too few")
def test_metadata_is_optional_but_must_match(name):
    table, model = pd.DataFrame({"text": TEXTS}), fresh(name, max_iter=200)
    with pytest.raises(NotFittedError):
        model.topic_prior(table)
    shares = model.fit_transform(iter(TEXTS), table)
    assert np.array_equal(shares, fresh(name, max_iter=200).fit(TEXTS).transform(TEXTS, table))
    assert np.allclose(shares[2], model.global_prior_)
    assert model.topic_prior(table).shape == shares.shape
    with pytest.raises(ValueError, match="80 documents, but 3 rows"):
        model.fit(TEXTS, table[:3])


@each_model
@pytest.mark.filterwarnings("ignore:the documents are too few")
@pytest.mark.parametrize("max_iter", [1, 2, 9])
@pytest.mark.parametrize("texts", [["alone"], ["echo " * 3000], ["aa bb", "cc"] * 3000])
def test_odd_corpora_give_proper_distributions(name, max_iter, texts):
    model = fresh(name, max_iter=max_iter, stop_words=None).fit(texts)
    assert np.allclose(model.topic_word_.sum(axis=1), 1) and model.n_iter_ == max_iter
    assert np.allclose(model.transform(texts[:2]).sum(axis=1), 1)


@pytest.mark.parametrize("model", [LDA(20, method="gibbs"), LDA(300), HDP()], ids=repr)
@pytest.mark.threads
def test_the_seed_fixes_a_model_of_real_texts_whatever_the_threads(model):
    texts = datasets.health_news()["text"]
    one, two = (
        clone(model).set_params(max_iter=8, random_state=3, n_jobs=n).fit(texts) for n in (1, 2)
    )
    assert np.array_equal(one.topic_word_, two.topic_word_)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (LDA(0), "n_topics"),
        (HDP(5000), "n_topics"),
        (LDA(method="cvb"), "method"),
        (HDP(method="auto"), "method"),
        (LDA(alpha="auto"), "'asymmetric', 'symmetric'"),
        (LDA(3, alpha=[1, 2]), "list of 3"),
        (LDA(alpha=0), "fixed alpha"),
        (LDA(alpha=None), "fixed alpha"),
        (LDA(beta=np.nan), "fixed beta"),
        (HDP(gamma="1"), "fixed gamma"),
        (HDP(alpha=[1.0]), "fixed alpha"),
        (HDP(n_jobs=0), "n_jobs"),
        (HDP(min_df=99), "no word is left"),
    ],
)
def test_a_bad_setting_is_named(model, message):
    with pytest.raises(ValueError, match=message):
        model.fit(TEXTS)


def test_input_past_a_limit_is_refused():
    with pytest.raises(ValueError, match="671,088,640 tokens"):
        HDP().fit(sparse.csr_array(np.full((40, 1), 2**24)))
    with pytest.raises(ValueError, match="600,000 words, times 1,000 topics"):
        HDP().fit(sparse.eye_array(2, 600_000))
