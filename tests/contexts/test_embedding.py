import json

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from sklearn.base import clone
from sklearn.metrics import adjusted_rand_score

from hmdp_core import HMDP, Embedding, load
from hmdp_core.contexts import embedding

K = 4


def posts(seed, size=1200):
    """Three words, of which half are any theme's; and a vector near the theme's own direction."""
    rng = np.random.default_rng(seed)
    theme = rng.integers(K, size=size)
    said = np.where(rng.random((size, 3)) < 0.5, theme[:, None], rng.integers(K, size=(size, 3)))
    texts = [" ".join(f"{'abcd'[k]}x{chr(97 + rng.integers(20))}" for k in row) for row in said]
    vectors = (np.eye(16)[theme] + 0.15 * rng.normal(size=(size, 16))).astype(np.float32)
    return pd.DataFrame({"text": texts, "v": list(vectors), "theme": theme})


def column(*cells):
    return pd.DataFrame({"v": pd.Series(cells, dtype=object)})


def agreement(model, table):
    return adjusted_rand_score(table["theme"], model.transform(table["text"], table).argmax(axis=1))


def new_model(seed=0):
    return HMDP(K, [Embedding("v")], merge_topics=False, max_iter=188, random_state=seed)


@pytest.fixture(scope="module")
def table():
    return posts(0)


@pytest.fixture(scope="module")
def model(table):
    return new_model().fit(table["text"], table)


@pytest.mark.parametrize("seed", range(3))
def test_vectors_tell_what_three_words_cannot(seed):
    table = posts(seed)
    assert agreement(new_model(seed).fit(table["text"], table), posts(seed + 10, 300)) > 0.85


def test_cells_and_links_follow_a_curved_theme():
    """Two rings of the sphere that lie closer to each other than to their own far sides."""
    turn, ring = np.random.default_rng(0).uniform(0, 2 * np.pi, 3000), np.arange(3000) % 2
    rows = column(*np.column_stack([np.cos(turn), np.sin(turn), 0.6 * ring - 0.3]))
    cells = Embedding("v", n_neighbours=2).fit(rows)
    inner, outer = (np.unique(cells.groups(rows)[ring == x]) for x in (0, 1))
    graph = cells.graph().toarray()
    assert not set(inner) & set(outer) and not graph[np.ix_(inner, outer)].any()
    assert graph.diagonal().all() and set(graph[1:].sum(axis=1)) == {3}


def test_all_spellings_of_a_vector_agree(model, table):
    cells, vectors = model.contexts_["v"], table["v"][:50]
    spellings = [np.ndarray.tolist, tuple, str, lambda x: json.dumps(x.tolist()), lambda x: 8 * x]
    for spell in spellings:
        found = cells.groups(column(*map(spell, vectors)))
        np.testing.assert_array_equal(found, cells.groups(table[:50]))
    assert not cells.groups(column(None, np.nan, pd.NA, "", "NA", "[]", [], np.zeros(16))).any()


@pytest.mark.parametrize(
    "cell, problem",
    [
        ([1, 2, 3], "has 3 numbers, and the other vectors have 2"),
        ([1, np.nan], "has a number that is missing"),
        ([1, None], "has a number that is missing"),
        ("[1, inf]", "has a number that is missing or infinite"),
        ("[1 ... 2]", "is not a vector"),
        ("some words", "is not a vector"),
        (0.5, "is not a vector"),
        ([[1, 2], [3, 4]], "is not a vector"),
        ({"a": 1, "b": 2}, "is not a vector"),
    ],
)
def test_a_bad_vector_is_refused_by_its_row(cell, problem):
    rows = column(*[[1, 2]] * 2500, None, cell)
    for call in (Embedding("v").fit, Embedding("v").fit(rows[:9]).groups):
        with pytest.raises(ValueError, match=f"(?s)column 'v', row 2501 .*{problem}"):
            call(rows)


@pytest.mark.parametrize("size", [1, 7, 25, 60, 400])
def test_no_vector_is_kept_even_if_it_is_far_off_or_repeated(size):
    vectors = np.random.default_rng(size).normal(size=(size, 64))
    vectors[1:, 0] += 8
    cells = Embedding("v", n_clusters=2000).fit(column(*vectors, *[vectors[0]] * 20))
    units = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    kept = [x for x in [*vars(cells).values(), *cells.eigenmap_] if isinstance(x, np.ndarray)]
    for array in (x for x in kept if x.shape[-1] == 64):
        assert (array @ units.T).max() < 0.95
    assert cells.groups(column(*vectors)).min() > 0


def test_cells_are_placed_by_a_sample(table, monkeypatch):
    monkeypatch.setattr(embedding, "SAMPLE_SIZE", 300)
    ordered = table.sort_values("theme")
    cells = Embedding("v").fit(ordered)
    assert len(cells.eigenmap_[0]) <= 30
    assert pd.crosstab(cells.groups(ordered), ordered["theme"]).max(axis=1).sum() > 0.98 * 1200


def test_perplexity_does_not_use_the_vectors(model, table):
    with pytest.warns(UserWarning, match="have seen the words"):
        shuffled = table.assign(v=table["v"].to_numpy()[::-1])
        assert model.perplexity(table["text"], table) == model.perplexity(table["text"], shuffled)
        assert model.score(table["text"], table) == model.score(table["text"], shuffled)


def test_the_vectors_do_not_inflate_a_difference(model, table):
    """The topics, mixed by a difference in shares, must give the difference in words."""
    side = np.random.default_rng(0).random(len(table)) < np.where(table["theme"] == 0, 0.8, 0.4)
    gap = model.difference("side", True, False, table["text"], table.assign(side=side))
    of_a = model.topic_word_[:, [word[0] == "a" for word in model.vocabulary_]].sum(axis=1)
    said = table["text"].str.count("ax") / 3
    truth = said[side].mean() - said[~side].mean()
    assert gap["difference"] @ of_a == pytest.approx(truth, abs=0.015) and truth > 0.1


def test_random_halves_differ_one_time_in_twenty(model, table):
    halves = np.random.default_rng(0).integers(2, size=(150, len(table)))
    gaps = [model.difference("h", 0, 1, table["text"], table.assign(h=half)) for half in halves]
    assert 0.02 < pd.concat(gaps).eval("lower > 0 or upper < 0").mean() < 0.08


@pytest.mark.parametrize("seed", range(2))
def test_vectors_made_from_the_words_keep_a_planted_difference_within_a_tenth(seed):
    """The topics share no word, so the words tell the sample's own difference."""
    rng, side = np.random.default_rng(seed), np.arange(3000) % 2
    means, topics = np.array([[0.5, 0.3, 0.2], [0.2, 0.3, 0.5]]), np.kron(np.eye(3), [0.02] * 50)
    counts = np.array([rng.multinomial(8, rng.dirichlet(2 * means[x]) @ topics) for x in side])
    of_words = 50 * topics.T @ rng.normal(size=(3, 16)) + rng.normal(size=(150, 16))
    rows, counts = pd.DataFrame({"v": list(counts @ of_words), "side": side}), csr_array(counts)
    model = new_model(seed).set_params(n_topics=3).fit(counts, rows)
    order = (topics @ model.topic_word_.T).argmax(axis=1)
    gap = model.difference("side", 0, 1, counts, rows)["difference"].to_numpy()[order]
    said = counts @ (topics.T > 0) / 8
    np.testing.assert_allclose(gap, said[side == 0].mean(0) - said[side == 1].mean(0), atol=0.03)


def test_a_saved_model_goes_on(model, table, tmp_path):
    model.save(tmp_path / "model")
    loaded, new = load(tmp_path / "model"), posts(5, 300)
    np.testing.assert_array_equal(*(x.transform(new["text"], new) for x in (model, loaded)))
    assert loaded.prevalence("v").query("topic == 0")["documents"].sum() == len(table)
    assert agreement(loaded.partial_fit(new["text"], new), table) > 0.85


def test_cells_wait_for_the_first_vectors(table):
    model = new_model().partial_fit(table["text"], table.assign(v=None))
    assert set(model.contexts_["v"].groups(table)) == {-1}
    assert model.partial_fit(table["text"], table).contexts_["v"].groups(table).min() > 0


@pytest.mark.parametrize("suffix", ["parquet", "jsonl", "csv"])
def test_streams(model, table, tmp_path, monkeypatch, suffix):
    monkeypatch.setattr(embedding, "SAMPLE_SIZE", 600)
    path, rows = tmp_path / f"posts.{suffix}", table.assign(v=[None, *table["v"][1:]])
    if suffix == "jsonl":
        rows.to_json(path, orient="records", lines=True)
    else:
        getattr(rows, f"to_{suffix}")(path)
    assert agreement(clone(model).fit_stream(path, sample_tokens=2_500), table) > 0.85


def test_parts_with_vectors_of_two_lengths_are_refused(table, tmp_path):
    table.to_parquet(tmp_path / "a.parquet")
    table.assign(v=[x[:8] for x in table["v"]]).to_parquet(tmp_path / "b.parquet")
    with pytest.raises(ValueError, match=r"(?s)parts taken together.*has 8 numbers"):
        new_model().fit_stream(tmp_path)
