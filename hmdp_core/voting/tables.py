"""Plain tables of ballots, weights, delegations and initiatives, checked against each other."""

from collections.abc import Mapping
from fractions import Fraction
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from ..checks import refuse_rows
from ..io import cells
from ..io.reading import read_table
from . import columns
from .delegation import SCOPES, follow, periods, positions, weigh
from .game import share_of

Table = pd.DataFrame | str | PathLike[str]

# The columns that each table must have, and those that it may have.
LAYOUT = {
    "ballots": ("initiative member vote", "weight"),
    "weights": ("member weight", "initiative active"),
    "delegations": ("truster trustee", "scope unit area issue start end initiative"),
    "initiatives": ("initiative", "issue area unit time quota strict min_yes min_not_no"),
}


def load(kind: str, table: Table | None, names: Mapping[str, str], **reading: Any) -> pd.DataFrame:
    """The table's columns under our names. ``attrs["given"]`` tells them from the empty ones."""
    needed, optional = (listed.split() for listed in LAYOUT[kind])
    theirs = {name: names.get(name, name) for name in needed + optional}
    if table is None:
        table = pd.DataFrame()
    elif isinstance(table, str | PathLike):
        wanted = [theirs[name] for name in needed]
        table = read_table(table, wanted, optional=[theirs[name] for name in optional], **reading)
    elif isinstance(table, pd.DataFrame):
        if table.index.name in theirs.values() and table.index.name not in table:
            table = table.reset_index()
        table = table.rename(columns=_respelling(table, theirs))
        table.attrs = {"source": table.attrs.get("source", f"the table of {kind}")}
        for name in theirs:
            count = list(table.columns).count(theirs[name])
            if count > 1 or (count == 0 and name in needed):
                raise ValueError(
                    f"{table.attrs['source']} needs one column {theirs[name]!r}, "
                    f"and has the columns {list(table.columns)}"
                )
    else:
        raise ValueError(f"{kind} must be a DataFrame or a path, not a {type(table).__name__}")
    result = table.reindex(columns=[]).assign(
        **{name: table.get(column, np.nan) for name, column in theirs.items()}
    )
    result.attrs = table.attrs | {"given": [name for name in theirs if theirs[name] in table]}
    return result


def _respelling(table: pd.DataFrame, theirs: Mapping[str, str]) -> dict[Any, str]:
    wanted = {name.casefold(): name for name in theirs.values()}
    return {name: wanted.get(str(name).strip().casefold(), name) for name in table.columns}


def _has(table: pd.DataFrame, column: str) -> bool:
    return column in table.attrs["given"]


def _match(*places: tuple[pd.DataFrame, str]) -> None:
    """Rewrite one kind of id in all the tables that hold it, so that 7 finds "7"."""
    matched = columns.ids(*(table[name] for table, name in places))
    for (table, name), column in zip(places, matched, strict=True):
        table[name] = column


def _require(table: pd.DataFrame, *names: str) -> None:
    for name in names:
        if _has(table, name) or table.empty:
            table[name] = columns.required(table[name])


def refuse_repeats(table: pd.DataFrame, key: list[str], problem: str) -> None:
    """Raise if two rows have the same key."""
    refuse_rows(table[key[-1]], table.duplicated(key), problem)


def refuse_unknown(column: pd.Series, known: pd.Series) -> None:
    """Raise if a filled cell is not among the known ids."""
    refuse_rows(column, column.notna() & ~column.isin(known), f"is not in {known.attrs['source']}")


def _refuse_differences(table: pd.DataFrame, key: list[str], column: str, problem: str) -> None:
    refuse_rows(table[column], table.duplicated(key) & ~table.duplicated([*key, column]), problem)


def _times(column: pd.Series, day_first: bool | None) -> pd.Series:
    if column.isna().all():
        return pd.Series(pd.NaT, column.index, "datetime64[us]")
    times = column if column.dtype.kind == "M" else cells.times(column, day_first=day_first)
    return pd.Series(pd.DatetimeIndex(times), column.index)


def _refuse_mixed_zones(*times: pd.Series) -> None:
    naive = [column for column in times if column.notna().any() and column.dt.tz is None]
    if naive and any(column.dt.tz is not None for column in times):
        refuse_rows(naive[0], naive[0].notna(), "has no time zone, while other times have one")


def _check_scopes(delegations: pd.DataFrame) -> None:
    """Fill in the scope from the narrowest id given, and refuse one that contradicts the ids."""
    if not _has(delegations, "issue"):
        refuse_rows(
            delegations.initiative,
            delegations.initiative.notna(),
            "cannot be delegated, but its issue can: call this column 'issue'",
        )
    implied = np.select(
        [delegations.issue.notna(), delegations.area.notna()], SCOPES[:0:-1], "global"
    )
    stated = delegations.scope.astype("str").str.strip().str.casefold().replace("unit", "global")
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
    """Refuse what the platform would not store: at any moment, one trustee for each scope."""
    trustee = delegations.trustee
    refuse_rows(trustee, trustee.eq(delegations.truster).fillna(False), "delegates to themselves")
    refuse_rows(
        trustee,
        trustee.isna() & delegations.scope.eq("global"),
        "is missing: only an area or an issue can be opted out of",
    )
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
        if depends.any() and not _has(initiatives, column):
            raise ValueError(
                f"{delegations.attrs['source']} has delegations that depend on the {column}: "
                f"give a table of initiatives with the column {column!r}"
            )
    if dated.any():
        columns.required(initiatives.time)
    _refuse_mixed_zones(initiatives.time, delegations.start, delegations.end)


def _rules(initiatives: pd.DataFrame, quota: Any, strict: bool) -> pd.DataFrame:
    """The initiatives as :class:`History` holds them."""
    share = share_of(quota, strict)
    refuse_repeats(initiatives, ["initiative"], "is listed twice")
    for column in ("area", "unit", "time"):
        _refuse_differences(initiatives, ["issue"], column, "differs within one issue")
    rules = initiatives.assign(
        quota=columns.or_default(initiatives.quota, columns.quotas, share),
        strict=columns.or_default(initiatives.strict, columns.flags, strict).astype(bool),
        min_yes=columns.weights(initiatives.min_yes.fillna(0)),
        min_not_no=columns.weights(initiatives.min_not_no.fillna(0)),
    )
    refuse_rows(
        initiatives.quota,
        rules.quota == rules.strict.astype(int),
        "decides every vote: unanimity is 1 and not strict, and a quota of 0 must be strict",
    )
    return rules.set_index("initiative")


def _rolls(weights: pd.DataFrame, issue_of: pd.Series) -> pd.DataFrame:
    """The members with a vote: one roll for all issues, or one for each."""
    refuse_repeats(weights, ["initiative", "member"], "has two weights")
    weights = weights.assign(
        roll=weights.initiative.map(issue_of) if _has(weights, "initiative") else 0,
        active=columns.flags(weights.active) if _has(weights, "active") else True,
    )
    weights = weights[weights.roll.notna()]
    for column in ("weight", "active"):
        _refuse_differences(weights, ["roll", "member"], column, "differs within one issue")
    rolls = weights[weights.active].drop_duplicates(["roll", "member"])
    return rolls[["roll", "member"]].assign(own_weight=rolls.weight)


def _weights(ballots: pd.DataFrame, weights: pd.DataFrame, trusters: pd.Series) -> pd.DataFrame:
    """The table of weights; failing that, the ballots' own; failing that, one vote each."""
    if _has(weights, "weight"):
        weights["weight"] = columns.weights(weights.weight)
    elif _has(ballots, "weight"):
        if len(trusters):
            raise ValueError("ballots hold no weights for those who delegate: give weights as well")
        weights = ballots.assign(weight=columns.weights(ballots.weight))
    else:
        members = pd.concat([ballots.member, trusters]).unique()
        weights = pd.DataFrame({"member": members, "initiative": np.nan, "weight": 1})
        weights.attrs = {"given": []}
    return weights


def count(
    tables: Mapping[str, pd.DataFrame],
    quota: Fraction | float | str,
    strict: bool,
    coding: Mapping[Any, str] | None,
    day_first: bool | None,
) -> list[pd.DataFrame]:
    """The four frames of a :class:`History`, from the loaded tables, which are changed."""
    ballots, weights, delegations, initiatives = (tables[kind] for kind in LAYOUT)
    if not _has(initiatives, "initiative"):
        names = columns.required(*columns.ids(ballots.initiative)).drop_duplicates()
        initiatives = load("initiatives", names.to_frame(), {})
    if not _has(initiatives, "issue"):
        initiatives["issue"] = initiatives.initiative
    _match_all(ballots, weights, delegations, initiatives)
    for table, column in ((initiatives, "time"), (delegations, "start"), (delegations, "end")):
        table[column] = _times(table[column], day_first)
    _check_scopes(delegations)
    check_delegations(delegations)
    _check_reach(delegations, initiatives)
    rules = _rules(initiatives, quota, strict)

    refuse_repeats(ballots, ["initiative", "member"], "votes twice on one initiative")
    ballots["vote"] = columns.votes(columns.required(ballots.vote), coding)
    weighed_twice = _has(ballots, "weight") and _has(weights, "weight")
    weights = _weights(ballots, weights, delegations.truster)
    rolls = _rolls(weights, rules.issue)
    issues = rules.assign(roll=rules.issue if _has(weights, "initiative") else 0)
    voters = issues.loc[ballots.initiative, ["issue", "roll"]].assign(member=ballots.member.array)
    entry = positions(rolls[["roll", "member"]], voters[["roll", "member"]])
    refuse_rows(ballots.member, entry < 0, "votes, but is inactive or has no weight in this issue")
    voters["own_weight"] = rolls.own_weight.to_numpy()[entry]
    if weighed_twice:
        differs = columns.weights(ballots.weight).to_numpy() != voters.own_weight.to_numpy()
        refuse_rows(ballots.weight, differs, f"is not the weight in {weights.attrs['source']}")
    voters = voters.drop_duplicates(["issue", "member"])
    chains = follow(delegations, issues.drop_duplicates("issue"), voters, rolls)
    links = delegations[["truster", "trustee", "scope", "unit", "area", "issue", "start", "end"]]
    frames = [rules, weigh(rules, ballots, voters, chains), chains, links.reset_index(drop=True)]
    for frame in frames:
        frame.attrs = {}
    return frames


def _match_all(
    ballots: pd.DataFrame,
    weights: pd.DataFrame,
    delegations: pd.DataFrame,
    initiatives: pd.DataFrame,
) -> None:
    """Give each kind of id one type, and refuse ids that are missing, unknown or misspelled."""
    members = [(ballots, "member"), (delegations, "truster"), (delegations, "trustee")]
    _match(*members, (weights, "member"))
    _match((initiatives, "initiative"), (ballots, "initiative"), (weights, "initiative"))
    for name in ("issue", "area", "unit"):
        _match((initiatives, name), (delegations, name))
        columns.refuse_lookalikes(initiatives[name], delegations[name])
    _require(ballots, "initiative", "member")
    _require(weights, "initiative", "member")
    _require(delegations, "truster")
    _require(initiatives, "initiative")
    initiatives["issue"] = columns.required(initiatives.issue)
    columns.refuse_lookalikes(initiatives.initiative, weights.initiative)
    refuse_unknown(ballots.initiative, initiatives.initiative)
    if _has(weights, "member"):
        for table, name in members:
            refuse_unknown(table[name], weights.member)
    else:
        columns.refuse_lookalikes(*(table[name] for table, name in members))
