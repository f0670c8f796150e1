"""Plain tables of ballots, weights, delegations and initiatives, checked against each other."""

import warnings
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

import numpy as np
import pandas as pd

from ..checks import TEXT, refuse_rows
from ..io import cells
from . import columns
from .columns import refuse_repeats, refuse_unknown
from .delegation import LINK, SCOPES, distinct, follow, periods, positions, weigh
from .game import share_of
from .loading import LAYOUT, REPEATED, has


def _match(*places: tuple[pd.DataFrame, str]) -> None:
    """Rewrite one kind of id in all the tables that hold it, so that 7 finds "7"."""
    matched = columns.ids(*(table[name] for table, name in places))
    for (table, name), column in zip(places, matched, strict=True):
        table[name] = column


def _require(table: pd.DataFrame, name: str) -> None:
    if has(table, name) or table.empty:
        table[name] = columns.required(table[name])


def _refuse_differences(table: pd.DataFrame, key: list[str], column: str, problem: str) -> None:
    refuse_rows(table[column], table.duplicated(key) & ~table.duplicated([*key, column]), problem)


def _take_from_ballots(listed: pd.DataFrame, ballots: pd.DataFrame, name: str) -> None:
    """Copy a column that describes the initiatives. If they have it too, the two must agree."""
    if name in ("issue", "area"):
        _match((ballots, name))
    if has(listed, name):
        stated = ballots.initiative.map(listed.set_index("initiative")[name])
        ours, theirs = columns.ids(ballots[name].astype(TEXT), stated.astype(TEXT))
        differs = ours.notna() & ours.ne(theirs).fillna(True)
        refuse_rows(ballots[name], differs, f"is not the {name} in {listed.attrs['source']}")
    else:
        _refuse_differences(ballots, ["initiative"], name, "differs within one initiative")
        firsts = ballots.drop_duplicates("initiative").set_index("initiative")
        listed[name] = listed.initiative.map(firsts[name])
        listed.attrs["given"].append(name)


def _initiatives(
    listed: pd.DataFrame, ballots: pd.DataFrame, weights: pd.DataFrame
) -> pd.DataFrame:
    """The table of initiatives, completed from the ballots."""
    tables = (listed, ballots, weights)
    _match(*((table, "initiative") for table in tables))
    for table in tables:
        _require(table, "initiative")
    columns.refuse_lookalikes(*(table.initiative for table in tables))
    if has(listed, "initiative"):
        refuse_repeats(listed, ["initiative"], "is listed twice")
        refuse_unknown(ballots.initiative, listed.initiative)
    else:
        listed = ballots[["initiative"]].drop_duplicates().reindex(columns=listed.columns)
        listed.attrs["given"] = []
    for name in REPEATED.split():
        if has(ballots, name):
            _take_from_ballots(listed, ballots, name)
    return listed if has(listed, "issue") else listed.assign(issue=listed.initiative)


def _issues_delegated(delegations: pd.DataFrame, initiatives: pd.DataFrame) -> pd.Series:
    """An initiative that is an issue of its own can be delegated under either name."""
    if has(delegations, "issue"):
        return delegations.issue
    if has(initiatives, "issue"):
        problem = "cannot be delegated, but its issue can: give a column 'issue'"
        refuse_rows(delegations.initiative, delegations.initiative.notna(), problem)
    elif has(delegations, "initiative"):
        delegations.attrs["source"] += " with the initiative as issue"  # errors name our column
    return delegations.initiative


def _match_all(
    ballots: pd.DataFrame,
    weights: pd.DataFrame,
    delegations: pd.DataFrame,
    initiatives: pd.DataFrame,
) -> None:
    """Give each kind of id one type, and refuse ids that are missing, unknown or misspelled."""
    members = [(ballots, "member"), (delegations, "truster"), (delegations, "trustee")]
    _match(*members, (weights, "member"))
    for name in ("issue", "area", "unit"):
        _match((initiatives, name), (delegations, name))
        columns.refuse_lookalikes(initiatives[name], delegations[name])
        columns.refuse_text_among_numbers(delegations[name], initiatives[name])
    _require(ballots, "member")
    _require(weights, "member")
    _require(delegations, "truster")
    initiatives["issue"] = columns.required(initiatives.issue)
    if has(weights, "member"):
        for table, name in members:
            refuse_unknown(table[name], weights.member)
    else:
        columns.refuse_lookalikes(*(table[name] for table, name in members))


def _refuse_mixed_zones(*times: pd.Series) -> None:
    naive = [column for column in times if column.notna().any() and column.dt.tz is None]
    if naive and any(column.dt.tz is not None for column in times):
        refuse_rows(naive[0], naive[0].notna(), "has no time zone, while other times have one")


def _check_scopes(delegations: pd.DataFrame) -> None:
    """Fill in the scope from the narrowest id given, and refuse one that contradicts the ids."""
    implied = np.select(
        [delegations.issue.notna(), delegations.area.notna()], SCOPES[:0:-1], "global"
    )
    stated = delegations.scope.astype(TEXT).str.strip().str.casefold().replace("unit", "global")
    refuse_rows(
        delegations.scope, stated.notna() & ~stated.isin(SCOPES), "is not global, area or issue"
    )
    refuse_rows(
        delegations.scope,
        stated.notna() & (stated != implied),
        "does not fit the row: scope 'issue' has an issue, 'area' only an area, 'global' neither",
    )
    delegations["scope"] = pd.Categorical(implied, categories=SCOPES)
    delegations["area"] = delegations.area.where(implied == "area")
    delegations["unit"] = delegations.unit.where(implied == "global")


def check_delegations(delegations: pd.DataFrame) -> None:
    """Make a delegation to oneself an opt-out, and refuse two at once in the same scope."""
    themselves = delegations.trustee.eq(delegations.truster).fillna(False)
    delegations["trustee"] = delegations.trustee.mask(themselves)
    start, end = periods(delegations).T
    refuse_rows(delegations.end, end < start, "is before the start")
    key = ["truster", "unit", "area", "issue"]
    slot = delegations.groupby(key, dropna=False, sort=False).ngroup().to_numpy()
    order = np.lexsort((start, slot))
    order = order[start[order] < end[order]]
    earlier, later = order[:-1], order[1:]
    clash = np.zeros(len(slot), bool)
    clash[later] = (slot[earlier] == slot[later]) & (start[later] < end[earlier])
    refuse_rows(delegations.truster, clash, "has another delegation of this scope at the same time")


def _check_reach(delegations: pd.DataFrame, initiatives: pd.DataFrame) -> None:
    """The initiatives must say enough to tell which delegations apply to them."""
    dated = delegations.start.notna() | delegations.end.notna()
    for column, depends in (
        ("time", dated),
        ("area", delegations.area.notna()),
        ("unit", delegations.unit.notna()),
    ):
        if depends.any() and not has(initiatives, column):
            raise ValueError(
                f"{delegations.attrs['source']} has delegations that depend on the {column}: "
                f"give a table of initiatives with the column {column!r}"
            )
    for column in ("unit", "area", "issue"):
        named = delegations[column].dropna()
        if (
            len(named)
            and initiatives.issue.nunique() > 1
            and not named.isin(initiatives[column]).any()
        ):
            warnings.warn(
                f"{delegations.attrs['source']}: no {column} that is delegated, such as "
                f"{named.tolist()[0]!r}, has an initiative; do the ids match?",
                stacklevel=4,
            )
    if dated.any():
        columns.required(initiatives.time)
    _refuse_mixed_zones(initiatives.time, delegations.start, delegations.end)


def _rules(initiatives: pd.DataFrame, quota: Any, strict: bool) -> pd.DataFrame:
    """The initiatives as :class:`History` holds them."""
    share = share_of(quota, strict)
    for column in ("area", "unit", "time"):
        _refuse_differences(initiatives, ["issue"], column, "differs within one issue")
    stricts = columns.or_default(initiatives.strict, columns.flags, strict).astype(bool)
    rules = initiatives.assign(
        quota=columns.quotas(initiatives.quota, share, stricts), strict=stricts
    )
    for name in ("min_yes", "min_not_no"):
        rules[name] = columns.narrowed(columns.or_default(initiatives[name], columns.weights, 0))
    return rules.set_index("initiative")


def _rolls(weights: pd.DataFrame, issue_of: pd.Series) -> pd.DataFrame:
    """The members with a vote: one roll for all issues, or one for each."""
    refuse_repeats(weights, ["initiative", "member"], "has two weights")
    if has(weights, "initiative"):
        weights = weights[weights.initiative.isin(issue_of.index)]
    weights = weights.assign(
        roll=weights.initiative.map(issue_of) if has(weights, "initiative") else 0,
        active=columns.flags(weights.active) if has(weights, "active") else True,
    )
    for column in ("weight", "active"):
        _refuse_differences(weights, ["roll", "member"], column, "differs within one issue")
    rolls = weights[weights.active].drop_duplicates(["roll", "member"])
    return rolls[["roll", "member"]].assign(own_weight=rolls.weight)


def _weights(ballots: pd.DataFrame, weights: pd.DataFrame, trusters: pd.Series) -> pd.DataFrame:
    """The table of weights; failing that, the ballots' own; failing that, one vote each."""
    if has(weights, "weight"):
        weights["weight"] = columns.weights(weights.weight)
    elif has(ballots, "weight"):
        if len(trusters):
            raise ValueError(
                f"{ballots.attrs['source']} holds no weights for those who delegate: give weights "
                "as well, or drop the column 'weight' if it already includes the delegations"
            )
        weights = ballots.assign(weight=columns.weights(ballots.weight))
    else:
        members = distinct(ballots.member, trusters)
        weights = pd.DataFrame({"member": members, "initiative": np.nan, "weight": 1})
        weights.attrs = {"given": []}
    return weights


def count(
    tables: Mapping[str, pd.DataFrame],
    quota: Fraction | float | str,
    strict: bool,
    coding: Mapping[Any, str] | None,
) -> list[pd.DataFrame]:
    """The four frames of a :class:`History`, from the loaded tables, which are changed."""
    ballots, weights, delegations, initiatives = (tables[kind] for kind in LAYOUT)
    initiatives = _initiatives(initiatives, ballots, weights)
    delegations["issue"] = _issues_delegated(delegations, initiatives)
    _match_all(ballots, weights, delegations, initiatives)
    for table, column in ((initiatives, "time"), (delegations, "start"), (delegations, "end")):
        table[column] = cells.times(table[column])
    _check_scopes(delegations)
    check_delegations(delegations)
    _check_reach(delegations, initiatives)
    rules = _rules(initiatives, quota, strict)

    refuse_repeats(ballots, ["initiative", "member"], "votes twice on one initiative")
    ballots["vote"] = columns.votes(columns.required(ballots.vote), coding)
    weighed_twice = has(ballots, "weight") and has(weights, "weight")
    weights = _weights(ballots, weights, delegations.truster)
    rolls = _rolls(weights, rules.issue)
    issues = rules.assign(roll=rules.issue if has(weights, "initiative") else 0)
    voters = issues.loc[ballots.initiative, ["issue", "roll"]].assign(member=ballots.member.array)
    entry = positions(rolls[["roll", "member"]], voters[["roll", "member"]])
    refuse_rows(ballots.member, entry < 0, "votes, but is inactive or has no weight in this issue")
    voters["own_weight"] = rolls.own_weight.to_numpy()[entry]
    if weighed_twice:
        differs = columns.weights(ballots.weight).to_numpy() != voters.own_weight.to_numpy()
        refuse_rows(ballots.weight, differs, f"is not the weight in {weights.attrs['source']}")
    voters = voters.drop_duplicates(["issue", "member"])
    chains = follow(delegations, issues.drop_duplicates("issue"), voters, rolls)
    links = delegations[LINK].reset_index(drop=True)
    frames = [rules, weigh(rules, ballots, voters, chains), chains, links]
    for frame in frames:
        frame.attrs = {}
    return frames
