"""More topics than the start has, and more than a sample shows. The corpora are simulated."""

import numpy as np
import pandas as pd
import pytest
from planted import draw_counts, true_topics
from scipy import sparse

from hmdp_core import HMDP, Category
from hmdp_core.inference import constants


def n_found(model, topics):
    return ((np.sqrt(topics) @ np.sqrt(model.topic_word_).T).max(axis=1) > 0.9).sum()


@pytest.mark.parametrize("most_dense", [0, 100])
def test_topics_beyond_those_of_the_start_are_found_by_splitting(most_dense, monkeypatch):
    monkeypatch.setattr(constants, "MOST_EIGENVECTORS", 8)
    monkeypatch.setattr(constants, "MOST_DENSE_HMDP", most_dense)
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"desk": rng.integers(2, size=3_000)})
    priors = 0.02 + 0.08 * (np.arange(24) % 2 == table[["desk"]].to_numpy())
    model = HMDP(40, [Category("desk")], random_state=0).fit(draw_counts(priors, rng, 30), table)
    assert n_found(model, true_topics(24)) >= 22
    assert model.context_weights_["desk"] > 0.4


@pytest.mark.parametrize("seed", range(2))
def test_passes_start_from_a_larger_sample_if_topics_are_faint_in_the_first(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    topics = rng.dirichlet(np.full(2_000, 0.6), 20)
    counts = sparse.csr_array(rng.multinomial(40, rng.dirichlet([0.1] * 20, 10_000) @ topics))
    monkeypatch.setattr(constants, "SAMPLE_TOKENS", 60_000)
    monkeypatch.setattr("hmdp_core.inference.fitting.Fit.online.__defaults__", (60_000,))
    in_use = []
    for larger in (60_000, 240_000):
        monkeypatch.setattr(constants, "LARGER_SAMPLE", larger)
        model = HMDP(20, method="online", max_iter=48, random_state=0).fit(counts)
        in_use.append(np.count_nonzero(model.topic_shares_))
    assert in_use[0] < 15 and in_use[1] == 20 and n_found(model, topics) >= 18
