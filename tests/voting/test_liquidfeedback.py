import pickle

import pandas as pd
import pytest
from platforms import ISSUE, MEMBERS, random_platform, write_dump

from hmdp_core.voting import audit_liquidfeedback, read_liquidfeedback

pytestmark = pytest.mark.filterwarnings("error")
BOTH = pytest.mark.parametrize("chains", ["recorded", "current"])


@pytest.fixture
def read(tmp_path):
    return lambda tables, **options: read_liquidfeedback(
        write_dump(tmp_path / "dump.sql", tables), **options
    )


def counted(history):
    return history.tally().to_dict("index")


def drop(tables, table, *names):
    tables[table] = [{k: v for k, v in row.items() if k not in names} for row in tables[table]]


def forget_results(tables):
    drop(tables, "initiative", "positive_votes", "negative_votes", "direct_majority")
    drop(tables, "direct_voter", "weight")
    drop(tables, "issue", "voter_count")


@BOTH
@pytest.mark.parametrize("seed", range(3))
def test_both_ways_equal_the_walk(read, seed, chains):
    platform = random_platform(seed, weights=(0, 1, 2, 7))
    history = read(platform.tables(), chains=chains)
    assert counted(history) == platform.tally()
    assert set(history.chains.itertuples(index=False)) == platform.chain_rows()
    assert history.initiatives.time[10] == pd.Timestamp("2012-01-01 11:00:00.5Z")
    assert b"Secret" not in pickle.dumps(history)


def test_past_votes_keep_their_chains_when_the_platform_has_moved_on(read):
    platform = random_platform(0)
    tables = platform.tables() | {"delegation": random_platform(1).tables()["delegation"]}
    tables["member"][0]["active"] = False
    assert counted(read(tables)) == platform.tally()
    with pytest.warns(UserWarning, match="differs from"):
        assert counted(read(tables, chains="current")) != platform.tally()


def test_an_inactive_member_breaks_chains(read):
    platform = random_platform(0)
    link = next(path[0] for path in platform.chains().values() if path[1:])
    platform.grades = {key: grade for key, grade in platform.grades.items() if key[1] != link}
    tables = platform.tables()
    forget_results(tables)
    tables["member"][link - 1]["active"] = False
    platform.weight = {key: weight for key, weight in platform.weight.items() if key[1] != link}
    assert (
        set(read(tables, chains="current").chains.itertuples(index=False)) == platform.chain_rows()
    )


def test_privileges_for_one_issue_override_the_units(read):
    platform = random_platform(0)
    tables, before = platform.tables(), platform.tally()
    forget_results(tables)
    (issue, member), chain = next(iter(platform.chains().items()))
    tables["issue_privilege"] = [
        {"issue_id": issue, "member_id": member, "voting_right": None, "weight": 101}
    ]
    history = read(tables, chains="current")
    heavy = history.ballots[history.ballots.weight > 100]
    assert set(heavy.member) == {chain[-1]} and {ISSUE[key] for key in heavy.initiative} == {issue}
    tables["issue_privilege"][0]["voting_right"] = False
    rows = set(read(tables, chains="current").chains.itertuples(index=False))
    lost = {
        key
        for key, path in platform.chains().items()
        if key[0] == issue and member in [key[1], *path]
    }
    assert {row[:2] for row in platform.chain_rows() - rows} == lost
    assert all(counted(history)[key] == before[key] for key in ISSUE if ISSUE[key] != issue)


@BOTH
def test_a_dump_from_before_units(read, chains):
    platform = random_platform(2, rights=1)
    links = platform.delegations
    for member in MEMBERS:
        links.pop((member, "unit", 2), None)
        if (member, "unit", 1) in links:
            links[member, "unit", 2] = links[member, "unit", 1]
    tables = platform.tables()
    del tables["privilege"]
    tables["policy"] = [{"id": 1, "majority_num": 1, "majority_den": 2, "majority_strict": True}]
    tables["delegation"] = [row for row in tables["delegation"] if row["unit_id"] != 2]
    for row in tables["delegation"] + tables["delegating_voter"]:
        row["scope"] = row["scope"].replace("unit", "global")
    for row in tables["initiative"]:
        row["agreed"] = row.pop("direct_majority")
    for table in tables:
        drop(tables, table, "unit_id", "state", "ownweight")
    assert counted(read(tables, chains=chains)) == platform.tally()


@pytest.mark.parametrize(
    ("rule", "passes"),
    [
        ({"num": 2, "den": 3, "strict": False}, lambda y, n, all: y >= 2 * n),
        ({"positive": 5}, lambda y, n, all: y > n and y >= 5),
        ({"non_negative": 8}, lambda y, n, all: y > n and all - n >= 8),
    ],
)
def test_the_policy_decides(read, rule, passes):
    platform = random_platform(1)
    tables = platform.tables()
    voters = {row["id"]: row["voter_count"] for row in tables["issue"]}
    forget_results(tables)
    tables["policy"][0] |= {f"direct_majority_{key}": value for key, value in rule.items()}
    plain = platform.tally()
    expected = [passes(row["yes"], row["no"], voters[ISSUE[key]]) for key, row in plain.items()]
    assert read(tables).tally().passed.tolist() == expected
    assert expected != [row["passed"] for row in plain.values()]


def test_only_closed_votes_with_ballots_are_counted(read):
    platform = random_platform(0)
    tables = platform.tables()
    tables["issue"][1] |= {"state": "voting", "closed": None}
    tables["issue"][3] |= {"state": "canceled_no_initiative_admitted"}
    tables["issue"][5] |= {"cleaned": "2013-01-01 00:00:00+00"}
    tables["initiative"][0]["admitted"] = False
    with pytest.warns(UserWarning, match="issue 6 was cleaned"):
        history = read(tables)
    kept = {key: row for key, row in platform.tally().items() if key not in (10, 20, 40, 60)}
    assert counted(history) == kept
    assert set(history.chains.issue) <= {1, 3, 5, 7, 8}


@BOTH
def test_a_platform_without_a_closed_vote(read, chains):
    tables = random_platform(0).tables()
    for row in tables["issue"]:
        row["state"] = "voting"
    assert read(tables, chains=chains).tally().empty


@pytest.mark.parametrize("results", [True, False])
def test_without_any_chains_the_delegations_stand_in(read, results):
    platform = random_platform(0)
    tables = platform.tables()
    del tables["delegating_voter"]
    if not results:
        forget_results(tables)
    with pytest.warns(UserWarning, match="without chains"):
        assert counted(read(tables)) == platform.tally()


def test_missing_chains_are_told_from_a_vote_without_delegations(read):
    platform = random_platform(0)
    later = platform.tables()["delegation"]
    platform.delegations |= {(member, "issue", 1): None for member in MEMBERS}
    tables = platform.tables() | {"delegation": later}
    tables["delegating_voter"] = [r for r in tables["delegating_voter"] if r["issue_id"] != 3]
    with pytest.warns(UserWarning, match="issue 3 was dumped without chains"):
        assert counted(read(tables)) == platform.tally()


def test_stored_results_are_compared_and_never_copied(read, tmp_path):
    platform = random_platform(0)
    tables = platform.tables()
    tables["initiative"][0]["positive_votes"] = 999
    tables["initiative"][1]["direct_majority"] ^= True
    tables["direct_voter"][0]["weight"] = 50
    with pytest.warns(UserWarning, match=r"3 of the stored.*'yes' of initiative 10 \(stored 999"):
        assert counted(read(tables)) == platform.tally()
    audit = audit_liquidfeedback(tmp_path / "dump.sql")
    assert audit.quantity.tolist() == ["yes", "passed", "weight"]
    assert audit.member[2] == tables["direct_voter"][0]["member_id"]


@pytest.mark.parametrize(
    ("table", "change", "message"),
    [
        ("vote", {"member_id": 99}, "'vote', row .*'member_id': 99 votes, but is no direct voter"),
        ("vote", {"grade": "x"}, "'grade': 'x' is not a whole number"),
        ("vote", {"initiative_id": 99}, "99 is not in dump.sql, table 'initiative'"),
        ("vote", {"member_id": None}, "must be filled"),
        ("delegating_voter", {"delegate_member_ids": "{99}"}, "ends at no direct voter"),
        ("delegating_voter", {"delegate_member_ids": "{}"}, "is not a chain"),
        ("delegation", {"scope": "world"}, "'world' is not unit"),
        ("delegation", {"area_id": 1}, "does not fit the scope"),
        ("direct_voter", {"ownweight": -1}, "negative weight"),
        ("issue", {"closed": "soon"}, "is not a time"),
        ("issue", {"id": 2}, "occurs twice"),
        ("policy", {"direct_majority_den": 0}, "not a denominator"),
    ],
)
def test_a_damaged_row_is_named(read, table, change, message):
    tables = random_platform(0).tables()
    tables[table][0] |= change
    with pytest.raises(ValueError, match=message):
        read(tables)


def test_missing_tables_and_columns_are_named(read):
    tables = random_platform(0).tables()
    del tables["privilege"]
    with pytest.raises(ValueError, match="table 'privilege'"):
        read(tables, chains="current")
    drop(tables, "vote", "grade")
    with pytest.raises(ValueError, match="'vote' lacks the column 'grade'"):
        read(tables)
    with pytest.raises(ValueError, match="must be a pg_dump"):
        read({})
