"""Effects and clustered intervals, against planted shares and against the textbook's matrices."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats
from scipy.linalg import fractional_matrix_power

from hmdp_core import HMDP, Category, Embedding, Ordinal, Tags, Timeline, load, text
from hmdp_core.analysis.nesting import Nesting, nested_sums
from hmdp_core.analysis.sandwich import sandwich
from hmdp_core.io.reading import read_table

# Simulated: four topics that take two fifths of their words from a common stock.
PHI = 0.6 * np.kron(np.eye(4), np.full(100, 0.01)) + 0.4 / 400


def drawn(means, rng, length=30, concentration=3):
    shares = rng.gamma(concentration * means) + 1e-300
    words = rng.multinomial(length, shares / shares.sum(axis=1, keepdims=True) @ PHI)
    return sparse.csr_array(words)


def order_of(model):
    return (PHI @ model.topic_word_.T).argmax(axis=1)


def as_fitted(shares, model):
    """No word marks these topics, so a fit finds purer ones. This is the same mix of words."""
    return shares @ PHI @ np.linalg.pinv(model.topic_word_[order_of(model)])


def wide(found, model, column="estimate"):
    return found.pivot(index="term", columns="topic", values=column)[order_of(model)]


def survey(seed, size=3_000):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "arm": rng.choice(["control", "treated"], size),
            "age": rng.uniform(20, 70, size),
            "noise": rng.integers(3, size=size),
        }
    )
    treated, age = (table["arm"] == "treated").to_numpy(), (table["age"].to_numpy() - 45) / 25
    means = (
        0.25 + np.outer(treated, [0.15, -0.15, 0, 0]) + np.outer(age * treated, [0, 0, 0.2, -0.2])
    )
    return drawn(means, rng), table


@pytest.fixture(scope="module")
def data():
    return survey(0)


@pytest.fixture(scope="module")
def model(data):
    """It has seen neither the arm nor the age."""
    return HMDP(4, [Category("noise")], random_state=0).fit(*data)


def test_effects_of_unseen_columns_do_not_shrink(model):
    truth = as_fitted(np.array([[0.15, -0.15, 0, 0], [0, 0, 0, 0], [0, 0, 0.2, -0.2]]), model)
    terms = ["arm[T.treated]", "z", "arm[T.treated]:z"]
    found = []
    for seed in range(1, 9):
        counts, table = survey(seed)
        result = model.effects("arm * z", counts, table.assign(z=(table["age"] - 45) / 25))
        found.append([wide(result, model, x).loc[terms] for x in ("estimate", "lower", "upper")])
    value, lower, upper = np.moveaxis(found, 1, 0)
    assert 0.9 < (value.mean(axis=0) * truth).sum() / (truth**2).sum() < 1.1
    assert ((lower < truth) & (truth < upper)).mean() > 0.88
    plain = model.transform(counts, table)[:, order_of(model)[0]]
    assert np.diff(pd.Series(plain).groupby(table["arm"]).mean())[0] < 0.85 * truth[0, 0]


def test_random_numbers_have_standard_normal_effects():
    """Without a correction, as in a file of version 4, the scores follow their priors."""
    rng = np.random.default_rng(0)
    desk = rng.integers(8, size=2_000)
    counts = drawn(rng.dirichlet(np.ones(4), 8)[desk], rng, length=12, concentration=8)
    model = HMDP(4, [Category("desk")], random_state=0).fit(counts, pd.DataFrame({"desk": desk}))
    model.summary_.calibration.correction[:] = np.eye(4)
    table = pd.DataFrame(rng.normal(size=(2_000, 60))).add_prefix("x")
    found = model.effects("+".join(table), counts, table, topic_error=False)
    assert 0.85 < found.query("term != 'Intercept'").eval("estimate / se").std() < 1.15


def test_the_columns_of_effects_agree_with_each_other(model, data):
    found = model.effects("~ arm + age", *data, level=0.9)
    assert list(found) == ["topic", "term", "estimate", "se", "lower", "upper", "p", "q"]
    assert found["term"].tolist() == ["Intercept", "arm[T.treated]", "age"] * 4
    assert np.allclose(found["upper"] - found["estimate"], 1.645 * found["se"], rtol=0.005)
    assert np.allclose(
        found["p"], 2 * stats.norm.sf(abs(found["estimate"] / found["se"])), atol=1e-3
    )
    for _, rows in found.sort_values("p", ascending=False).groupby("term"):
        assert np.allclose(rows["q"], np.minimum.accumulate(rows["p"] * 4 / [4, 3, 2, 1]))
    assert np.allclose(found.groupby("term")["estimate"].sum(), [1, 0, 0], atol=1e-5)
    given = model.effects("~ arm + age", *data, level=0.9, topic_error=False)
    assert np.allclose(given["estimate"], found["estimate"]) and (given["se"] < found["se"]).all()


def test_prevalence_and_difference_take_any_column(model, data):
    effect = wide(model.effects("arm", *data), model).loc["arm[T.treated]"]
    difference = model.difference("arm", "treated", "control", *data)["difference"]
    shares = model.prevalence("arm", *data).pivot(index="cluster", columns="topic", values="share")
    assert np.allclose(difference[order_of(model)], effect, atol=0.003)
    assert np.allclose(shares.loc["treated"] - shares.loc["control"], difference)
    with pytest.raises(ValueError, match="not 'arm'; for any other column, pass documents"):
        model.prevalence("arm")
    with pytest.raises(ValueError, match="no column 'amr'"):
        model.prevalence("amr", *data)


def test_a_columns_groups_keep_their_order(model, data):
    counts, table = data
    table = table.assign(
        kids=table["noise"] * 6,
        rank=pd.Categorical.from_codes(table["noise"], ["low", "middle", "high"]),
        day=pd.Timestamp("2020-01-01") + pd.to_timedelta(table["noise"], "D"),
    )

    def labels(name):
        return model.prevalence(name, counts, table)["cluster"].unique().tolist()

    assert labels("kids") == ["0", "6", "12"] and labels("rank") == ["low", "middle", "high"]
    assert labels("day") == ["2020-01-01", "2020-01-02", "2020-01-03"]
    assert (
        len(labels("age")) == round(3_000**0.5) and len(labels(Ordinal("age", n_clusters=3))) == 3
    )
    for name, *groups in [
        ("kids", 0, 7),
        ("day", "2020-01-01", "2021-01-01"),
        (Timeline("day", period="month"), "2020-01", "2031-01"),
    ]:
        with pytest.raises(ValueError, match="has no cluster for"):
            model.difference(name, *groups, counts, table)


@pytest.mark.parametrize("formula", ["bs(x, df=6)", "s(x)", "ns(x, 5)", "s(when)"])
def test_a_spline_follows_a_planted_curve(model, formula):
    rng = np.random.default_rng(1)
    x = rng.uniform(0, 6, 4_000)
    table = pd.DataFrame({"x": x, "when": pd.Timestamp(2020, 1, 1) + pd.to_timedelta(100 * x, "D")})
    counts = drawn(0.25 + np.outer(np.sin(x), [0.2, -0.2, 0, 0]), rng)
    found = model.trend(formula, "when" if "when" in formula else "x", counts, table)
    line = found[found["topic"] == order_of(model)[0]]
    at = line["x"] if "x" in line else (line["when"] - pd.Timestamp(2020, 1, 1)).dt.days / 100
    truth = as_fitted(0.25 + np.outer(np.sin(at), [0.2, -0.2, 0, 0]), model)[:, 0]
    assert len(line) == 50 and abs(line["share"] - truth).mean() < 0.015
    assert ((line["lower"] < truth) & (truth < line["upper"])).mean() > 0.8


def test_a_trend_by_a_factor_is_the_regressions_prediction(model, data):
    b = wide(model.effects("arm * age + noise", *data), model).iloc[:, 2]
    found = model.trend("arm * age + noise", "age", *data, by="arm", n_points=3)
    line = found[(found["topic"] == order_of(model)[2]) & (found["arm"] == "treated")]
    start = b["Intercept"] + b["arm[T.treated]"] + b["noise"] * data[1]["noise"].mean()
    slope = b["age"] + b["arm[T.treated]:age"]
    assert np.allclose(line["share"], start + slope * line["age"], atol=1e-3)
    with pytest.raises(ValueError, match=r"'I\(age - np.mean\(age\)\)' depends on the other rows"):
        model.trend("I(age - np.mean(age))", "age", *data)
    assert model.trend("C(noise)", "noise", *data)["noise"].tolist() == [0, 1, 2] * 4


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("amr + age", "no column 'amr'"),
        ("bs(agee, df=4)", "no column 'agee'; did you mean 'age'"),
        ("arm + (age", "'arm \\+ \\(age' cannot be read"),
        ("topic ~ arm", "several parts"),
        ("arm + (1 | noise)", "name its column as cluster"),
        ("1", "names no column"),
        ("age + months", "'months' is collinear with 'age'"),
        ("arm + treated", "'treated' is collinear with 'arm\\[T.treated\\]'"),
        ("arm + wave", "'wave' is '1' in every document"),
        ("smooth(age)", "smooth\\(age\\)"),
        ("log(noise)", "'log\\(noise\\)' is not a finite number"),
        ("log(arm)", "log\\(arm\\)"),
        ("id", "most are from 'id'"),
        ("empty", "3,000 of 3,000 rows lack 'empty'"),
    ],
)
def test_a_bad_formula_is_refused_by_its_term(model, data, formula, message):
    counts, table = data
    table = table.assign(months=12 * table["age"], treated=table["arm"] == "treated", wave=1)
    with pytest.raises(ValueError, match=message):
        model.effects(formula, counts, table.assign(id=table.index.astype(str), empty=np.nan))


@pytest.mark.parametrize("dtype", ["uint8", "int8", "Int16", "int64", object])
def test_powers_and_small_integers_are_read_as_r_reads_them(model, data, dtype):
    counts, table = data[0][:500], data[1][:500].round().astype({"age": int})
    plain = table.assign(square=table["age"] ** 2.0, less=(table["age"] - 50.0) * table["age"])
    for formula, expected in [("I(age^2)", "square"), ("I((age - 50) * age)", "less")]:
        found = model.effects(formula, counts, table.astype({"age": dtype}))
        assert np.allclose(found["estimate"], model.effects(expected, counts, plain)["estimate"])


def test_every_kind_of_time_has_a_slope(model, data):
    counts, days = data[0][:500], pd.to_timedelta(np.arange(500), "D")
    times = pd.Series(pd.Timestamp(2020, 1, 1) + days)
    expected = model.effects("x", counts, pd.DataFrame({"x": range(500)}))["estimate"][1::2]
    for column, unit in [(times.dt.date, 365.2425), (times.dt.to_period("D"), 365.2425), (days, 1)]:
        table = pd.DataFrame({"x": column})
        assert np.allclose(
            model.effects("x", counts, table)["estimate"][1::2], expected * unit, rtol=1e-3
        )
        assert model.prevalence("x", counts, table)["documents"].sum() == 4 * 500


def test_short_texts_are_copies_too_where_most_long_ones_are(model, data):
    short = drawn(np.full((200, 4), 0.25), np.random.default_rng(0), length=2)
    counts, rows = sparse.vstack([data[0][:200], short], format="csr"), np.tile(np.arange(400), 5)
    once, copied = (model.effects("arm", counts[x], data[1].iloc[x]) for x in (rows[:400], rows))
    assert np.allclose(copied["se"], once["se"], rtol=0.02)


def test_rows_without_a_value_are_left_out_with_a_warning(model, data):
    counts, table = data
    gaps = table.assign(arm=table["arm"].where(table.index >= 100, " "))
    gaps.loc[100:149, "age"] = np.nan
    with pytest.warns(UserWarning, match="150 of 3,000 rows lack 'age' or 'arm'"):
        found = model.effects("arm + age", counts, gaps.set_axis(["same"] * 3_000))
    pd.testing.assert_frame_equal(found, model.effects("arm + age", counts[150:], table[150:]))
    assert found.attrs["observations"] == 2_850


@pytest.mark.parametrize("seed", range(3))
def test_the_sandwich_is_cr2_where_that_is_above_the_random_effects_model(seed):
    rng = np.random.default_rng(seed)
    clusters = np.repeat(np.arange(12), rng.integers(1, 30, 12))
    design = np.column_stack([clusters * 0 + 1, clusters < 3, rng.normal(size=len(clusters))])
    noise = rng.normal(size=(12, 40))[clusters] + rng.normal(size=(len(clusters), 40))
    y = noise * np.where(clusters < 3, 10, 1)[:, None]
    inverse = np.linalg.pinv(design)
    rest = np.eye(len(y)) - design @ inverse
    cr2 = sum(
        (inverse[1, g] @ fractional_matrix_power(rest[np.ix_(g, g)], -0.5) @ (rest @ y)[g]) ** 2
        for g in (clusters == one for one in range(12))
    )
    basis, triangle = np.linalg.qr(design)
    found = sandwich(basis, rest @ y, clusters, np.linalg.inv(triangle)[1:2])
    assert (found.variance[0] >= cr2 * (1 - 1e-9)).all()
    assert np.isclose(found.variance[0], cr2).mean() > 0.7 and (found.freedom <= 9).all()


def test_clustered_means_have_the_variance_and_freedom_of_bell_and_mccaffrey():
    rng = np.random.default_rng(0)
    clusters = np.repeat(np.arange(6), [1, 2, 3, 5, 8, 13])
    y, counts = rng.random((32, 1)), sparse.csr_array(np.ones((32, 1), int))
    given = (np.zeros(32, int), counts, y, Nesting(None, clusters))
    sums = nested_sums(sparse.csr_array([[1]]), *given)[0]
    rest = np.eye(32) - 1 / 32
    pulls = np.array(
        [
            np.full(g.sum(), 1 / 32) @ fractional_matrix_power(rest[np.ix_(g, g)], -0.5) @ rest[g]
            for g in (clusters == one for one in range(6))
        ]
    )
    values, worth = np.linalg.eigvalsh(pulls @ pulls.T), sums.scored[0]
    assert worth - 1 == pytest.approx(values.sum() ** 2 / (values**2).sum())
    assert sums.scatter[0, 0] ** 2 / worth / (worth - 1) == pytest.approx(((pulls @ y) ** 2).sum())
    assert sums.means[0, 0] == pytest.approx(y.mean())


def speeches(rng, size, most=40):
    """Each has topics of its own, and a party that means nothing."""
    speech = np.repeat(np.arange(size), rng.integers(most // 8, most, size))
    counts = drawn(rng.dirichlet(np.full(4, 1.0), size)[speech], rng, concentration=10)
    party = rng.permutation(np.resize(["a", "b"], size))
    return counts, pd.DataFrame({"speech": speech, "party": party[speech]})


def missing(found, truth=0):
    return ((found["lower"] > truth) | (found["upper"] < truth)).mean()


def test_fifteen_clusters_give_intervals_that_hold(model):
    rng, rates = np.random.default_rng(0), []
    for _ in range(150):
        data = speeches(rng, 15)
        shares = model.prevalence("party", *data, cluster="speech")
        found = [model.difference("party", "a", "b", *data, cluster=x) for x in (None, "speech")]
        rates.append([*map(missing, found), missing(shares, 0.25)])
    plain, clustered, of_shares = np.mean(rates, axis=0)
    assert plain > 0.4 and 0.03 < clustered < 0.08 and 0.01 < of_shares < 0.08


def test_a_small_group_that_lacks_a_rare_topic_is_no_finding(model):
    rng = np.random.default_rng(0)
    counts = drawn(np.tile([0.33, 0.33, 0.32, 0.02], (600, 1)), rng, 200, concentration=0.5)
    tables = [pd.DataFrame({"few": rng.permutation(600) < 15}) for _ in range(30)]
    found = pd.concat(model.effects("few", counts, table) for table in tables)
    assert missing(found[(found["term"] == "few") & (found["topic"] == order_of(model)[3])]) < 0.1


def test_a_clustered_difference_is_the_effect_of_the_group():
    counts, table = speeches(np.random.default_rng(1), 60)
    table["era"] = table["speech"] // 10
    model = HMDP(4, [Timeline("era")], random_state=0).fit(counts, table)
    for adjust, formula in [(False, "party"), (True, "party + C(era)")]:
        effect = model.effects(formula, counts, table, cluster="speech").query(
            "term == 'party[T.b]'"
        )
        labels = table["speech"].astype(str).tolist()
        found = model.difference("party", "b", "a", counts, table, adjust=adjust, cluster=labels)
        assert np.allclose(found.iloc[:, 1:], effect[["estimate", "lower", "upper"]], atol=1e-5)


def test_terms_that_tell_the_clusters_apart_have_no_standard_error(model):
    counts, table = speeches(np.random.default_rng(0), 5)
    table["line"] = table.index % 3
    with pytest.raises(ValueError, match=r"'C\(speech\)\[T.1\]' and 3 more can have no standard"):
        model.effects("C(speech)", counts, table, cluster="speech")
    with pytest.warns(UserWarning, match="no standard error"):
        found = model.effects("C(speech) + line", counts, table, cluster="speech")
    assert found.dropna()["term"].tolist() == ["line"] * 4
    table["party"] = np.array(["a", "a", "b", "b", "c"])[table["speech"]]
    with pytest.warns(UserWarning, match=r"'party\[T.c\]' can have no standard error"):
        found = model.effects("party", counts, table, cluster="speech")
    assert found.dropna()["term"].tolist() == ["Intercept", "party[T.b]"] * 4
    with pytest.raises(ValueError, match="too few clusters"):
        model.difference("speech", 0, 1, counts, table, cluster="speech")


@pytest.mark.parametrize(
    ("cluster", "message"),
    [
        ("speach", "no column 'speach'"),
        (["arm", "noise"], "one column, or have a label for each of the 3,000 rows"),
        ([7] * 3_000, "at least two"),
        ([1, None] * 1_500, r"row 1 .* names no cluster"),
    ],
)
def test_a_bad_cluster_is_refused(model, data, cluster, message):
    with pytest.raises(ValueError, match=message):
        model.effects("arm", *data, cluster=cluster)
    with pytest.raises(ValueError, match="does not keep its documents' clusters"):
        model.prevalence("noise", cluster=cluster)


def test_copies_add_no_evidence(model, data):
    counts, table = data[0][:400], data[1][:400]
    rows, once = np.tile(np.arange(400), 5), model.effects("arm + age", counts, table)
    copies = table.iloc[rows].assign(poster=np.arange(2_000))
    pd.testing.assert_frame_equal(model.effects("arm + age", counts[rows], copies), once)
    copies["age"] += np.arange(2_000) * 1e-6
    for cluster in (None, "poster"):
        found = model.effects("arm + age", counts[rows], copies, cluster=cluster)
        assert found.attrs == {"observations": 2_000, "clusters": 400}
        assert np.allclose(found["se"], once["se"], rtol=0.03)


def test_passages_count_as_their_documents_without_being_asked(tmp_path):
    counts, table = speeches(np.random.default_rng(2), 80)
    table = table.rename(columns={"speech": "passage_of"})
    table["id"] = table["passage_of"].astype(str)
    HMDP(4, [Category("party"), Category("id")], random_state=0).fit(counts, table).save(
        tmp_path / "m"
    )
    model = load(tmp_path / "m")
    wholes = (
        pd.DataFrame(counts @ np.linalg.pinv(model.topic_word_) / 30)
        .groupby(table["passage_of"])
        .mean()
    )
    sides = wholes.groupby(table.groupby("passage_of")["party"].first())
    value, se = sides.mean().diff().iloc[1], np.sqrt((sides.var() / 40).sum())
    effect = model.effects("party", counts, table).query("term != 'Intercept'")
    assert effect.attrs == {"observations": 80, "clusters": 80}
    stored, passed = (model.difference("party", "b", "a", *x) for x in [(), (counts, table)])
    for found in (stored, passed, effect.rename(columns={"estimate": "difference"})):
        assert np.allclose(found["difference"], value, atol=0.01)
        assert np.allclose(found["upper"] - found["lower"], 4 * se, rtol=0.12)
    assert (
        len(HMDP(1, [Ordinal("n")]).fit(counts, table.assign(n=table.index)).cluster_topics("n"))
        == 1 + 10
    )
    for given in [(), (counts, table)]:
        assert set(model.prevalence("party", *given)["documents"]) == {40}
        # A document's own passages would predict it well.
        assert model.importance(*given).loc["id", "alone"] < 0.02
    assert model.importance(counts, table.drop(columns="passage_of")).loc["id", "alone"] > 0.4


def long_texts(size):
    counts, table = survey(3, size)
    words = [np.repeat(row.indices, row.data) for row in counts]
    return table.assign(text=[" ".join(f"w{word}" for word in one) for one in words])


def test_tables_of_passages_may_be_joined_or_streamed(tmp_path):
    table = long_texts(200)
    parts = pd.concat([text.passages(x, "text", words=10) for x in (table[:100], table[100:])])
    parts.to_csv(tmp_path / "parts.csv")
    model = HMDP(2, [Category("arm")], max_iter=8, random_state=0).fit_stream(
        tmp_path / "parts.csv"
    )
    with pytest.raises(ValueError, match="stream of passages; pass documents"):
        model.prevalence("arm")
    assert model.prevalence("arm", parts["text"], parts)["documents"].sum() == 2 * 200


def test_numbers_of_a_file_have_a_slope_and_truth_values_a_sum(model, data, tmp_path):
    counts, table = (
        data[0][:300],
        data[1][:300].assign(a=lambda x: x["age"] > 40, b=lambda x: x["noise"] > 0),
    )
    table.to_csv(tmp_path / "table.csv", index=False)
    expected = model.effects("sqrt(age) + noise", counts, table)
    found = model.effects("sqrt(age) + noise", counts, read_table(tmp_path / "table.csv"))
    pd.testing.assert_frame_equal(found, expected, atol=1e-6)
    both = model.effects("n", counts, table.assign(n=table["a"] * 1 + table["b"]))
    assert np.allclose(model.effects("I(a + b)", counts, table)["estimate"], both["estimate"])


def test_a_term_for_each_document_leaves_no_interval(model, data):
    table = pd.DataFrame({"tags": ["x", "y", "x;y"]})
    with pytest.raises(ValueError, match="too few"):
        model.difference(Tags("tags"), "x", "y", data[0][:3], table)


def test_vectors_are_not_adjusted_for_unasked():
    counts, table = survey(0, 600)
    table["vector"] = list(counts @ PHI.T)
    model = HMDP(4, [Embedding("vector")], max_iter=8, random_state=0).fit(counts, table)
    found = [
        model.difference("arm", "treated", "control", counts, table, adjust=x)
        for x in (True, False)
    ]
    pd.testing.assert_frame_equal(*found)


def test_a_context_of_a_small_fit_is_tested_with_a_warning(recwarn):
    counts, table = survey(0, 200)
    model = HMDP(2, [Category("arm")], max_iter=8, random_state=0).fit(counts[:100], table[:100])
    model.effects("age", counts[:100], table[:100])
    model.effects("arm", counts[100:], table[100:])
    assert not recwarn
    with pytest.warns(UserWarning, match="'arm' is a context of the fit"):
        model.effects("age + arm", counts[:100], table[:100])
