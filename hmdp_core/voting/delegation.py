"""Who represents whom, and with what weight, by the rules of LiquidFeedback.

An issue delegation beats an area delegation, which beats a global one. A delegation without a
trustee is an opt-out: it masks the broader ones. Voting in person overrides one's own delegation
and ends every chain that arrives. A chain is lost if it runs in a cycle, stops at a member who
stays away, or meets a member without a vote.

The frames here have been checked already, by :mod:`.tables` or :mod:`.liquidfeedback`.
"""

from typing import Any

import numpy as np
import pandas as pd

from ..kernels.delegation import represented

SCOPES = ("global", "area", "issue")
LINK = ["truster", "trustee", "scope", "unit", "area", "issue", "start", "end"]
_NEVER = np.iinfo(np.int64).max


def sums(weights: Any, groups: np.ndarray, count: int) -> np.ndarray:
    """The total in each group. Fractions stay fractions, which ``np.bincount`` would round."""
    weights = np.asarray(weights)
    totals = np.zeros(count, weights.dtype)
    np.add.at(totals, groups, weights)
    return totals


def distinct(first: pd.Series, *others: pd.Series) -> Any:
    """The ids in any of the columns. An empty column has no say in their type."""
    return pd.concat([ids for ids in (first, *others) if len(ids)] or [first]).unique()


def _ticks(times: pd.Series, missing: int) -> np.ndarray:
    return np.where(times.isna(), missing, pd.DatetimeIndex(times).as_unit("us").asi8)


def periods(delegations: pd.DataFrame) -> np.ndarray:
    """Start and end of each delegation as integers, with the open ends at the extremes."""
    return np.column_stack([_ticks(delegations.start, -_NEVER), _ticks(delegations.end, _NEVER)])


def _ranges(keys: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Where each wanted key begins and ends among the sorted keys."""
    return np.stack([keys.searchsorted(wanted), keys.searchsorted(wanted, "right")], axis=-1)


def _contexts(delegations: pd.DataFrame, issues: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Number what delegations apply to: everything (0), or one unit, area or issue.

    Returns each delegation's number (-1 if no issue is concerned) and each issue's four numbers.
    """
    numbers = np.where(delegations.scope.eq("global") & delegations.unit.isna(), 0, -1)
    levels, used = [np.zeros(len(issues), np.int64)], 1
    for column, scope in zip(("unit", "area", "issue"), SCOPES, strict=True):
        codes, names = pd.factorize(issues[column], use_na_sentinel=False)
        position = names.get_indexer(pd.Index(delegations[column]))
        applies = delegations.scope.eq(scope) & delegations[column].notna() & (position >= 0)
        numbers = np.where(applies, used + position, numbers)
        levels.append(used + codes)
        used += len(names)
    return numbers, np.column_stack(levels)


def follow(
    delegations: pd.DataFrame, issues: pd.DataFrame, voters: pd.DataFrame, rolls: pd.DataFrame
) -> pd.DataFrame:
    """The chains of all issues, as in :class:`History`.

    ``issues`` has the columns issue, area, unit, time and roll; ``voters`` has issue and member;
    ``rolls`` has roll, member and own_weight, a row for each member with a vote.
    """
    members = pd.Index(distinct(rolls.member, voters.member))
    context, levels = _contexts(delegations, issues)
    truster, period = members.get_indexer(delegations.truster), periods(delegations)
    order = np.lexsort((period[:, 0], context))
    order = order[truster[order] >= 0]
    delegations = delegations.iloc[order]

    issue = pd.Index(issues.issue).get_indexer(voters.issue)
    voters = voters.iloc[np.argsort(issue, kind="stable")]
    roll, roll_names = pd.factorize(rolls.roll)
    rolls = rolls.iloc[np.argsort(roll, kind="stable")]
    trustee = members.get_indexer(delegations.trustee)
    row, delegate, entry = represented(
        truster[order],
        trustee,
        period[order],
        _ranges(context[order], levels),
        _ticks(issues.time, 0),
        members.get_indexer(voters.member),
        _ranges(np.sort(issue), np.arange(len(issues))),
        members.get_indexer(rolls.member),
        _ranges(np.sort(roll), roll_names.get_indexer(pd.Index(issues.roll))),
        len(members),
    ).T
    scope = pd.Categorical(delegations.scope, categories=SCOPES)
    return pd.DataFrame(
        {
            "issue": voters.issue.array[delegate],
            "member": rolls.member.array[entry],
            "trustee": members.array[trustee[row]],
            "delegate": voters.member.array[delegate],
            "scope": scope[row],
            "own_weight": rolls.own_weight.to_numpy()[entry],
        },
        copy=False,
    )


def positions(table: pd.DataFrame, wanted: pd.DataFrame) -> np.ndarray:
    """The row of ``table`` that equals each row of ``wanted``, or -1."""
    return pd.MultiIndex.from_frame(table).get_indexer(pd.MultiIndex.from_frame(wanted))


def weigh(
    initiatives: pd.DataFrame, cast: pd.DataFrame, voters: pd.DataFrame, chains: pd.DataFrame
) -> pd.DataFrame:
    """The ballots of :class:`History`: a voter abstains on what they left out of an issue.

    ``cast`` has the columns initiative, member and vote; ``voters`` issue, member and own_weight.
    """
    delegate = positions(voters[["issue", "member"]], chains[["issue", "delegate"]])
    voters = voters.assign(
        weight=voters.own_weight.to_numpy() + sums(chains.own_weight, delegate, len(voters))
    )
    key = ["initiative", "member"]
    ballots = initiatives.issue.reset_index().merge(voters, on="issue")
    ballots["vote"] = np.append(cast.vote.to_numpy(np.int64), 0)[positions(cast[key], ballots[key])]
    return ballots[[*key, "vote", "weight", "own_weight"]]
