from collections import Counter, defaultdict
from fractions import Fraction
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from hmdp_core import voting
from hmdp_core.voting import History

ANALYSES = [
    voting.activity,
    voting.weight_distribution,
    voting.super_voters,
    voting.approval_by_initiative,
    voting.approval_by_member,
    voting.approval_by_weight,
    voting.match_rates,
    voting.outcomes,
    voting.delegation_pairs,
]


def day(number):
    return pd.Timestamp("2020-01-01") + pd.Timedelta(days=number)


def ballots_of(*lines):
    """One line an initiative; a capital letter votes yes, a small one no."""
    rows = [
        (number, letter.lower(), "yes" if letter.isupper() else "no")
        for number, line in enumerate(lines)
        for letter in line
    ]
    return pd.DataFrame(rows, columns=["initiative", "member", "vote"])


@pytest.fixture
def small():
    """From day 5, c and d follow a. Initiatives 1 and 2 compete, and 3 comes first in time."""
    return History.from_tables(
        ballots_of("ABc", "Abe", "aB", "abcE"),
        delegations=pd.DataFrame({"truster": ["c", "d"], "trustee": ["a", "c"], "start": day(5)}),
        initiatives=pd.DataFrame(
            {"initiative": range(4), "issue": list("xyyw"), "time": map(day, [3, 9, 9, 1])}
        ),
    )


@pytest.fixture(scope="module")
def simulated():
    return voting.simulate(3, scale=0.02)


def test_activity_and_weights_by_hand(small):
    assert voting.activity(small).T.to_dict("list") == {
        "a": [4, 3, 0, 0, 1],
        "b": [4, 3, 0, 0, 0],
        "c": [2, 2, 1, 1, 1],
        "d": [0, 0, 1, 1, 0],
        "e": [2, 2, 0, 0, 0],
    }
    assert voting.weight_distribution(small).members.to_dict() == {1: 4, 3: 1}
    assert voting.super_voters(small, 1).T.to_dict("list") == {"a": [2, 1, 0.6]}
    assert voting.super_voters(small, 2).empty


def test_rates_by_hand(small):
    initiatives = voting.approval_by_initiative(small)
    assert initiatives.votes.tolist() == [3, 3, 2, 4]
    assert initiatives.approval.tolist() == pytest.approx([2 / 3, 1 / 3, 1 / 2, 1 / 4])
    assert initiatives.weighted.tolist() == pytest.approx([2 / 3, 3 / 5, 1 / 4, 1 / 4])
    members = voting.approval_by_member(small)
    assert members.approval.to_dict() == {"a": 0.5, "b": 0.5, "c": 0, "e": 0.5}
    assert members.agreement.to_dict() == {"a": 2 / 3, "b": 1, "c": 0.5, "e": 0.5}
    assert voting.approval_by_weight(small).loc[3].tolist() == [2, 1, 0.5, 0]
    assert voting.outcomes(small).changed.tolist() == [False, True, False, False]


def test_experience_by_hand(small):
    direct = voting.approval_by_experience(small)
    assert direct.to_numpy().tolist() == [[4, 4, 1 / 4], [4, 4, 2 / 4], [2, 4, 2 / 4]]
    effective = voting.approval_by_experience(small, delegations=True)
    assert effective.to_numpy().tolist() == [[5, 6, 2 / 6], [4, 4, 2 / 4], [3, 6, 3 / 6]]


@pytest.mark.parametrize("before", [True, False])
def test_match_rates_equal_a_loop_over_all_pairs(simulated, before):
    cast = defaultdict(dict)
    for row in simulated.ballots.itertuples():
        cast[row.initiative][row.member] = row.vote
    since = simulated.delegations.groupby(["truster", "trustee"]).start.min().to_dict()
    found = defaultdict(list)
    for initiative, votes in cast.items():
        time = simulated.initiatives.time[initiative]
        found["random pair"] += [a == b for a, b in combinations(votes.values(), 2)]
        for (truster, trustee), start in since.items():
            if truster in votes and trustee in votes and (time < start or not before):
                found["trustee"].append(votes[truster] == votes[trustee])
                rest = [votes[truster] == votes[other] for other in votes if other != truster]
                found["other voter"].append(sum(rest) / len(rest))
    for name, row in voting.match_rates(simulated, before).iterrows():
        assert row.tolist() == pytest.approx([len(found[name]), np.mean(found[name])])


def test_effective_votes_equal_a_walk_through_time(simulated):
    follows = defaultdict(list)
    for row in simulated.chains.itertuples():
        follows[row.issue, row.delegate].append(row.member)
    ballots = simulated.ballots.join(simulated.initiatives, on="initiative").sort_values("time")
    seen, votes = defaultdict(set), defaultdict(Counter)
    for row in ballots.itertuples():
        for member in [row.member, *follows[row.issue, row.member]]:
            seen[member].add(row.issue)
            votes[len(seen[member])][row.vote] += 1
    table = voting.approval_by_experience(simulated, delegations=True)
    assert table.approval.to_dict() == {k: cast[1] / cast.total() for k, cast in votes.items()}


@pytest.mark.parametrize("unit", [Fraction(1, 3), 10**30])
def test_odd_weights_without_times_or_delegations(unit):
    weights = pd.DataFrame({"member": list("abc"), "weight": [unit, unit, 6 * unit]})
    history = History.from_tables(ballots_of("ABc", "aC"), weights)
    assert voting.approval_by_initiative(history).weighted.tolist() == pytest.approx([1 / 4, 6 / 7])
    assert voting.weight_distribution(history).members.to_dict() == {unit: 2, 6 * unit: 1}
    assert voting.approval_by_weight(history).approval.tolist() == [2 / 3, 1 / 2]
    assert voting.super_voters(history, 0).empty
    assert not voting.outcomes(history).changed.any()
    assert voting.activity(history).trusters.sum() == 0
    match = voting.match_rates(history).match
    assert match.tolist() == pytest.approx([np.nan, np.nan, 1 / 4], nan_ok=True)
    with pytest.raises(ValueError, match="issue 0 has no time"):
        voting.approval_by_experience(history)


def test_delegations_without_times_have_no_before():
    history = History.from_tables(
        ballots_of("AB", "Ab", "AB"), delegations=pd.DataFrame({"truster": ["b"], "trustee": "a"})
    )
    with pytest.raises(ValueError, match="before=False"):
        voting.match_rates(history)
    assert voting.match_rates(history, before=False).loc["trustee"].tolist() == [3, 2 / 3]


@pytest.mark.parametrize("zone", [None, "Europe/Berlin"])
def test_an_undated_delegation_dates_from_its_first_use(zone):
    times = pd.date_range("2020-01-01", periods=3, tz=zone)
    history = History.from_tables(
        ballots_of("AB", "A", "Ab"),
        delegations=pd.DataFrame({"truster": ["b"], "trustee": "a"}),
        initiatives=pd.DataFrame({"initiative": range(3), "time": times}),
    )
    assert voting.match_rates(history).loc["trustee"].tolist() == [1, 1]


@pytest.mark.parametrize("analysis", ANALYSES)
def test_abstentions_alone_and_no_initiatives_are_no_error(analysis, small):
    abstained = History.from_tables(ballots_of("ab").assign(vote="abstain"))
    for history in (abstained, small.select([])):
        assert isinstance(analysis(history), pd.DataFrame)
