"""MGTM as users call it."""

import pickle

import numpy as np
import pandas as pd
import pytest
from planted import draw_counts, match, one_context
from scipy import sparse
from scipy.optimize import linear_sum_assignment
from sklearn.base import clone

from hmdp_core import HDP, MGTM, Category, Network, Ordinal, Place, datasets, load

each_variant = pytest.mark.parametrize("variant", ["mgtm", "neighbour-aware", "basic"])


def on_a_map(n_clusters=None, **options):
    place = Place("latitude", "longitude", n_clusters=n_clusters)
    return MGTM(contexts=[place], **{"random_state": 0} | options)


def means(model, table):
    return model.topic_prior(table) / model.concentrations_["alpha1"]


@pytest.mark.parametrize("shape", ["ring", "coast", "band"])
def test_a_planted_shape_and_its_topics_are_recovered(shape):
    table, topics, expected = datasets.planted_shape(shape, n_documents=4000)
    model = on_a_map(150).fit(table["tokens"], table)
    assert model.n_active_topics_ in (4, 5)
    distance = np.abs(topics.to_numpy()[:, None] - model.topic_word_).sum(axis=2) / 2
    rows, found = linear_sum_assignment(distance)
    assert distance[rows, found].max() < 0.25
    on_shape = means(model, table)[:, found].argmax(axis=1) == 0
    assert (on_shape == (expected.to_numpy().argmax(axis=1) == 0)).mean() > 0.85


def test_neighbours_help_with_place_names_where_regions_are_small():
    places = datasets.place_names().sample(20_000, random_state=0)
    names = datasets.name_tokens(places["name"], common=10)
    models = [on_a_map(500), on_a_map(500, variant="basic"), HDP(random_state=0)]
    scores = [
        model.set_params(min_df=3, max_iter=200)
        .fit(names[:10_000], places[:10_000])
        .perplexity(names[10_000:], places[10_000:])
        for model in models
    ]
    assert scores[0] < 0.99 * scores[1] < 0.9 * scores[2]


def one_word_documents(n_topics, size, seed=0):
    """Each of some distant places has five words of its own."""
    rng = np.random.default_rng(seed)
    places = rng.integers(n_topics, size=size)
    table = pd.DataFrame({"latitude": 3.0 * places - 50, "longitude": 67.0 * places % 360})
    return [[f"{place}-{rng.integers(5)}"] for place in places], table


@pytest.mark.parametrize(("n_topics", "size"), [(4, 200), (8, 400), (30, 1500)])
def test_places_alone_can_tell_the_topics_of_one_word_documents(n_topics, size):
    model = on_a_map(n_topics).fit(*one_word_documents(n_topics, size))
    assert n_topics <= model.n_active_topics_ <= n_topics + 1
    assert model.perplexity(*one_word_documents(n_topics, size, seed=1)) < 6
    nowhere = pd.DataFrame({"latitude": [np.nan], "longitude": [np.nan]})
    assert np.allclose(means(model, nowhere), model.global_prior_)


def test_the_weights_of_parents_are_learned():
    rng, parents = np.random.default_rng(0), {"mix": ["a", "b"]}
    table = pd.DataFrame({"group": np.repeat(["a", "b", "mix"], 400)})
    priors = 3 * np.array([[1, 1e-9], [1e-9, 1], [0.8, 0.2]]).repeat(400, axis=0)
    model = MGTM(contexts=[Network("group", parents, own_cluster=False)], random_state=0)
    model.fit(draw_counts(priors, rng), table)
    edges = model.parent_weights("group").set_index(["group", "parent"])["weight"]
    assert model.n_active_topics_ == 2 and edges["mix", "a"] == pytest.approx(0.8, abs=0.06)
    mixed = edges["mix"] @ model.cluster_topics("group").loc[["a", "b"]]
    assert np.allclose(means(model, table[-1:]), mixed, atol=0.01)


@each_variant
@pytest.mark.parametrize("context", [Category("desk"), Ordinal("desk")], ids=repr)
def test_any_context_will_do(variant, context):
    counts, table = one_context()
    model = MGTM(contexts=[context], variant=variant, random_state=0).fit(counts, table)
    assert model.n_active_topics_ == 4 and match(model, 4)[1] < 0.1
    assert np.allclose(model.transform(counts, table).sum(axis=1), 1)
    assert model.transform(counts[:0], table[:0]).shape == (0, 4)
    if isinstance(context, Category):
        unseen = means(model, pd.DataFrame({"desk": [99]}))
        assert np.allclose(unseen, model.global_prior_)


def test_a_word_tells_the_neighbour_aware_model_which_parent_a_document_has():
    counts, table = one_context()
    model = MGTM(contexts=[Ordinal("desk")], variant="neighbour-aware", random_state=0)
    model.fit(counts, table)
    clusters, alpha = model.cluster_topics("desk"), model.concentrations_["alpha1"]
    parents = model.parent_weights("desk").query("group == @clusters.index[2]")["parent"]
    joint = clusters.loc[parents].to_numpy() * model.topic_word_[:, 7]  # of parent and topic
    exact = (alpha * joint.sum(axis=1) @ clusters.loc[parents] + joint.sum(axis=0)) / joint.sum()
    found = model.transform(sparse.csr_array(np.eye(40)[[7]]), pd.DataFrame({"desk": [1]}))
    assert np.allclose(found, exact / (alpha + 1), atol=1e-3)


WOBBLE = np.random.default_rng(0).uniform(0, 1, (2, 400))
SIDE = np.repeat([-1, 1], 200)
AWKWARD = {
    "dateline": (WOBBLE[0], SIDE * (179.9 - WOBBLE[1])),
    "poles": (SIDE * 90, 360 * WOBBLE[1]),
    "round a pole": (88.5 + SIDE + WOBBLE[0] / 2, 360 * WOBBLE[1]),
    "two points": (10 + SIDE, 20 + SIDE),
    "one city": (50.36 + WOBBLE[0] / 100, 7.59 + SIDE * (0.002 + WOBBLE[1] / 100)),
    "one line": (0 * SIDE, SIDE * (1 + 20 * WOBBLE[1])),
    "half missing": (np.where(SIDE > 0, np.nan, WOBBLE[0]), WOBBLE[1]),
}


@pytest.mark.parametrize("case", AWKWARD)
def test_awkward_places_keep_their_two_sides_apart(case):
    table = pd.DataFrame(dict(zip(["latitude", "longitude"], AWKWARD[case], strict=True)))
    counts = draw_counts(np.eye(2).repeat(200, axis=0) + 0.05, np.random.default_rng(1))
    model = on_a_map(20, max_iter=200).fit(counts, table)
    leading = means(model, table).argmax(axis=1)
    assert (leading == match(model, 2)[0].repeat(200)).mean() > 0.95


@each_variant
def test_one_point_or_no_place_at_all_still_gives_the_topics(variant):
    counts = one_context()[0]
    for latitude in (50.0, np.nan):
        table = pd.DataFrame({"latitude": np.full(600, latitude), "longitude": 7.0})
        assert match(on_a_map(variant=variant).fit(counts, table), 4)[1] < 0.1


@each_variant
def test_a_model_survives_saving_and_pickling(variant, tmp_path):
    table = datasets.planted_shape("band", n_documents=500).table
    model = on_a_map(variant=variant, max_iter=100).fit(table["tokens"], table)
    model.save(tmp_path / "m")
    for copy in (load(tmp_path / "m"), pickle.loads(pickle.dumps(model))):
        assert vars(copy).keys() == vars(model).keys()
        assert np.array_equal(*(m.transform(table["tokens"], table) for m in (copy, model)))
        assert copy.parent_weights("place").equals(model.parent_weights("place"))
        assert copy.cluster_topics("place").equals(model.cluster_topics("place"))
        assert np.array_equal(
            clone(copy).fit(table["tokens"], table).topic_word_, model.topic_word_
        )
    with pytest.raises(ValueError, match="has changed"):
        model.set_params(contexts=[Category("latitude")]).save(tmp_path / "m")


@pytest.mark.threads
def test_the_seed_fixes_a_model_of_real_places_whatever_the_threads():
    places = datasets.place_names()
    documents = datasets.name_tokens(places["name"])
    one, two = (on_a_map(50, max_iter=8, n_jobs=n).fit(documents, places) for n in (1, 2))
    assert np.array_equal(one.topic_word_, two.topic_word_)


def test_bad_input_is_named():
    table = pd.DataFrame({"latitude": [10, 120], "longitude": [0, 45]})
    for model, metadata, message in [
        (on_a_map(), table, "row 1 .* 120 .* swapped"),
        (on_a_map(), None, "need metadata"),
        (MGTM(), table, "one context"),
        (MGTM(contexts=[Category("latitude"), Category("longitude")]), table, "HMDP takes any"),
        (on_a_map(variant="nam"), table, "variant"),
        (on_a_map(delta=0), table, "fixed delta"),
    ]:
        with pytest.raises(ValueError, match=message):
            model.fit(["surf sand", "ski snow"], metadata)
