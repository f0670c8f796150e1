"""How members vote: activity, approval, agreement and the effect of delegations. Chapter 8.

A *vote* is a yes or a no that a member cast in person. Abstentions enter no rate, and a rate of
no votes is NaN. Rates count heads, whatever the weights, unless a function says otherwise.
"""

import numpy as np
import pandas as pd
from scipy import sparse

from .. import checks
from .delegation import distinct
from .history import History
from .network import delegation_pairs, issue_times


def activity(history: History) -> pd.DataFrame:
    """How much each member took part.

    Returns
    -------
    DataFrame
        A row for each member who voted, delegated or was delegated to. ``votes`` counts
        initiatives, ``issues`` the issues attended in person, and ``represented`` those left to a
        delegate. ``trustees`` and ``trusters`` count the members that they ever delegated to, and
        were chosen by.

    Examples
    --------
    >>> from hmdp_core.voting import History
    >>> ballots = pd.DataFrame({"initiative": 1, "member": ["a", "b"], "vote": ["yes", "no"]})
    >>> delegations = pd.DataFrame({"truster": ["c", "d"], "trustee": "a"})
    >>> history = History.from_tables(ballots, delegations=delegations)
    >>> activity(history).loc["a"].to_dict()
    {'votes': 1, 'issues': 1, 'represented': 0, 'trustees': 0, 'trusters': 2}
    """
    ballots, pairs = _with_issues(history, history.ballots), delegation_pairs(history)
    appearances = {
        "votes": _votes(history)["member"],
        "issues": ballots.drop_duplicates(["member", "issue"])["member"],
        "represented": history.chains["member"],
        "trustees": pairs["truster"],
        "trusters": pairs["trustee"],
    }
    members = pd.Index(distinct(*(rows.drop_duplicates() for rows in appearances.values())))
    counts = {
        name: rows.value_counts().reindex(members, fill_value=0).astype(int)
        for name, rows in appearances.items()
    }
    return pd.DataFrame(counts).rename_axis("member")


def weight_distribution(history: History) -> pd.DataFrame:
    """How common each voting weight is.

    Returns
    -------
    DataFrame
        By weight, the number of ``members`` who ever cast a ballot with it.

    Examples
    --------
    >>> from hmdp_core.voting import History
    >>> ballots = pd.DataFrame({"initiative": 1, "member": ["a", "b"], "vote": ["yes", "no"]})
    >>> delegations = pd.DataFrame({"truster": ["c", "d"], "trustee": "a"})
    >>> history = History.from_tables(ballots, delegations=delegations)
    >>> weight_distribution(history)["members"].to_dict()
    {1: 1, 3: 1}
    """
    return history.ballots.groupby("weight").agg(members=("member", "nunique"))


def super_voters(history: History, more_than: float = 100) -> pd.DataFrame:
    """The members who ever cast a ballot with ``more_than`` this much weight from others.

    Returns
    -------
    DataFrame
        The ``peak`` and the ``mean`` of the weight delegated to them, over their ballots, and the
        largest ``share`` that they held of the weight present. The highest peak comes first.

    Examples
    --------
    >>> from hmdp_core.voting import History
    >>> ballots = pd.DataFrame({"initiative": 1, "member": ["a", "b"], "vote": ["yes", "no"]})
    >>> delegations = pd.DataFrame({"truster": ["c", "d"], "trustee": "a"})
    >>> history = History.from_tables(ballots, delegations=delegations)
    >>> super_voters(history, more_than=1).to_dict("index")
    {'a': {'peak': 2.0, 'mean': 2.0, 'share': 0.75}}
    """
    checks.non_negative("more_than", more_than)
    ballots = history.ballots
    weight = ballots["weight"].astype(float)
    table = (
        ballots.assign(
            delegated=(ballots["weight"] - ballots["own_weight"]).astype(float),
            share=weight / weight.groupby(ballots["initiative"]).transform("sum"),
        )
        .groupby("member")
        .agg(peak=("delegated", "max"), mean=("delegated", "mean"), share=("share", "max"))
    )
    return table[table["peak"] > more_than].sort_values("peak", ascending=False, kind="stable")


def approval_by_initiative(history: History) -> pd.DataFrame:
    """How much support each initiative had.

    Returns
    -------
    DataFrame
        By initiative: the ``votes``, their share of yes (``approval``), and that share
        ``weighted``.

    Examples
    --------
    >>> from hmdp_core.voting import History
    >>> ballots = pd.DataFrame({"initiative": 1, "member": ["a", "b"], "vote": ["yes", "no"]})
    >>> delegations = pd.DataFrame({"truster": ["c", "d"], "trustee": "a"})
    >>> history = History.from_tables(ballots, delegations=delegations)
    >>> approval_by_initiative(history).to_dict("index")
    {1: {'votes': 2, 'approval': 0.5, 'weighted': 0.75}}
    """
    rates = (
        _votes(history).groupby("initiative").agg(votes=("yes", "size"), approval=("yes", "mean"))
    )
    rates = rates.reindex(history.initiatives.index).fillna({"votes": 0}).astype({"votes": int})
    tally = history.tally()[["yes", "no"]].astype(float)
    return rates.assign(weighted=tally["yes"] / tally.sum(axis=1))


def approval_by_member(history: History) -> pd.DataFrame:
    """How often each voter said yes, and how often they sided with the majority.

    The agreement rate is the share of votes on the side that had more voters, oneself included.
    Ties are left out of it.

    Returns
    -------
    DataFrame
        By member: the ``votes``, the ``issues`` that they were in, ``approval`` and ``agreement``.

    Examples
    --------
    >>> from hmdp_core.voting import History
    >>> ballots = pd.DataFrame({"initiative": [1, 1, 2], "member": list("aba"), "vote": [1, -1, 1]})
    >>> approval_by_member(History.from_tables(ballots))["approval"].to_dict()
    {'a': 1.0, 'b': 0.0}
    """
    return _rates(history, "member", issues="issue")


def approval_by_weight(history: History) -> pd.DataFrame:
    """How the votes that were cast with each weight went.

    Returns
    -------
    DataFrame
        By weight: the ``votes`` cast with it, by how many ``members``, and ``approval`` and
        ``agreement`` as in :func:`approval_by_member`.

    Examples
    --------
    >>> from hmdp_core.voting import History
    >>> ballots = pd.DataFrame({"initiative": 1, "member": ["a", "b"], "vote": ["yes", "no"]})
    >>> delegations = pd.DataFrame({"truster": ["c", "d"], "trustee": "a"})
    >>> history = History.from_tables(ballots, delegations=delegations)
    >>> approval_by_weight(history)["approval"].to_dict()
    {1: 0.0, 3: 1.0}
    """
    return _rates(history, "weight", members="member")


def approval_by_experience(history: History, delegations: bool = False) -> pd.DataFrame:
    """How often members said yes in their first, second, ... issue.

    With ``delegations``, the votes are the *effective* ones: a delegate's vote also counts as a
    vote of each member represented, and adds to their experience. Every initiative needs a time.
    Issues with the same time keep the order of ``history.initiatives``.

    Returns
    -------
    DataFrame
        By ``experience``, from 1: the ``members`` who got that far, their ``votes`` and
        ``approval``.

    Examples
    --------
    >>> from hmdp_core.voting import History
    >>> ballots = pd.DataFrame({"initiative": [1, 1, 2], "member": list("aba"), "vote": [1, -1, 1]})
    >>> days = pd.DataFrame({"initiative": [1, 2], "time": ["2024-01-01", "2024-01-02"]})
    >>> history = History.from_tables(ballots, initiatives=days)
    >>> approval_by_experience(history)["approval"].to_dict()
    {1: 0.5, 2: 1.0}
    """
    in_order = pd.Index(issue_times(history).sort_values(kind="stable").index)
    votes = _with_issues(history, _votes(history))
    rows = votes.groupby(["issue", "member"], as_index=False).agg(
        yes=("yes", "sum"), votes=("yes", "size")
    )
    if delegations and len(history.chains):
        delegates = rows.rename(columns={"member": "delegate"})
        passed_on = history.chains[["issue", "member", "delegate"]].merge(delegates)
        rows = pd.concat([rows, passed_on[rows.columns]], ignore_index=True)
    rows = rows.iloc[np.argsort(in_order.get_indexer(rows["issue"]), kind="stable")]
    experience = (rows.groupby("member").cumcount() + 1).rename("experience")
    table = rows.groupby(experience).agg(
        members=("yes", "size"), votes=("votes", "sum"), approval=("yes", "sum")
    )
    return table.assign(approval=table["approval"] / table["votes"])


def match_rates(history: History, before: bool = True) -> pd.DataFrame:
    """How often two members who both voted on an initiative voted alike.

    Parameters
    ----------
    before
        Compare a truster and a trustee only before the first delegation between them, as the
        thesis does. This needs times. Otherwise all their common votes count.

    Returns
    -------
    DataFrame
        The number of ``comparisons`` and the share that ``match``, in three rows: ``"trustee"`` for
        trusters and their trustees; ``"other voter"`` for the same votes of the trusters, each
        against a random other voter; ``"random pair"`` for all pairs of votes. Nothing is sampled.

    Examples
    --------
    >>> from hmdp_core.voting import History
    >>> ballots = pd.DataFrame({"initiative": 1, "member": list("abc"), "vote": [1, 1, -1]})
    >>> delegations = pd.DataFrame({"truster": ["b"], "trustee": ["a"]})
    >>> history = History.from_tables(ballots, delegations=delegations)
    >>> match_rates(history, before=False)["match"].round(2).to_dict()
    {'trustee': 1.0, 'other voter': 0.5, 'random pair': 0.33}
    """
    votes, pairs = _with_issues(history, _votes(history)), delegation_pairs(history)
    others = votes.groupby("initiative")["vote"].transform("size") - 1
    alike = votes.groupby(["initiative", "vote"])["vote"].transform("size") - 1

    common = _common_votes(votes, pairs)
    if before and len(pairs):
        if pairs["since"].isna().all():
            raise ValueError("no delegation has a known time: pass before=False to use all votes")
        time = issue_times(history).reindex(votes["issue"]).array
        common = common[time[common["row"]] < pairs["since"].array[common["pair"]]]
    return pd.DataFrame(
        {
            "comparisons": [len(common), len(common), others.sum() // 2],
            "match": [
                common["same"].mean(),
                (alike / others).iloc[common["row"]].mean(),
                alike.sum() / others.sum() if others.any() else np.nan,
            ],
        },
        index=["trustee", "other voter", "random pair"],
    )


def outcomes(history: History) -> pd.DataFrame:
    """Each initiative's result, with delegations and without.

    The second count gives each direct voter their own weight. It assumes that those who delegated
    would have stayed away, and that nobody would have voted differently.

    Returns
    -------
    DataFrame
        By initiative: whether it ``passed``, ``passed_directly`` without delegations, and
        ``changed``.

    Examples
    --------
    >>> from hmdp_core.voting import History
    >>> ballots = pd.DataFrame({"initiative": 1, "member": ["a", "b"], "vote": ["yes", "no"]})
    >>> delegations = pd.DataFrame({"truster": ["c", "d"], "trustee": "a"})
    >>> history = History.from_tables(ballots, delegations=delegations)
    >>> outcomes(history).to_dict("index")
    {1: {'passed': True, 'passed_directly': False, 'changed': True}}
    """
    passed, directly = (history.tally(delegations=count)["passed"] for count in (True, False))
    return pd.DataFrame(
        {"passed": passed, "passed_directly": directly, "changed": passed != directly}
    )


def _votes(history: History) -> pd.DataFrame:
    votes = history.ballots[history.ballots["vote"] != 0]
    return votes.assign(yes=votes["vote"] > 0)


def _with_issues(history: History, ballots: pd.DataFrame) -> pd.DataFrame:
    return ballots.assign(issue=history.initiatives["issue"].reindex(ballots["initiative"]).array)


def _rates(history: History, by: str, **distinct: str) -> pd.DataFrame:
    votes = _with_issues(history, _votes(history))
    lead = votes.groupby("initiative")["vote"].transform("sum")
    votes["agrees"] = (votes["vote"] * lead > 0).astype(float).where(lead != 0)
    return votes.groupby(by).agg(
        votes=("yes", "size"),
        **{name: (column, "nunique") for name, column in distinct.items()},
        approval=("yes", "mean"),
        agreement=("agrees", "mean"),
    )


def _common_votes(votes: pd.DataFrame, pairs: pd.DataFrame) -> pd.DataFrame:
    """Where both of a pair voted: the row of the truster's vote, and whether the two are equal."""
    member, members = pd.factorize(votes["member"])
    initiative, initiatives = pd.factorize(votes["initiative"])
    # A last, empty row stands for those who never voted, whose position is -1.
    shape, vote = (len(members) + 1, len(initiatives)), votes["vote"].to_numpy()
    cast = sparse.csr_array((vote, (member, initiative)), shape)
    numbered = sparse.csr_array((vote * np.arange(1, len(vote) + 1), (member, initiative)), shape)
    truster, trustee = (
        members.get_indexer(pd.Index(pairs[name])) for name in ("truster", "trustee")
    )
    # In batches, since a trustee's row is copied for each of their trusters.
    batches = np.array_split(np.arange(len(pairs)), len(pairs) // 1000 + 1)
    both = sparse.vstack([numbered[truster[b]].multiply(cast[trustee[b]]) for b in batches]).tocoo()
    return pd.DataFrame({"pair": both.row, "row": np.abs(both.data) - 1, "same": both.data > 0})
