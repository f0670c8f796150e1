import tracemalloc

import numpy as np
import pandas as pd
import pytest
from planted import WORDS_A_TOPIC, draw_counts, match, one_context, true_topics
from scipy import sparse, stats
from sklearn.exceptions import NotFittedError

from benchmarks import coverage
from benchmarks.planted_effects import Setting, World
from hmdp_core import HMDP, Category, Cycle, Ordinal, Place, Timeline, load
from hmdp_core.analysis import adjusting, scores, summary, sums
from hmdp_core.inference.graph import Corpus
from hmdp_core.io.archive import read_archive, write_archive

BOUNDS = ["share", "lower", "upper"]


@pytest.fixture(scope="module")
def data():
    return one_context(size=800)


@pytest.fixture(scope="module")
def model(data):
    return HMDP(4, [Category("desk"), Category("noise")], random_state=0).fit(*data)


def assert_sound(table):
    lower, share, upper = table["lower"], table["share"], table["upper"]
    assert ((lower >= 0) & (lower <= share) & (share <= upper) & (upper <= 1)).all()
    assert np.allclose(table.groupby("cluster")["share"].sum(), 1)


def word_shares(counts):
    """With disjoint topics, each word tells its topic."""
    by_topic = counts @ (true_topics(counts.shape[1] // WORDS_A_TOPIC) > 0).T
    return by_topic / by_topic.sum(axis=1, keepdims=True)


def covered(setting, method, asked, n_corpora=20):
    rows = []
    for seed in range(2_000, 2_000 + n_corpora):
        world = World(setting, seed)
        fitted = method(coverage.fit(world), world.counts, world.table)
        rows += coverage.trials(world, fitted, asked)
    return pd.concat(rows).groupby("what")["covered"].mean()


def test_intervals_cover_planted_shares_and_effects():
    setting = Setting(documents=1_000, length=10, words=200, overlap="none", confounding=1.5)
    rates = covered(setting, coverage.ours, ["group", "period", "raw", "adjusted", "no effect"])
    assert rates.between(0.90, 0.985).all(), rates


def test_intervals_cover_with_overlapping_topics_and_naive_ones_do_not():
    setting = Setting(length=6, overlap="sparse", words=500)
    assert covered(setting, coverage.ours, ["group", "period"], 16).between(0.90, 0.995).all()
    assert covered(setting, coverage.naive, ["group", "period"], 16).max() < 0.85


def test_scores_undo_the_shrinkage_where_topics_overlap():
    rng = np.random.default_rng(0)
    phi, theta = rng.dirichlet(np.full(60, 0.3), 3), rng.dirichlet(np.full(3, 0.5), 6_000)
    counts = sparse.csr_array(rng.multinomial(10, theta @ phi))
    model = HMDP(3, [Category("all")], random_state=0)
    table = pd.DataFrame({"all": np.zeros(6_000)})
    fitted = model.fit(counts, table).fitted_
    first = (model.topic_word_ @ phi[0]).argmax()
    rows, _, scored = summary.scored_sample(fitted, Corpus(counts, fitted.placed(table)[1]), 1)
    of_scores, of_shares = (np.polyfit(theta[rows, 0], x[:, first], 1)[0] for x in scored)
    assert of_scores == pytest.approx(1, abs=0.1) and of_shares < 0.8


def test_prevalence_is_a_mean_of_documents_with_its_standard_error(model, data):
    counts, table = data
    found = model.prevalence("noise", counts, table, topic_error=False)
    assert list(found) == ["cluster", "topic", *BOUNDS, "documents"]
    assert found["documents"][::4].tolist() == np.bincount(table["noise"]).tolist()
    groups = pd.DataFrame(word_shares(counts)).groupby(table["noise"])
    share, lower, upper = found[BOUNDS].to_numpy().T.reshape(3, 4, 4)[..., match(model, 4)[0]]
    assert np.allclose(share, groups.mean(), atol=0.003)
    assert np.allclose(upper - lower, 2 * 1.96 * groups.sem(), rtol=0.04)


def test_documents_count_alike_whatever_their_length(model):
    counts = sparse.csr_array(([1000, 1], ([0, 1], [0, WORDS_A_TOPIC])), shape=(2, 40))
    found = model.prevalence("desk", counts, pd.DataFrame({"desk": [0, 0], "noise": 0}))
    assert np.allclose(found["share"][match(model, 4)[0][:2]], 0.5, atol=0.02)


def test_new_documents_are_not_drawn_towards_their_clusters_prior(model, data):
    counts, table = data
    found = model.prevalence("desk", counts, table.assign(desk=(table["desk"] + 1) % 4))
    before = model.prevalence("desk", counts, table)
    assert np.allclose(np.roll(found[BOUNDS], -4, axis=0), before[BOUNDS])


def test_the_name_alone_serves_after_fit_and_after_loading(model, data, tmp_path):
    model.save(tmp_path / "m")
    loaded = load(tmp_path / "m")
    pd.testing.assert_frame_equal(loaded.prevalence("desk"), model.prevalence("desk"))
    for ask in (
        lambda *d: loaded.prevalence("desk", *d),
        lambda *d: loaded.difference("desk", [0, 1], 2, *d),
    ):
        pd.testing.assert_frame_equal(ask(), ask(*data), atol=2e-3)


def test_without_a_summary_it_asks_for_the_documents(data):
    streamed = HMDP(4, [Category("desk")], random_state=0).fit(*data).partial_fit(*data)
    with pytest.raises(ValueError, match="pass documents and metadata"):
        streamed.prevalence("desk")
    assert_sound(streamed.prevalence("desk", *data))


def test_a_damaged_summary_is_refused(model, tmp_path):
    model.save(tmp_path / "m")
    tree = read_archive(tmp_path / "m")
    tree["summary"]["sums"]["scores"] = tree["summary"]["sums"]["scores"][1:]
    write_archive(tmp_path / "m", tree)
    with pytest.raises(ValueError, match="damaged"):
        load(tmp_path / "m").prevalence("desk")


def test_a_file_holds_nothing_of_a_small_cluster_and_only_rounded_sums(data, tmp_path):
    counts, table = data
    table = table.assign(author=["lone"] + ["few"] * 4 + ["many"] * 795)
    model = HMDP(4, [Category("author")], random_state=0).fit(counts, table)
    model.save(tmp_path / "m")
    kept = read_archive(tmp_path / "m")["summary"]["sums"]
    assert kept["documents"][1:4].tolist() == [4, 1, 795]
    for name in ("scores", "scatter"):
        assert not kept[name][1:3].any() and kept[name][3].all()
        assert not (64 * kept[name] % 1).any()
    stored, given = model.prevalence("author"), model.prevalence("author", counts, table)
    for found in (stored, given):
        assert_sound(found)
    assert (stored["upper"] - stored["lower"])[:8].eq(1).all()
    assert (given["upper"] - given["lower"])[:8].between(0.3, 0.999).all()
    with pytest.raises(ValueError, match="fewer than 5 documents"):
        model.difference("author", "lone", "many")
    assert model.difference("author", "lone", "many", counts, table).notna().all(axis=None)


def test_no_row_is_lost_and_empty_documents_inform_nothing(model, data):
    counts, table = data
    more = sparse.vstack([counts[:100], sparse.csr_array((3, 40), dtype=int), counts[:2]])
    desks = [0] * 101 + [1, 1, None, "new"]
    found = model.prevalence("desk", more, pd.DataFrame({"desk": desks, "noise": 0}))
    assert_sound(found)
    sizes = found.groupby("cluster", sort=False)["documents"].first().to_dict()
    assert list(sizes.items()) == [
        ("(missing)", 1), ("0", 101), ("1", 2), ("2", 0), ("3", 0), ("new", 1),
    ]  # fmt: skip
    alone = model.prevalence("desk", counts[:100], table[:100].assign(desk=0))
    assert np.allclose(found[BOUNDS][4:8], alone[BOUNDS][:4])
    assert (found["upper"] - found["lower"])[8:20].eq(1).all()
    assert np.allclose(found["share"][8:20], model.cluster_topics("desk")[2:].to_numpy().ravel())


def test_a_topic_that_a_small_group_lacks_keeps_a_margin(model):
    counts = sparse.csr_array(np.eye(1, 40, dtype=int).repeat(20, axis=0))
    table = pd.DataFrame({"desk": [0] * 20, "noise": 0})
    found = model.prevalence("desk", counts, table, topic_error=False)[:4]
    wilson = stats.binomtest(0, 20).proportion_ci(method="wilson").high
    assert found["upper"].nsmallest(3).between(wilson / 2, wilson).all()


def test_twin_topics_get_wide_intervals_and_leave_the_others_alone(data):
    model = HMDP(5, [Category("desk")], merge_topics=False, random_state=0).fit(*data)
    themes = (model.topic_word_ @ true_topics(4).T).argmax(axis=1)
    twin = np.bincount(themes)[themes] == 2
    found = model.prevalence("desk").assign(width=lambda x: x["upper"] - x["lower"])
    at_home = found[found["cluster"] == themes[found["topic"]].astype(str)].set_index("topic")
    relative = (at_home["width"] / at_home["share"]).sort_index()
    assert relative[twin].min() > 0.25 and relative[~twin].max() < 0.15


def test_spare_topics_have_no_share(data):
    model = HMDP(20, [Category("desk"), Category("noise")], random_state=0).fit(*data)
    empty = np.flatnonzero(model.topic_shares_ == 0)
    found = model.prevalence("desk")
    assert_sound(found)
    assert len(empty) and not found[found["topic"].isin(empty)][BOUNDS].any(axis=None)
    effects = model.difference("desk", 0, 1, *data, adjust=True).set_index("topic")
    assert not effects.loc[empty].any(axis=None)


@pytest.mark.parametrize("n_topics", [1, 3, 50])
@pytest.mark.parametrize("texts", [["one"], ["aa bb", ""], ["aa bb cc"] * 6 + ["dd"] * 6])
def test_tiny_corpora(texts, n_topics):
    table = pd.DataFrame({"desk": np.arange(len(texts)) // 6})
    model = HMDP(n_topics, [Category("desk")], stop_words=None, random_state=0).fit(texts, table)
    assert_sound(model.prevalence("desk"))
    assert_sound(model.prevalence("desk", texts, table))
    assert_sound(model.prevalence("desk", [""], table[:1]))


def test_a_higher_level_and_topic_error_widen_the_intervals(model):
    options = [{"level": 0.5, "topic_error": False}, {"topic_error": False}, {}, {"level": 0.999}]
    widths = [model.prevalence("desk", **one).eval("upper - lower") for one in options]
    assert (np.diff(widths, axis=0) > 0).all()


def test_a_raw_difference_is_that_of_the_pooled_shares(model, data):
    counts, table = data
    found = model.difference("noise", [0, "1"], 3, topic_error=False).loc[match(model, 4)[0]]
    a, b = (word_shares(counts)[table["noise"].isin(group)] for group in ([0, 1], [3]))
    welch = stats.ttest_ind(a, b, equal_var=False).confidence_interval()
    assert np.allclose(found[["lower", "upper"]].T, welch, atol=0.005)
    assert np.allclose(found["difference"], a.mean(axis=0) - b.mean(axis=0), atol=0.002)


@pytest.fixture(scope="module")
def confounded():
    """Only the period matters, but outlet a writes early and b late. Outlet c is on its own."""
    rng = np.random.default_rng(1)
    period = rng.integers(5, size=3_000)
    outlet = np.where(
        period == 4, "c", np.where(rng.random(3_000) < 0.1 + 0.8 * period / 3, "b", "a")
    )
    table = pd.DataFrame(
        {"period": period, "outlet": outlet, "noise": rng.integers(40, size=3_000)}
    )
    counts = draw_counts(np.column_stack([0.2 + period, 4.2 - period, np.ones(3_000)]), rng)
    contexts = [Category("outlet"), Ordinal("period"), Category("noise")]
    return HMDP(3, contexts, random_state=0).fit(counts, table), counts, table


def test_adjusting_removes_a_confounded_difference(confounded):
    model, *data = confounded
    late = match(model, 3)[0][0]
    assert model.difference("outlet", "b", "a").loc[late, "lower"] > 0.15
    assert model.difference("outlet", "b", "a", *data, adjust="noise").loc[late, "lower"] > 0.15
    for adjust in (True, "period", ["period", "noise"]):
        found = model.difference("outlet", "b", "a", *data, adjust=adjust, level=0.99)
        assert ((found["lower"] < 0) & (found["upper"] > 0) & (found["upper"] < 0.07)).all()


def test_an_adjusted_difference_is_least_squares_with_robust_errors(confounded):
    model, counts, table = confounded
    found = model.difference("outlet", "b", "a", counts, table, adjust=True, topic_error=False)
    first_in_group = sums.informative(counts, pd.factorize(table["outlet"])[0][:, None])[:, 0]
    rows = (table["outlet"] != "c").to_numpy() & first_in_group
    dummies = pd.get_dummies(table[rows][["period", "noise"]].astype(str))
    design = np.column_stack([table["outlet"][rows] == "b", dummies]).astype(float)
    corpus = Corpus(counts, model.fitted_.placed(table)[1])
    fitted, calibration = (
        summary.for_documents(model.fitted_, corpus, range(3), 1),
        model.summary_[0],
    )
    _, u = next(scores.scores_in_chunks(fitted, calibration, corpus.rows(rows), 1))
    inverse = np.linalg.pinv(design)
    residuals, leverage = u - design @ inverse @ u, np.einsum("mp,pm->m", design, inverse)
    error = np.sqrt(inverse[0] ** 2 / (1 - leverage) @ residuals**2)
    assert np.allclose(found["difference"], inverse[0] @ u, atol=1e-5)
    assert np.allclose(found["upper"] - found["lower"], 2 * 1.96 * error, rtol=0.02)


def test_groups_that_never_meet_are_not_identified(confounded):
    model, *data = confounded
    with pytest.raises(ValueError, match=r"not identified.* overlap in 'period';"):
        model.difference("outlet", "a", "c", *data, adjust=True)
    assert len(model.difference("outlet", "a", "c", *data, adjust="noise")) == 3


def test_two_contexts_may_tell_the_group_only_together():
    first, clusters = np.array([True, False, False]), np.array([[0, 2], [0, 3], [1, 2]])
    assert adjusting.contrast(first, clusters) is None
    assert all(adjusting.contrast(first, column[:, None]) is not None for column in clusters.T)


def test_a_value_of_the_column_stands_for_its_cluster(data):
    counts, table = data
    desk = table["desk"]
    table = table.assign(
        time=pd.Timestamp("2024-01-01") + pd.to_timedelta(8 * desk, "D"), lat=10.0 * desk, lon=5.0
    )
    contexts = [Timeline("time"), Cycle("time", "week"), Place("lat", "lon", n_clusters=4)]
    model = HMDP(4, contexts, random_state=0).fit(counts, table)
    expected = model.difference("time", "2024-01-01", ["2024-01-09", "2024-01-17"])
    for name, a, b in [
        ("time", pd.Timestamp("2024-01-02"), np.array(["2024-01-10 08:00", "2024-01-17"])),
        ("time:week", "2025-06-02", ["Tue 00:00", "Wed 00:00"]),
        ("place", (1, 4), [(10, 5), "20.0000, 5.0000"]),
    ]:
        pd.testing.assert_frame_equal(model.difference(name, a, b), expected)
    with pytest.raises(ValueError, match="group b has no document"):
        model.difference("time:week", "Mon 00:00", "Sun 00:00")
    with pytest.raises(ValueError, match="did you mean 'Mon 00:00'"):
        model.difference("time:week", "Mon 0:00x", "Sun 00:00")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda m, d: m.prevalence("dsk"), "must be one of 'desk', 'noise'"),
        (lambda m, d: m.prevalence("desk", level=95), "between 0 and 1"),
        (lambda m, d: m.prevalence("desk", d[0]), "need metadata"),
        (lambda m, d: m.prevalence("desk", metadata=d[1]), "pass documents"),
        (lambda m, d: m.prevalence("desk", d[0], d[1][:5]), "5 rows of metadata"),
        (lambda m, d: m.difference("desk", 0, 9), "no cluster for 9"),
        (lambda m, d: m.difference("desk", 0, []), "at least one cluster"),
        (lambda m, d: m.difference("desk", [0, 1], "1"), "both groups hold the cluster '1'"),
        (lambda m, d: m.difference("desk", 0, "(missing)"), "group b has no document"),
        (lambda m, d: m.difference("desk", 0, 1, adjust=True), "needs the documents"),
        (lambda m, d: m.difference("desk", 0, 1, *d, adjust="desk"), "itself"),
        (lambda m, d: m.difference("desk", 0, 1, *d, adjust=["nose"]), "one of 'noise'"),
    ],
)
def test_bad_arguments(model, data, call, message):
    with pytest.raises(ValueError, match=message):
        call(model, data)


def test_an_unfitted_model_says_so():
    with pytest.raises(NotFittedError):
        HMDP(2, [Category("desk")]).prevalence("desk")


def test_chunks_change_nothing(confounded, monkeypatch):
    model, *data = confounded

    def answers():
        return model.prevalence("period", *data), model.difference(
            "outlet", "a", "b", *data, adjust=True
        )

    whole = answers()
    monkeypatch.setattr(scores, "CHUNK", 21)
    for found, expected in zip(answers(), whole, strict=True):
        pd.testing.assert_frame_equal(found, expected, atol=1e-5)


def test_the_sums_never_hold_all_scores(model, data, monkeypatch):
    monkeypatch.setattr(scores, "CHUNK", 2**12)
    corpus = Corpus(data[0], model.fitted_.placed(data[1])[1]).rows(np.arange(80_000) % 800)
    chunks = scores.scores_in_chunks(model.fitted_, model.summary_.calibration, corpus, 1)
    tracemalloc.start()
    for _ in chunks:
        pass
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 80_000 * 4 * 8 / 2
