"""Past a size limit, a call is refused before it takes the memory, and says what would fit."""

import gzip

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats

from hmdp_core import HDP, HMDP, LDA, MGTM, Category, Place, datasets, evaluation, voting
from hmdp_core.analysis import prevalence
from hmdp_core.baselines import LGTA
from hmdp_core.evaluation import completion
from hmdp_core.io import reading

TEXTS = ["goal match", "vote law"] * 20
POSTS = pd.DataFrame({"desk": list("ABCD") * 10, "latitude": [0, 9] * 20, "longitude": range(40)})
QUICK = {"max_iter": 4, "random_state": 0, "verbose": False}
HEAVY = sparse.csr_array(np.full((10, 10), 10**7))


def one_word_each(n_documents, n_words):
    return sparse.eye_array(n_documents, n_words, dtype=int, format="csr")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: LDA(5000).fit(TEXTS), "from 1 to 4,096"),
        (lambda: LDA(2, method="gibbs").fit(HEAVY), "500,000,000; fit a sample"),
        (lambda: HDP().fit(HEAVY), "500,000,000; fit a sample"),
        (lambda: LDA(4096).fit(one_word_each(10**6, 10**6)), "n_topics to 496, .* 122,070 in all"),
        (
            lambda: HMDP(1000, method="batch").fit(sparse.csr_array(np.ones((2000, 1000)))),
            "about 1,000 of these documents",
        ),
        (lambda: Place("latitude", "longitude", n_clusters=10**6).fit(POSTS), "1 to 100,000"),
        (lambda: LGTA(2, 1000).fit(one_word_each(200_000, 200_000)), "leave 100,000 words"),
        (lambda: HMDP(4000).fit_transform(one_word_each(10**6, 9)), "250,000 documents would fit"),
        (
            lambda: evaluation.fold_in(one_word_each(10**6, 1), np.ones((4000, 1)), np.ones(4000)),
            "32.0 GB.*250,000 documents would fit",
        ),
        (lambda: evaluation.split_tokens(HEAVY), "limit of 250,000,000"),
        (lambda: datasets.planted_shape("ring", 10**9), "10,000,000 documents would fit"),
        (lambda: voting.simulate(scale=1e6), "at most 50"),
    ],
)
def test_real_sizes_are_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "model",
    [
        HMDP(2, [Category("desk")], **QUICK),
        LDA(2, **QUICK),
        MGTM(2, [Place("latitude", "longitude")], **QUICK),
        LGTA(2, 2, **QUICK),
    ],
    ids=lambda model: type(model).__name__,
)
def test_the_documents_that_are_said_to_fit_do(model, monkeypatch):
    model.fit(TEXTS, POSTS)
    monkeypatch.setattr(completion, "MOST_SHARES", 10 * len(model.topic_word_))
    assert len(model.transform(TEXTS[:10], POSTS[:10])) == 10
    with pytest.raises(ValueError, match="; 10 documents would fit"):
        model.transform(TEXTS[:11], POSTS[:11])
    with pytest.raises(ValueError, match="; 10 documents would fit"):
        model.topic_prior(POSTS[:11])


def test_prevalence_of_too_many_clusters(monkeypatch):
    model = HMDP(2, [Category("desk")], **QUICK).fit(TEXTS, POSTS)
    monkeypatch.setattr(prevalence, "LONGEST_PREVALENCE", 7)
    with pytest.raises(ValueError, match="; 3 clusters would fit"):
        model.prevalence("desk")


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_file_counts_by_its_unzipped_size(tmp_path, monkeypatch, pack):
    path, data = tmp_path / "posts.csv", b"text\n" + b"flu\n" * 1000
    path.write_bytes(pack(data))
    monkeypatch.setattr("hmdp_core.io.opening.LARGEST_FILE", len(data))
    assert len(reading.read_table(path)) == 1000
    monkeypatch.setattr("hmdp_core.io.opening.LARGEST_FILE", len(data) - 1)
    with pytest.raises(ValueError, match=r"posts\.csv holds more than.*fit_stream"):
        reading.read_table(path)


@pytest.mark.parametrize("voters", [1001, 10_001])
def test_a_large_assembly_that_is_sure_to_agree(voters):
    truth = stats.betabinom.pmf(voters // 2, voters - 1, 7e5, 3e5)
    found = voting.beta2([1] * voters, alpha=7e5, beta=3e5)
    assert found == pytest.approx(truth, rel=1e-5, abs=1e-280)


@pytest.mark.parametrize("n_words", [1, 7, 50, 99])
def test_top_columns_equal_a_stable_sort(n_words):
    scores = np.random.default_rng(0).integers(6, size=(30, 50)).astype(float)
    scores[0], scores[1, 3:] = 1, np.nan
    expected = np.argsort(-scores, axis=1, kind="stable")[:, :n_words]
    np.testing.assert_array_equal(evaluation.top_columns(scores, n_words), expected)
