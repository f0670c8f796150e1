from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from platforms import AREA, ISSUE, UNIT, random_platform

from hmdp_core.voting import History, delegation_pairs, read_votes, resolve

pytestmark = pytest.mark.filterwarnings("error")


def frames(platform):
    ballots = [(i, m, np.sign(grade or 0)) for (i, m), grade in platform.grades.items()]
    weights = [
        (initiative, member, weight)
        for initiative, issue in ISSUE.items()
        for (unit, member), weight in platform.weight.items()
        if unit == UNIT[AREA[issue]]
    ]
    delegations = [
        {"truster": truster, "trustee": trustee, scope: target}
        for (truster, scope, target), trustee in platform.delegations.items()
    ]
    weights = pd.DataFrame(weights, columns=["initiative", "member", "weight"]).assign(active=True)
    voteless = {"initiative": 10, "member": range(1, 15), "weight": 1, "active": False}
    return [
        pd.DataFrame(ballots, columns=["initiative", "member", "vote"]),
        pd.concat([weights, pd.DataFrame(voteless)]).drop_duplicates(["initiative", "member"]),
        pd.DataFrame(delegations),
        pd.DataFrame(
            [(key, issue, AREA[issue], UNIT[AREA[issue]]) for key, issue in ISSUE.items()],
            columns=["initiative", "issue", "area", "unit"],
        ),
    ]


def votes(*values, **columns):
    table = {"initiative": 1, "member": range(len(values)), "vote": values}
    return pd.DataFrame(table | columns)


@pytest.fixture
def read(tmp_path):
    def read(ballots="initiative,member,vote 1,a,yes 1,b,no", options=None, **others):
        paths = {}
        for kind, text in {"ballots": ballots, **others}.items():
            paths[kind] = tmp_path / f"{kind}.csv"
            paths[kind].write_text(text.replace(" ", "\n") + "\n")
        return read_votes(**paths, **(options or {}))

    return read


@pytest.mark.parametrize("seed", range(12))
def test_the_count_equals_the_walk(seed):
    weights = [(1,), (0, 1, 5), (Fraction(1, 3), Fraction(1, 10), 10**30)][seed % 3]
    platform = random_platform(seed, weights)
    tables = [frame.sample(frac=1, random_state=seed) for frame in frames(platform)]
    history = History.from_tables(*tables)
    assert history.tally().to_dict("index") == platform.tally()
    assert set(history.chains.itertuples(index=False)) == platform.chain_rows()
    assert len(history.ballots) == sum(len(platform.voters(issue)) for issue in ISSUE.values())
    platform.delegations = {}
    assert history.tally(delegations=False).to_dict("index") == platform.tally()


def test_files_frames_and_types_of_id_agree(tmp_path):
    platform = random_platform(0, (1, 2))
    ballots, weights, delegations, initiatives = frames(platform)
    delegations.to_csv(tmp_path / "links.csv", index=False)  # writes ids as 7.0
    weights = weights.astype(str).rename(columns=str.upper)
    history = read_votes(
        ballots, weights, tmp_path / "links.csv", initiatives.set_index("initiative")
    )
    assert history.tally().to_dict("index") == platform.tally()


def test_the_given_frames_are_neither_changed_nor_shared():
    given, before = (frames(random_platform(0, (1, 2))) for _ in range(2))
    history = History.from_tables(*given)
    for ours in vars(history).values():
        for place in range(ours.shape[1]):
            ours.iloc[:, place] = ours.iloc[::-1, place].array.copy()
    for frame, same in zip(given, before, strict=True):
        pd.testing.assert_frame_equal(frame, same)
        assert frame.attrs == {}


def test_a_delegation_holds_from_its_start_until_just_before_its_end(read):
    history = read(
        "initiative,member,vote " + " ".join(f"{i},a,yes {i},b,no" for i in range(1, 6)),
        delegations="truster,trustee,area,start,end c,b,,2020-01-03, c,a,,2020-01-02,2020-01-03 "
        "c,,tax,2020-01-04,2020-01-05",
        initiatives="initiative,area,time "
        + " ".join(f"{i},tax,2020-01-0{i}" for i in range(1, 6)),
    )
    assert history.tally().yes.tolist() == [1, 2, 1, 1, 1]
    assert history.tally().no.tolist() == [1, 1, 2, 1, 2]


def test_a_long_chain_and_a_long_cycle():
    n = 200_000  # a walk from each member would take 10^10 steps
    ring = pd.DataFrame({"truster": np.arange(n), "trustee": (np.arange(n) + 1) % n})
    assert resolve(ring, [n - 1]).to_dict() == {n - 1: n}
    assert resolve(ring, [n]).to_dict() == {n: 1}
    assert resolve(ring, []).empty


def test_a_member_without_a_vote_breaks_a_chain_and_one_without_weight_does_not():
    chain = pd.DataFrame({"truster": ["c", "b"], "trustee": ["b", "a"]})
    weights = pd.DataFrame({"member": list("abc"), "weight": [1, 0, 4]})
    assert resolve(chain, "a", weights)["a"] == 5
    assert resolve(chain, "a", weights.assign(active=["Yes", "no", "TRUE"]))["a"] == 1


def survey():
    """A row for each question and voter, where an empty delegate is a vote in person."""
    named = {
        "chain": [None, 1, 2, None, 4],
        "cycle": [None, 3, 2, 3, 1],
        "oneself": [None, 2, 2, 1, None],
        "absentee": [None, 9, 2, None, 4],
    }
    rows = [(q, voter, d) for q, row in named.items() for voter, d in enumerate(row, 1)]
    return pd.DataFrame(rows, columns=["question", "voter", "delegate"]).assign(vote="yes")


SURVEY = {"initiative": "question", "member": "voter", "truster": "voter", "trustee": "delegate"}


@pytest.mark.parametrize("kind", [pd.DataFrame, pl.from_pandas, pa.Table.from_pandas])
def test_a_table_of_voter_and_delegate_for_each_question(kind):
    table = survey()
    direct = table[table.delegate.isna()]
    history = read_votes(kind(direct), delegations=kind(table), columns=SURVEY)
    assert history.tally().yes.to_dict() == {"chain": 5, "cycle": 2, "oneself": 3, "absentee": 3}
    assert history.chains.set_index(["issue", "member"]).delegate.to_dict() == {
        ("chain", 2): 1,
        ("chain", 3): 1,
        ("chain", 5): 4,
        ("cycle", 5): 1,
        ("oneself", 4): 1,
        ("absentee", 5): 4,
    }
    pairs = delegation_pairs(history)
    assert (pairs.truster != pairs.trustee).all()


@pytest.mark.parametrize(
    ("question", "voters", "weights"),
    [("cycle", [1, 2, 3], [2, 1, 2]), ("oneself", [1, 2, 5], [2, 2, 1]), ("absentee", [2], [2])],
)
def test_a_vote_in_person_saves_what_would_be_lost(question, voters, weights):
    assert resolve(survey(), voters, issue=question, columns=SURVEY).tolist() == weights


def test_naming_oneself_or_nobody_masks_a_broader_delegation():
    links = pd.DataFrame(
        {"truster": list("bbccd"), "trustee": ["a", "b", "a", None, None]},
    ).assign(area=[None, "tax", None, "tax", None])
    assert resolve(links, "a").tolist() == [3]
    assert resolve(links, "a", area="tax").tolist() == [1]


def test_an_accent_is_the_same_however_it_is_stored():
    delegations = pd.DataFrame({"truster": ["b"], "trustee": ["Zoe\u0308"]})
    assert resolve(delegations, ["Zo\xeb"]).tolist() == [2]


def test_ballots_may_name_their_issue(read):
    history = read(
        "initiative,issue,member,vote x,i,a,yes y,i,b,yes", delegations="truster,trustee b,a"
    )
    assert history.tally().yes.tolist() == [1, 1]
    assert history.ballots.vote.tolist() == [1, 0, 0, 1]


@pytest.mark.parametrize(
    ("words", "coding"),
    [
        (["Yes", " NO ", "abstain"], None),
        (["FOR", "Against", "Abstention"], None),
        ([1.0, -1.0, 0.0], None),
        (["+1", "-1", "0"], None),
        ([True, False], None),
        (["TRUE", "false"], None),
        ([1, 0], {0: "no"}),
        (["1", "2", "3"], {2: "no", "3": 0}),
    ],
)
def test_votes_in_many_spellings(words, coding):
    history = History.from_tables(votes(*words), coding=coding)
    assert history.ballots.vote.tolist() == [1, -1, 0][: len(words)]


@pytest.mark.parametrize(
    "weights", [(0.1, 0.2, 0.15), ("1e-30", "1e-30", "1e-30"), (2**62, 2**62, 2**62), (2**60,) * 3]
)
def test_a_tie_at_the_quota_is_exact(weights):
    ballots = votes("yes", "yes", "no", weight=weights)
    for strict in (True, False):
        assert History.from_tables(ballots, quota=2 / 3, strict=strict).tally().passed[1] != strict


def test_one_token_in_many_decides(read):
    history = read(f"initiative,member,vote,weight 1,a,yes,{10**30 + 1} 1,b,no,{10**30}")
    assert history.tally().loc[1].tolist() == [10**30 + 1, 10**30, True]


def test_each_initiative_may_have_its_own_rule(read):
    rules = [",,,", "2/3,,,", "2/3,false,,", "70%,,,", ",,3,", ",,,3", ",,,4"]
    history = read(
        "initiative,member,vote "
        + " ".join(f"{i},a,yes {i},b,yes {i},c,no {i},d,abstain" for i in range(7)),
        initiatives="initiative,quota,strict,min_yes,min_not_no "
        + " ".join(f"{i},{rule}" for i, rule in enumerate(rules)),
    )
    assert history.tally().passed.tolist() == [True, False, True, False, False, True, False]


def test_select_keeps_the_count():
    history = History.from_tables(*frames(random_platform(0)))
    mask = history.initiatives.index.to_series().isin([11, 40])
    for choice in ([40, 11], iter([11, 40]), mask[::-1], mask.to_numpy()):
        part = history.select(choice)
        pd.testing.assert_frame_equal(part.tally(), history.tally().loc[[11, 40]])
        assert len(part.chains) == history.chains.issue.isin([1, 4]).sum() > 0
    assert history.select([]).tally().empty
    with pytest.raises(ValueError, match="no initiative 99"):
        history.select([99])


HEAD, LINKS, WEIGHTS = "initiative,member,vote", "truster,trustee", "member,weight a,1 b,1"


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"ballots": f"{HEAD} 1,a,yes 1,a,no"}, "ballots.csv, row 3, column 'member'.*twice"),
        ({"ballots": f"{HEAD} 1,a,1 1,b,0"}, "row 3, column 'vote'.*no or abstain"),
        ({"ballots": f"{HEAD} 1,a,maybe"}, "row 2, column 'vote': 'maybe'"),
        ({"ballots": f"{HEAD} 1,a,yes 1,b,"}, "row 3, column 'vote'.*must be filled"),
        ({"ballots": f"{HEAD} 1,a,yes 1,,no"}, "row 3, column 'member'.*must be filled"),
        ({"ballots": f"{HEAD} 1,007,yes 2,7,no"}, "also spelled '007'"),
        ({"delegations": f"{LINKS} c,A"}, "delegations.csv, row 2, column 'trustee'.*also spelled"),
        ({"weights": "member,weight a,1"}, "ballots.csv, row 3.*'b' is not in .*weights.csv"),
        ({"weights": f"{WEIGHTS} c,-2"}, "weights.csv, row 4, column 'weight'.*negative"),
        ({"weights": f"{WEIGHTS} c,lots"}, "weights.csv, row 4, column 'weight'"),
        ({"weights": f"{WEIGHTS} c,n/a"}, "weights.csv, row 4, column 'weight'.*not a number"),
        ({"delegations": f"{LINKS},issue c,a,1E+00"}, "row 2, column 'issue'.*not a number"),
        ({"delegations": f"{LINKS},initiative c,a,n/a"}, "initiative as issue, row 2.*not a num"),
        ({"weights": f"{WEIGHTS} a,2"}, "weights.csv, row 4, column 'member'.*two weights"),
        ({"weights": "member,weight,active a,1,t b,1,f"}, "row 3.*votes, but is inactive"),
        ({"ballots": f"{HEAD},weight 1,a,yes,2", "weights": WEIGHTS}, "is not the weight in"),
        ({"ballots": f"{HEAD},weight 1,a,yes,2", "delegations": f"{LINKS} b,a"}, "give weights"),
        ({"ballots": f"{HEAD},weight,issue 1,a,yes,2,1 2,a,no,3,1"}, "row 3.*within one issue"),
        ({"weights": WEIGHTS, "delegations": f"{LINKS} a,z"}, "column 'trustee': 'z' is not in"),
        ({"delegations": f"{LINKS} c,a c,b"}, "row 3, column 'truster'.*another delegation"),
        ({"delegations": f"{LINKS},start c,a,2020-01-01 c,b,2020-02-01"}, "another delegation"),
        ({"delegations": f"{LINKS} c,a c,"}, "row 3, column 'truster'.*another delegation"),
        ({"delegations": f"{LINKS},scope c,a,area"}, "column 'scope'.*does not fit"),
        ({"delegations": f"{LINKS},scope c,a,all"}, "not global, area or issue"),
        (
            {"ballots": f"{HEAD},issue 1,a,yes,7", "delegations": f"{LINKS},initiative c,a,1"},
            "give a column 'issue'",
        ),
        ({"delegations": f"{LINKS},area c,a,tax"}, "with the column 'area'"),
        ({"delegations": f"{LINKS},start c,a,2020-01-01"}, "with the column 'time'"),
        ({"delegations": f"{LINKS},start,end c,a,2020-01-02,2020-01-01"}, "before the start"),
        (
            {
                "delegations": f"{LINKS},start c,a,2020-01-01T00:00Z",
                "initiatives": "initiative,time 1,2020-01-01",
            },
            "initiatives.csv, row 2, column 'time'.*no time zone",
        ),
        ({"initiatives": "initiative,area 2,x"}, "row 2, column 'initiative': 1 is not in"),
        ({"initiatives": "initiative,area 1,x 1,x"}, "row 3.*listed twice"),
        ({"initiatives": "initiative,issue,area 1,1,x 2,1,y"}, "row 3, column 'area'.*differs"),
        ({"initiatives": "initiative,quota 1,255"}, "column 'quota'.*must be a share"),
        ({"initiatives": "initiative,quota 1,1"}, "unanimity"),
        ({"options": {"quota": 2}}, "quota must be a share"),
        ({"options": {"coding": {2: "nope"}}}, "coding must turn"),
        ({"options": {"columns": {"weight": "tokens"}}}, "has a column 'tokens'"),
        ({"options": {"columns": {"voter": "member"}}}, "a key of columns"),
    ],
)
def test_bad_tables_are_refused_with_the_place(read, files, message):
    with pytest.raises(ValueError, match=message):
        read(**files)


def test_bad_frames_are_refused():
    with pytest.raises(ValueError, match="table of ballots needs one column 'vote'"):
        History.from_tables(votes("yes").drop(columns="vote"))
    with pytest.raises(ValueError, match="has lost digits"):
        History.from_tables(votes("yes", member=[1e17]))
    with pytest.raises(ValueError, match="weights must be a DataFrame or a path"):
        History.from_tables(votes("yes"), {0: 1})


def test_what_would_be_passed_over_is_pointed_out(read):
    with pytest.warns(UserWarning, match="'area_id' is not read"):
        read(delegations=f"{LINKS},area_id c,a,1")
    with pytest.warns(UserWarning, match="no area that is delegated, such as 'tax'"):
        read(delegations=f"{LINKS},area c,a,tax", initiatives="initiative,area 1,parks 2,roads")
