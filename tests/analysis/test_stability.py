from dataclasses import replace

import numpy as np
import pytest

from hmdp_core import HMDP, LDA, datasets
from hmdp_core.analysis.stability import topic_support, unstable_topics
from hmdp_core.evaluation import stability


def planted(size, length, n_words):
    """Five topics that share no word."""
    words = np.random.default_rng(0).integers(n_words, size=(size, length))
    return [[f"{row % 5}_{word}" for word in some] for row, some in enumerate(words)]


def flagged(model, documents):
    return unstable_topics(model.fitted_, model.count_words(documents).sum()).tolist()


@pytest.fixture(scope="module")
def news():
    texts = datasets.health_news()["text"].sample(4_000, random_state=0)
    return texts[::2], texts[1::2]


@pytest.fixture(scope="module")
def model(news):
    return LDA(20, random_state=0).fit(news[0])


@pytest.mark.parametrize("shape", [(100, 10, 20), (200, 10, 200), (200, 50, 500)])
def test_separate_topics_are_not_flagged_even_on_few_tokens(shape):
    documents = planted(*shape)
    assert flagged(HMDP(5, random_state=0).fit(documents), documents) == []


def test_a_single_topic_is_not_flagged():
    assert flagged(LDA(1).fit(["goal match"]), ["goal match"]) == []


def test_support_is_tokens_per_word_times_odds():
    fitted = LDA(2, random_state=0).fit(["goal match", "vote law"]).fitted_
    phi = np.array([[0.5, 0.5, 0, 0], [0, 0.5, 0.5, 0]])
    fitted = replace(fitted, topic_word=phi, topic_shares=np.array([0.5, 0.5]))
    assert topic_support(fitted, 40).tolist() == pytest.approx([10 * (0.75 - 0.5) / 0.25] * 2)


def test_flagged_topics_come_back_less_and_the_weakest_is_first(model, news):
    topics = flagged(model, news[0])
    found = stability([model, LDA(20, random_state=1).fit(news[1])])["stability"]
    assert found[topics].mean() < 0.4 < found.drop(topics).mean()
    assert topic_support(model.fitted_, 1)[topics].is_monotonic_increasing


def test_hidden_topics_are_left_out_and_merged_ones_are_judged_as_one(model, news):
    first, *others = flagged(model, news[0])
    assert flagged(model.curate(hide=[first]), news[0]) == others
    assert flagged(model.curate(merge=[[first, *others]]), news[0]) == []
