"""A context and a model of one's own. ``chapters/manual/development.md`` shows both classes."""

import pickle

import numpy as np
import pandas as pd
import pytest
from planted import draw_counts, match
from scipy import sparse
from sklearn.decomposition import NMF

from hmdp_core import HMDP, LDA, load
from hmdp_core.contexts import Context
from hmdp_core.contexts.base import MISSING
from hmdp_core.contexts.columns import as_numbers, column_of
from hmdp_core.inference.graph import ContextGraph
from hmdp_core.inference.state import Priors, State, Statistics
from hmdp_core.models import saving
from hmdp_core.models.base import TopicModel


class Halves(Context):
    def __init__(self, column, *, name=None):
        self.column, self.name = column, name

    def fit(self, metadata, random_state=0):
        self.median_ = np.nanmedian(as_numbers(column_of(metadata, self.column)))
        return self

    def groups(self, metadata):
        values = as_numbers(column_of(metadata, self.column))
        return np.select([values <= self.median_, values > self.median_], [1, 2], MISSING)

    def _labels(self):
        return ["low", "high"]  # nodes 1 and 2

    def _links(self):
        return sparse.eye_array(2)  # each is its own parent, and has no other

    def _default_name(self):
        return self.column


class PLSA(TopicModel):
    stop_words, min_df, n_jobs = "auto", None, 1

    def __init__(self, n_topics=10, *, max_iter=200, random_state=None):
        self.n_topics, self.max_iter, self.random_state = n_topics, max_iter, random_state

    def _fit(self, counted, metadata):
        nmf = NMF(self.n_topics, beta_loss="kullback-leibler", solver="mu", max_iter=self.max_iter)
        loadings = nmf.set_params(random_state=self.random_state).fit_transform(counted.counts)
        graph = ContextGraph([])  # no contexts
        statistics = Statistics.zeros(len(counted.words), self.n_topics, graph)
        statistics.words[:, : self.n_topics] = nmf.components_.T * loadings.sum(axis=0)
        pi0 = np.full(self.n_topics, 1 / self.n_topics)
        priors = Priors(pi0, alpha=1.0, beta=0.01, gamma=np.nan)
        self._adopt_state(State(graph, priors, statistics, sweeps=nmf.n_iter_), contexts={})


# The young favour topic 0, the old topic 1, and those of no known age topic 2.
TABLE = pd.DataFrame({"age": np.tile([20, 60, np.nan], 200)})
FAVOURITE = np.arange(len(TABLE)) % 3
PRIORS = 0.85 * np.eye(3)[FAVOURITE] + 0.05
COUNTS = draw_counts(PRIORS, np.random.default_rng(0), length=30)


@pytest.fixture(scope="module")
def by_age():
    return HMDP(3, [Halves("age")], random_state=0).fit(COUNTS, TABLE)


@pytest.fixture
def plsa():
    return PLSA(3, random_state=0).fit(COUNTS)


def test_a_new_context_finds_the_planted_topic_of_each_cluster(by_age):
    topics, distance = match(by_age, 3)
    assert distance < 0.05
    found = by_age.cluster_topics("age").loc[["low", "high", "(missing)"], topics]
    assert found.to_numpy().argmax(axis=1).tolist() == [0, 1, 2]
    # Purer clusters with less weight give the same priors, so only these can be recovered.
    priors = by_age.topic_prior(TABLE[:3])[:, topics] / by_age.concentrations_["alpha1"]
    np.testing.assert_allclose(priors, PRIORS[:3], atol=0.07)


def test_a_new_context_is_predicted_and_averaged_over(by_age):
    found = by_age.predict_context(COUNTS, "age")[["low", "high", "(missing)"]]
    assert (found.to_numpy().argmax(axis=1) == FAVOURITE).mean() > 0.9
    average = by_age.predict_words(pd.DataFrame(index=[0])).to_numpy()
    np.testing.assert_allclose(average, 1 / 30, atol=0.01)


def test_a_new_context_is_saved_once_it_is_registered(by_age, tmp_path, monkeypatch):
    with pytest.raises(TypeError, match="cannot save the context"):
        by_age.save(tmp_path / "m")
    monkeypatch.setitem(saving.CONTEXTS, "Halves", Halves)
    by_age.save(tmp_path / "m")
    np.testing.assert_array_equal(*(m.topic_prior(TABLE) for m in (load(tmp_path / "m"), by_age)))


def test_a_new_model_finds_the_planted_topics(plsa):
    topics, distance = match(plsa, 3)
    assert distance < 0.05
    assert (plsa.transform(COUNTS).argmax(axis=1) == topics[FAVOURITE]).mean() > 0.9
    # A topic has ten equally likely words, and the corpus thirty.
    assert 10 < plsa.perplexity(draw_counts(PRIORS, np.random.default_rng(1), length=30)) < 14


def test_a_new_model_reads_texts():
    model = PLSA(2, random_state=0).fit(["The goal of the match", "A vote on a law"] * 50)
    words = model.top_words(2).to_numpy()
    assert sorted(map(sorted, words)) == [["goal", "match"], ["law", "vote"]]


def test_a_new_model_is_pickled(plsa):
    copy = pickle.loads(pickle.dumps(plsa))
    assert type(copy) is PLSA and copy.get_params() == plsa.get_params()
    np.testing.assert_array_equal(copy.transform(COUNTS), plsa.transform(COUNTS))


class Derived(LDA):
    """It would come back as an LDA."""


@pytest.mark.parametrize("model", [PLSA(3, random_state=0), Derived(1)], ids=repr)
def test_save_refuses_what_load_could_not_restore(model, tmp_path):
    with pytest.raises(TypeError, match=f"cannot save {type(model).__name__}: .* pickle it"):
        model.fit(COUNTS).save(tmp_path / "m")
    assert not list(tmp_path.iterdir())
