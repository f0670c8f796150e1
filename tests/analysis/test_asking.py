"""predict_words, predict_context and search, against enumeration and planted structure."""

from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from planted import draw_counts, one_context, true_topics
from scipy import sparse, stats
from scipy.special import softmax
from sklearn.exceptions import NotFittedError

from hmdp_core import HMDP, Category, Cycle, Place, Timeline, load
from hmdp_core.analysis import population, posterior
from hmdp_core.analysis.likelihood import log_likelihoods, reading_order
from hmdp_core.kernels.threads import ONE_THREAD, Threads

OPTIONS = {"random_state": 0, "verbose": False}
WORDS = [f"{topic}{i}" for topic in ("sport", "law", "food", "art") for i in range(10)]
DESKS = pd.DataFrame({"desk": range(2)})


def newsroom(seed, size, length=12, alpha=2.0, together=0.9):
    """A desk has topic 0 or 1, and a year topic 2 or 3. Most documents have year == desk."""
    rng = np.random.default_rng(seed)
    desk = rng.choice(2, size, p=[0.7, 0.3])
    table = pd.DataFrame({"desk": desk, "year": desk ^ (rng.random(size) > together)})
    mean = 0.65 * np.eye(4)[desk] + 0.15 * np.eye(4)[2 + table["year"]] + 0.05
    return draw_counts(alpha * mean, rng, length), table


def fitted(counts, table):
    contexts = [Category("desk"), Category("year")]
    return HMDP(4, contexts, **OPTIONS).fit(counts, table, vocabulary=WORDS)


@pytest.fixture(scope="module")
def table():
    return newsroom(0, 4000)[1]


@pytest.fixture(scope="module")
def model():
    return fitted(*newsroom(0, 4000))


def enumerated(words, phi, prior):
    """p(words), summed over every assignment of topics."""
    total = 0.0
    for topics in product(range(len(phi)), repeat=len(words)):
        urn, p = prior.copy(), 1.0
        for k, word in zip(topics, words, strict=True):
            p *= urn[k] / urn.sum() * phi[k, word]
            urn[k] += 1
        total += p
    return total


def bag(words, n_words):
    return sparse.csr_array(np.bincount(words, minlength=n_words)[None])


def loss(found, truth):
    return -np.log(found.to_numpy()[np.arange(len(truth)), 1 + truth]).mean()


def overconfidence(found, truth):
    chances = found.to_numpy()
    return chances.max(axis=1).mean() - (chances.argmax(axis=1) == 1 + truth).mean()


def test_words_are_the_prior_times_the_topics(model, table):
    rows = table[5:9]
    words, prior = model.predict_words(rows), model.topic_prior(rows)
    assert list(words.columns) == WORDS and words.index.equals(rows.index)
    assert np.allclose(words, prior / prior.sum(axis=1, keepdims=True) @ model.topic_word_)
    assert np.allclose(words.sum(axis=1), 1, rtol=0, atol=1e-12)


def test_words_recover_what_was_planted(model):
    words = model.predict_words(pd.DataFrame({"desk": [1], "year": [1]}))
    assert np.abs(words.to_numpy() - [0.05, 0.7, 0.05, 0.2] @ true_topics(4)).sum() < 0.15


def test_an_absent_context_is_averaged_over(model, table):
    for desk in range(2):
        alone = pd.DataFrame({"desk": [desk]})
        any_year = model.predict_words(table.assign(desk=desk)).mean()
        its_years = model.predict_words(table[table["desk"] == desk]).mean()
        assert np.abs(any_year - its_years).sum() > 0.05
        assert np.abs(model.predict_words(alone) - any_year).to_numpy().sum() < 1e-4
        assert (
            np.abs(model.predict_words(alone, population=table) - its_years).to_numpy().sum() < 2e-3
        )
    nothing = model.predict_words(pd.DataFrame(index=[0]))
    assert np.allclose(nothing.iloc[0], model.predict_words(table).mean(), atol=1e-5)


def test_first_words(model, table):
    rows = table[:30]
    words, usual = model.predict_words(rows), model.predict_words(table).mean()
    for by, merit in {
        "probability": words,
        "distinctiveness": words * np.log(words / usual),
    }.items():
        expected = [row.nlargest(15).index.tolist() for _, row in merit.iterrows()]
        assert model.predict_words(rows, 15, by=by).to_numpy().tolist() == expected
    assert model.predict_words(DESKS, 1000).shape == (2, 40)


@pytest.mark.parametrize("length", [1, 2, 24, 25, 500])
def test_the_likelihood_is_exact_if_each_word_has_one_topic(length):
    rng = np.random.default_rng(length)
    own, given = 2 * rng.dirichlet(np.ones(3), 300), rng.random((5, 3))
    counts = draw_counts(np.ones((5, 3)), rng, length)
    by_topic = counts.toarray().reshape(5, 1, 3, 10).sum(axis=3)
    exact = stats.dirichlet_multinomial.logpmf(by_topic, given[:, None] + own, length)
    with ThreadPoolExecutor(2) as helpers:
        found = [
            log_likelihoods(counts, true_topics(3), own, given, np.ones(300), Threads(n, helpers))
            for n in (1, 3)
        ]
    assert np.array_equal(*found)
    assert np.allclose(softmax(found[0], axis=1), softmax(exact, axis=1), rtol=1e-3, atol=0)


@pytest.mark.parametrize(("length", "tolerance"), [(1, 1e-6), (2, 1e-6), (6, 0.02)])
def test_the_likelihood_is_near_enumeration_if_topics_overlap(length, tolerance):
    rng = np.random.default_rng(0)
    phi, own = rng.dirichlet(np.full(8, 0.5), 3), 2 * rng.dirichlet(np.ones(3), 4)
    errors = []
    for words in rng.integers(8, size=(8, length)):
        exact = np.array([enumerated(words, phi, prior) for prior in own])
        found = log_likelihoods(bag(words, 8), phi, own, np.zeros((1, 3)), np.ones(4), ONE_THREAD)
        errors.append(np.abs(softmax(found[0]) - exact / exact.sum()).max())
    assert np.mean(errors) < tolerance


def test_the_posterior_is_bayes_rule(model, table):
    words, known = [3, 25], pd.DataFrame({"year": [1]})
    priors = model.topic_prior(DESKS.assign(year=1))
    likelihood = np.array([enumerated(words, model.topic_word_, prior) for prior in priors])
    for given, rows, rtol in [(None, table, 1e-4), (table, table[table["year"] == 1], 0.01)]:
        joint = np.bincount(rows["desk"]) * likelihood
        found = model.predict_context(bag(words, 40), "desk", known, population=given)
        assert list(found.columns) == ["(missing)", "0", "1"]
        assert np.allclose(found, [0, *joint / joint.sum()], rtol=rtol)


def test_an_unknown_context_is_summed_over(model, table):
    words, cells = [3, 15], table.value_counts().sort_index().reset_index()
    likelihood = [enumerated(words, model.topic_word_, prior) for prior in model.topic_prior(cells)]
    sizes = cells["count"].to_numpy().reshape(2, 2)
    independent = np.outer(sizes.sum(axis=1), sizes.sum(axis=0))
    for among, prior in [(table, sizes), (None, independent)]:
        joint = (prior * np.reshape(likelihood, (2, 2))).sum(axis=0)
        found = model.predict_context(bag(words, 40), "year", population=among)
        assert np.allclose(found, [0, *joint / joint.sum()], rtol=2e-3)


def test_a_document_without_words_gets_the_prior(model, table):
    found = model.predict_context(["", None, "unheard of"], "desk")
    assert np.allclose(found, [0, *np.bincount(table["desk"]) / len(table)])
    others = pd.DataFrame({"desk": [0, 1, 1, 1, 7], "year": 0})
    assert np.allclose(model.predict_context([""], "desk", population=others), [0, 0.25, 0.75])


@pytest.mark.parametrize("length", [3, 30, 1000])
def test_the_posterior_is_calibrated_at_any_length(model, table, length):
    """The documents come from the fitted model, so that no error of the fit counts."""
    rng, truth = np.random.default_rng(length), table[:2000]
    shares = np.array([rng.dirichlet(prior) for prior in model.topic_prior(truth)])
    counts = sparse.csr_array(rng.multinomial(length, shares @ model.topic_word_))
    for name in ("desk", "year"):
        found = model.predict_context(counts, name, population=table)
        assert abs(overconfidence(found, truth[name])) < 0.03


def test_knowing_more_predicts_better(model, table):
    counts, truth = newsroom(1, 2000)
    losses = [
        loss(model.predict_context(counts, "year", known, population=among), truth["year"])
        for known, among in [(None, None), (None, table), (truth, table)]
    ]
    assert losses[0] > losses[1] + 0.02 > losses[2] + 0.04


@pytest.mark.parametrize("most_components", [0, 1024])
def test_an_unknown_context_is_not_taken_for_evidence(monkeypatch, most_components):
    """With a large α₁, the desk moves a document much further than the mean prior allows."""
    monkeypatch.setattr(posterior, "MOST_COMPONENTS", most_components)
    counts, table = newsroom(0, 1500, 100, alpha=300, together=0.6)
    model = fitted(counts, table)
    assert model.concentrations_["alpha1"] > 30
    counts, truth = newsroom(1, 500, 100, alpha=300, together=0.6)
    found = model.predict_context(counts, "year", population=table)
    assert overconfidence(found, truth["year"]) < 0.02 and loss(found, truth["year"]) < 0.35


def test_chance_pairs_are_not_believed():
    """Four documents a level: the raw shares of the desks would be off by far more."""
    counts, table = one_context(size=2000)
    table["noise"] = np.random.default_rng(1).integers(500, size=len(table))
    model = HMDP(4, [Category("desk"), Category("noise")], **OPTIONS).fit(counts, table)
    found = model.predict_context(0 * counts, "desk", table, population=table)
    assert np.abs(found.to_numpy()[:, 1:] - 0.25).mean() < 0.02


def test_a_row_does_not_depend_on_the_others(model, table, monkeypatch):
    counts, truth = newsroom(1, 60, 40)
    whole = model.predict_context(counts, "year", truth, population=table)
    words = model.predict_words(truth[["desk"]], 3, population=table)
    for module in (posterior, population):
        monkeypatch.setattr(module, "CELLS_AT_ONCE", 4)
    parts = model.predict_context(counts[::-1], "year", truth[::-1], population=table)
    assert np.allclose(whole, parts[::-1], atol=1e-5)
    assert words.equals(model.predict_words(truth[["desk"]], 3, population=table))


def test_the_reading_order_keeps_every_token_and_mixes_them():
    order = reading_order(sparse.csr_array([[300, 100, 1]]))
    assert np.bincount(order).tolist() == [300, 100, 1]
    assert 5 <= (order[:24] == 1).sum() <= 7


def test_the_column_that_is_asked_for_is_never_read():
    counts, table = one_context()
    table["time"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(table["desk"], "D")
    model = HMDP(4, [Timeline("time"), Cycle("time", "week")], **OPTIONS).fit(counts, table)
    blind = model.predict_context(counts, "time", population=table)
    assert blind.equals(model.predict_context(counts, "time", table, population=table))


def test_a_place_is_found():
    counts, table = one_context()
    table = table.assign(lat=10.0 * table["desk"], lon=5.0)
    model = HMDP(4, [Place("lat", "lon", n_clusters=4)], **OPTIONS).fit(counts, table)
    found = model.predict_context(counts, "place").idxmax(axis=1)
    assert (found == table["lat"].map("{:.4f}, 5.0000".format)).mean() > 0.8
    with pytest.raises(ValueError, match="no column 'lon'"):
        model.predict_words(table[["lat"]])


def test_search_ranks_clusters(model, table):
    found = model.search("Law1 and law2, unheard of")
    assert found.attrs["words"] == ["law1", "law2"]
    assert list(found.columns) == ["context", "cluster", "score", "probability", "documents"]
    assert found.iloc[0, :2].tolist() == ["desk", "1"] and found["score"].is_monotonic_decreasing
    desks = found[found["context"] == "desk"].sort_values("cluster")
    assert desks["documents"].tolist() == np.bincount(table["desk"]).tolist()
    chances = model.predict_context(["law1 law2"], "desk").to_numpy()[0, 1:]
    assert np.allclose(desks["probability"], chances)
    assert np.allclose(np.exp(desks["score"]) * desks["documents"] / len(table), chances)
    assert len(model.search("law1", n_results=1)) == 2


def test_search_ranks_the_word_then_its_topic_then_the_rest(model):
    texts = pd.Series(["sport1 sport2", "law2 law3", None, "law1 law3"], index=[9, 8, 7, 6])
    found = model.search("law1", texts)
    assert found["position"].tolist() == [3, 1, 2, 0] and found["text"][0] == "law1 law3"
    assert found.equals(model.search(["law1"], iter(texts)))
    words_only = model.search("law1", texts, topic_weight=0).set_index("position")["score"]
    assert words_only[0] == words_only[1]


def test_the_score_is_the_query_likelihood(model):
    counts, rows = newsroom(1, 20)
    corpus = model.topic_shares_ @ model.topic_word_
    topics = model.transform(counts, rows) @ model.topic_word_
    chances = 0.7 * (counts.toarray() + 12 * corpus) / 24 + 0.3 * topics
    expected = np.log(chances / corpus)[:, [3, 3, 15]].sum(axis=1)
    found = model.search(bag([3, 3, 15], 40), counts, rows, n_results=None, topic_weight=0.3)
    assert list(found.columns) == ["position", "score"]
    assert np.allclose(found["score"], expected[found["position"]], atol=1e-4)
    assert np.allclose(found["score"], np.sort(expected)[::-1], atol=1e-4)


def test_search_with_tokens_that_no_text_would_give():
    tokens = [["-ton", "New York"], ["-ingen", "Bad"]] * 50
    table = pd.DataFrame({"land": ["US", "DE"] * 50})
    model = HMDP(2, [Category("land")], **OPTIONS).fit(tokens, table)
    for query, land in [("-ton", "US"), ("New York", "US"), ("Bad -ingen", "DE"), (["Bad"], "DE")]:
        assert model.search(query)["cluster"][0] == land
    assert model.search("Bad", tokens[:2])["text"][0] == ["-ingen", "Bad"]


def test_a_query_is_read_as_the_documents_were():
    texts = ["Nurses in New York", "new laws", "a nurse votes", "York voted"] * 30
    table = pd.DataFrame({"desk": list("ABAB") * 30})
    model = HMDP(2, [Category("desk")], stem=True, **OPTIONS).fit(texts, table)
    assert model.search("Nursing", texts[:4], n_results=2)["position"].isin([0, 2]).all()
    texts = [f"New York {word}" for word in WORDS] * 5 + [f"{word} law1" for word in WORDS] * 20
    model = HMDP(2, phrases=True, **OPTIONS).fit(texts)
    phrase = model.vocabulary_[model.count_words(["New York"]).indices].tolist()
    assert len(phrase) == 1
    for query in ("New York", "new york", phrase[0]):
        assert model.search(query, texts).attrs["words"] == phrase


def test_search_in_a_model_of_unnamed_counts():
    counts, table = one_context()
    model = HMDP(4, [Category("desk")], **OPTIONS).fit(counts, table)
    assert model.search(bag([21, 22], 40))["cluster"][0] == "2"
    with pytest.raises(ValueError, match="count matrix"):
        model.search("flu")


def test_empty_topics_change_nothing(model):
    wider = deepcopy(model)
    wider._adopt_fit(model._state.relabelled(np.arange(4), 5), model.contexts_, model._seed)
    assert wider.topic_shares_[4] == 0
    texts = ["law1 food2", "sport1 " * 40]
    assert np.allclose(wider.predict_words(DESKS), model.predict_words(DESKS))
    assert np.allclose(wider.predict_context(texts, "year"), model.predict_context(texts, "year"))
    assert np.allclose(*(one.search("law1", texts)["score"] for one in (wider, model)))


def test_a_loaded_model_answers_alike(model, tmp_path):
    model.save(tmp_path / "model.hmdp")
    assert load(tmp_path / "model.hmdp").search("law1").equals(model.search("law1"))


def test_a_model_from_an_older_file_answers():
    old = load(Path(__file__).parents[1] / "models/format4_hmdp.hmdp")
    found = old.search(bag([0], len(old.vocabulary_)), n_results=None)
    assert np.allclose(found.groupby("context")["probability"].sum(), 1)
    assert found.groupby("context")["documents"].sum().nunique() == 1


def test_a_streamed_model_knows_the_sizes_of_all_its_batches():
    counts, table = newsroom(0, 1500)
    model = HMDP(4, [Category("desk")], **OPTIONS)
    for part in (slice(1000), slice(1000, None)):
        model.partial_fit(counts[part], table[part])
    prior = model.predict_context(0 * counts[:1], "desk")
    assert np.allclose(prior, [0, *np.bincount(table["desk"]) / 1500])


def test_the_least_input(model):
    assert model.predict_words(DESKS[:0]).shape == (0, 40)
    assert model.predict_words(DESKS[:0], 3).shape == (0, 3)
    assert model.predict_context([], "desk").shape == (0, 3)
    assert model.search("law1", []).empty
    assert model.predict_context(pd.Series({"x": "law1"}), "desk").index.tolist() == ["x"]
    unseen = model.predict_context(["law1"], "year", pd.DataFrame({"desk": ["new"]}))
    assert np.isclose(unseen.to_numpy().sum(), 1)
    plain = HMDP(1, **OPTIONS).fit(["flu shot", "flu"])
    assert plain.predict_words(DESKS, 1)[1].tolist() == ["flu", "flu"]
    assert plain.search("shot", ["flu", "flu shot"])["position"].tolist() == [1, 0]
    with pytest.raises(ValueError, match="no context to rank"):
        plain.search("flu")
    single = HMDP(1, [Category("desk")], **OPTIONS).fit(["flu shot", "flu"], DESKS)
    assert np.allclose(single.predict_context(["flu"], "desk"), [0, 0.5, 0.5])


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda m: m.predict_words(pd.DataFrame({"Desk": [0], "year": 0})), "it has 'Desk'"),
        (lambda m: m.predict_words(pd.DataFrame({"author": [0]})), "none of the contexts' columns"),
        (lambda m: m.predict_words({"desk": [0]}), "must be a pandas DataFrame"),
        (lambda m: m.predict_words(pd.DataFrame(index=range(10**7))), "3.2 GB.*n_words"),
        (lambda m: m.predict_words(DESKS, 0), "n_words must be"),
        (lambda m: m.predict_words(DESKS, by="distinctiveness"), "needs n_words"),
        (lambda m: m.predict_words(DESKS, 3, by="lift"), "by must be one of"),
        (lambda m: m.predict_words(DESKS, population=DESKS), "in population.*no column 'year'"),
        (lambda m: m.predict_words(DESKS, population=DESKS[:0]), "in population.*no row"),
        (lambda m: m.predict_context(["law1"], "dask"), "must be one of 'desk', 'year'"),
        (lambda m: m.predict_context("law1", "desk"), "documents must be a sequence"),
        (lambda m: m.predict_context(["law1"], "year", DESKS), "1 documents, but 2 rows"),
        (lambda m: m.search(""), "no word of the model's vocabulary"),
        (lambda m: m.search([]), "no word of the model's vocabulary"),
        (lambda m: m.search("the unheard"), "'the unheard' has no word"),
        (lambda m: m.search(None), "a query is a text"),
        (lambda m: m.search(sparse.csr_array((2, 40))), "one row of counts, not 2"),
        (lambda m: m.search("law1", metadata=DESKS), "needs them"),
        (lambda m: m.search("law1", n_results=0), "n_results must be"),
        (lambda m: m.search("law1", ["law1"], topic_weight=2), "at most 1"),
    ],
)
def test_bad_questions_are_refused(model, ask, message):
    with pytest.raises((ValueError, TypeError), match=message):
        ask(model)


def test_an_unfitted_model_says_so():
    for ask in (
        lambda m: m.predict_words(DESKS),
        lambda m: m.predict_context(["law"], "desk"),
        lambda m: m.search("law"),
    ):
        with pytest.raises(NotFittedError):
            ask(HMDP(2, [Category("desk")]))
