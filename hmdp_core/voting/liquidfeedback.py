"""The past votes in a dump of a LiquidFeedback database, from core 1.0 to 4.2."""

import warnings
from fractions import Fraction
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..checks import one_of, refuse_rows
from ..io.pgdump import read_dump
from . import columns
from .delegation import SCOPES, follow, positions, weigh
from .history import History
from .tables import check_delegations, refuse_repeats, refuse_unknown

# All that is read: the columns that must be there and filled, then those that may be absent or
# NULL. None of them holds a name or any other free text.
_LAYOUT = {
    "issue": ("id area_id policy_id", "state fully_frozen closed cleaned voter_count"),
    "initiative": (
        "id issue_id",
        "admitted positive_votes negative_votes direct_majority agreed",
    ),
    "policy": (
        "id",
        "direct_majority_num direct_majority_den direct_majority_strict direct_majority_positive "
        "direct_majority_non_negative majority_num majority_den majority_strict",
    ),
    "direct_voter": ("issue_id member_id", "weight ownweight"),
    "vote": ("initiative_id member_id", "grade"),
    "delegating_voter": ("issue_id member_id scope delegate_member_ids", "ownweight"),
    "delegation": ("truster_id scope", "trustee_id unit_id area_id issue_id"),
    "area": ("id", "unit_id"),
    "member": ("id active", ""),
    "privilege": ("unit_id member_id voting_right", "weight"),
    "issue_privilege": ("issue_id member_id", "voting_right weight"),
}
_ALWAYS = ("issue", "initiative", "policy", "direct_voter", "vote")
_FLAGS = "active voting_right admitted agreed direct_majority direct_majority_strict".split()
_FLAGS.append("majority_strict")
_TIMES = ("fully_frozen", "closed", "cleaned")
_TEXTS = ("state", "scope", "delegate_member_ids")


def _typed(column: pd.Series) -> Any:
    """Each distinct cell is converted once. The last stands for NULL."""
    codes, texts = pd.factorize(column)
    cells = pd.Series([*texts, None], dtype=object)
    if column.name in _TEXTS:
        return cells.to_numpy()[codes]
    if column.name in _FLAGS:
        values, kind = cells.map({"t": True, "f": False}).astype("boolean"), "t or f"
    elif column.name in _TIMES:
        values = pd.to_datetime(cells, format="ISO8601", utc=True, errors="coerce")
        values, kind = values.dt.as_unit("us"), "a time in the ISO style"
    else:
        whole = cells.astype("str").str.fullmatch(r"-?[0-9]{1,18}")
        values = pd.Series(
            [int(cell) if good else None for cell, good in zip(cells, whole, strict=True)],
            dtype="Int64",
        )
        kind = "a whole number"
    refuse_rows(column, (values.isna() & cells.notna()).to_numpy()[codes], f"is not {kind}")
    return values.array[codes]


class _Dump:
    """The tables with their types. A table or column that the dump lacks is empty or NULL."""

    def __init__(self, path: str | PathLike[str]) -> None:
        self.name = Path(path).name
        raw = read_dump(path, {name: " ".join(both).split() for name, both in _LAYOUT.items()})
        self.present = {name: set(table.columns) for name, table in raw.items()}
        self.require(*_ALWAYS)
        self.require("vote", column="grade")
        self.tables = {name: self._table(name, raw.pop(name, pd.DataFrame())) for name in _LAYOUT}
        for name in ("issue", "initiative", "policy", "area", "member"):
            refuse_repeats(self[name], ["id"], "occurs twice")
        refuse_unknown(self["initiative"].issue_id, self["issue"].id)
        refuse_unknown(self["issue"].policy_id, self["policy"].id)
        refuse_unknown(self["vote"].initiative_id, self["initiative"].id)
        for name in ("direct_voter", "delegating_voter", "issue_privilege"):
            refuse_unknown(self[name].issue_id, self["issue"].id)
            refuse_repeats(self[name], ["issue_id", "member_id"], "occurs twice in one issue")
        refuse_repeats(self["vote"], ["initiative_id", "member_id"], "votes twice")
        refuse_repeats(self["privilege"], ["unit_id", "member_id"], "occurs twice in one unit")

    def __getitem__(self, name: str) -> pd.DataFrame:
        return self.tables[name]

    def has(self, table: str, column: str) -> bool:
        return column in self.present.get(table, ())

    def require(self, *tables: str, column: str | None = None) -> None:
        for table in tables:
            if table not in self.present:
                raise ValueError(
                    f"{self.name} has no data for LiquidFeedback's table {table!r}: "
                    "it must be a pg_dump in plain SQL, which may be gzipped"
                )
            if column and not self.has(table, column):
                raise ValueError(f"{self.name}: the table {table!r} lacks the column {column!r}")

    def _table(self, name: str, raw: pd.DataFrame) -> pd.DataFrame:
        needed, optional = (listed.split() for listed in _LAYOUT[name])
        table = raw.reindex(columns=needed + optional)
        for column in table:
            table[column] = _typed(table[column])
        for column in needed:
            if name in self.present:
                self.require(name, column=column)
            table[column] = columns.required(table[column])
        for column in {"ownweight", "weight"} & set(table):
            refuse_rows(table[column], table[column].fillna(0) < 0, "is a negative weight")
        return table


def _rules(dump: _Dump) -> pd.DataFrame:
    """The direct majority of each policy. Before core 2.0 it was the only one."""
    policy = dump["policy"]
    prefix = "majority" if dump.has("policy", "majority_num") else "direct_majority"
    num, den, strict = (
        columns.required(policy[f"{prefix}_{part}"]) for part in ("num", "den", "strict")
    )
    refuse_rows(den, den <= 0, "is not a denominator")
    return pd.DataFrame(
        {
            "quota": [Fraction(int(n), int(d)) for n, d in zip(num, den, strict=True)],
            "strict": strict.to_numpy(bool),
            "min_yes": policy.direct_majority_positive.to_numpy(np.int64, na_value=0),
            "min_not_no": policy.direct_majority_non_negative.to_numpy(np.int64, na_value=0),
        },
        index=policy.id.to_numpy(),
    )


def _initiatives(dump: _Dump, notes: list[str]) -> pd.DataFrame:
    """The initiatives that were put to a vote which has closed, and whose ballots remain."""
    issues, initiatives = dump["issue"].set_index("id"), dump["initiative"].sort_values("id")
    if dump.has("issue", "state"):
        voted = issues.state.astype("str").str.startswith(("finished", "calculation"))
    else:
        dump.require("issue", column="closed")
        dump.require("issue", column="fully_frozen")
        voted = issues.closed.notna() & issues.fully_frozen.notna()
    if len(cleaned := issues.index[voted & issues.cleaned.notna()]):
        notes.append(f"{_some(cleaned)} cleaned, so that no ballots remain, and left out")
    admitted = initiatives.admitted.fillna(not dump.has("initiative", "admitted"))
    counted = initiatives.issue_id.isin(issues.index[voted & issues.cleaned.isna()])
    initiatives = initiatives[admitted & counted]
    issues = issues.loc[initiatives.issue_id]
    rules = _rules(dump).loc[issues.policy_id]
    return pd.DataFrame(
        {
            "issue": issues.index.to_numpy(),
            "area": issues.area_id.astype("Int64").array,
            "unit": dump["area"].set_index("id").unit_id.reindex(issues.area_id).array,
            "time": issues.closed.array,
            **{name: rules[name].to_numpy() for name in rules},
        },
        index=pd.Index(initiatives.id.to_numpy(), name="initiative"),
    )


def _some(issues: pd.Index) -> str:
    if len(issues) == 1:
        return f"issue {issues[0]} was"
    return f"{len(issues):,} issues (the first is {issues.min()}) were"


def _scopes(column: pd.Series) -> pd.Categorical:
    refuse_rows(column, ~column.isin([*SCOPES, "unit"]), "is not unit, global, area or issue")
    return pd.Categorical(column.mask(column == "unit", "global"), categories=SCOPES)


def _voters(table: pd.DataFrame, initiatives: pd.DataFrame) -> pd.DataFrame:
    """The rows of direct or delegating voters in counted issues. Before 4.2 all weigh 1."""
    table = table[table.issue_id.isin(initiatives.issue)]
    own = table.ownweight.to_numpy(np.int64, na_value=1)
    return table.assign(issue=table.issue_id, member=table.member_id, own_weight=own)


def _delegations(dump: _Dump) -> pd.DataFrame:
    table = dump["delegation"]
    scope = _scopes(table.scope)
    for name in ("unit", "area", "issue"):
        column = table[f"{name}_id"]
        refuse_rows(column, table.scope.eq(name) != column.notna(), "does not fit the scope")
    undated = pd.Series(pd.NaT, table.index, "datetime64[us, UTC]")
    table = table.rename(columns=lambda name: name.removesuffix("_id"))
    table = table.assign(scope=scope, start=undated, end=undated)
    check_delegations(table)
    return table[["truster", "trustee", "scope", "unit", "area", "issue", "start", "end"]]


def _rolls(dump: _Dump, issues: pd.DataFrame) -> tuple[pd.Series, pd.DataFrame]:
    """Each issue's roll, and the members on it: those who are active and have the right to vote.

    A roll is named by its unit. An issue with privileges of its own (4.2) has one named -issue.
    """
    dump.require("delegation", "member")
    active = dump["member"].id[dump["member"].active]
    if not dump.has("area", "unit_id") and not dump.has("delegation", "unit_id"):
        everyone = pd.DataFrame({"roll": 0, "member": active, "own_weight": 1})
        return pd.Series(0, issues.index), everyone
    dump.require("area", column="unit_id")
    dump.require("privilege")
    refuse_unknown(dump["issue"].area_id, dump["area"].id)
    key = ["roll", "member_id"]
    rights, special = dump["privilege"], dump["issue_privilege"]
    own = issues.issue.isin(special.issue_id)
    inherited = issues[own].merge(rights, left_on="unit", right_on="unit_id")
    rights = pd.concat(
        [
            special.assign(roll=-special.issue_id),
            inherited.assign(roll=-inherited.issue),
            rights.assign(roll=rights.unit_id),
        ]
    )
    rights = rights.groupby(key, as_index=False)[["voting_right", "weight"]].first()
    rights = rights[rights.voting_right.fillna(False) & rights.member_id.isin(active)]
    weight = rights.weight.to_numpy(np.int64, na_value=1)
    rolls = pd.DataFrame({"roll": rights.roll, "member": rights.member_id, "own_weight": weight})
    return issues.unit.mask(own, -issues.issue), rolls


def _recorded(dump: _Dump, initiatives: pd.DataFrame, voters: pd.DataFrame) -> pd.DataFrame:
    """The chains that the platform stored when each vote closed."""
    table = _voters(dump["delegating_voter"], initiatives)
    column = table.delegate_member_ids
    codes, texts = pd.factorize(column)
    texts = pd.Series(texts, dtype="str")
    good = texts.str.fullmatch(r"\{[0-9]{1,18}(,[0-9]{1,18})*\}").to_numpy()
    refuse_rows(column, ~good[codes], "is not a chain of members")
    links = [text[1:-1].split(",") for text in texts]
    ends = np.array([(chain[0], chain[-1]) for chain in links], np.int64).reshape(-1, 2)[codes]
    chains = table.assign(trustee=ends[:, 0], delegate=ends[:, 1], scope=_scopes(table.scope))
    direct = voters[["issue", "member"]]
    refuse_rows(
        column, positions(direct, chains[["issue", "delegate"]]) < 0, "ends at no direct voter"
    )
    refuse_rows(
        table.member_id, positions(direct, chains[["issue", "member"]]) >= 0, "also votes in person"
    )
    return chains[["issue", "member", "trustee", "delegate", "scope", "own_weight"]]


def _unrecorded(dump: _Dump, voters: pd.DataFrame, chains: pd.DataFrame) -> pd.Index:
    """The issues whose chains are missing, as against those in which nobody was represented."""
    totals = voters.groupby("issue")[["weight", "own_weight"]].sum()
    counts = dump["issue"].set_index("id").voter_count.reindex(totals.index)
    stored = np.maximum(totals.weight, counts.fillna(0))
    # With no stored weight to go by, a dump without any chain has most likely been stripped.
    missing = (stored > totals.own_weight) | ((stored < totals.own_weight) & chains.empty)
    return totals.index[missing & ~totals.index.isin(chains.issue)]


def _cast(dump: _Dump, initiatives: pd.DataFrame, voters: pd.DataFrame) -> pd.DataFrame:
    votes = dump["vote"][dump["vote"].initiative_id.isin(initiatives.index)]
    cast = pd.DataFrame(
        {
            "initiative": votes.initiative_id,
            "issue": initiatives.issue.loc[votes.initiative_id].to_numpy(),
            "member": votes.member_id,
            "vote": np.sign(votes.grade.to_numpy(np.int64, na_value=0)),
        }
    )
    unknown = positions(voters[["issue", "member"]], cast[["issue", "member"]]) < 0
    refuse_rows(votes.member_id, unknown, "votes, but is no direct voter of the issue")
    return cast


def _history(dump: _Dump, source: str, notes: list[str]) -> History:
    initiatives = _initiatives(dump, notes)
    voters = _voters(dump["direct_voter"], initiatives)
    delegations = _delegations(dump)
    issues = initiatives.drop_duplicates("issue")
    parts = []
    if source == "recorded":
        parts.append(_recorded(dump, initiatives, voters))
        unrecorded = _unrecorded(dump, voters, parts[0])
        issues = issues[issues.issue.isin(unrecorded) & (not delegations.empty)]
        if len(issues):
            notes.append(
                f"{_some(unrecorded)} dumped without chains, and counted with the delegations "
                "of the day of the dump, which may have changed since the vote"
            )
    if source == "current" or len(issues):
        roll, rolls = _rolls(dump, issues)
        direct = voters[voters.issue.isin(issues.issue)]
        parts.append(follow(delegations, issues.assign(roll=roll), direct, rolls))
    chains = pd.concat(parts, ignore_index=True)
    ballots = weigh(initiatives, _cast(dump, initiatives, voters), voters, chains)
    return History(initiatives, ballots, chains, delegations.reset_index(drop=True))


def _differences(dump: _Dump, history: History) -> pd.DataFrame:
    """Where what the platform stored is not what we count. NULL contradicts nothing."""
    tally = history.tally()
    ballots = history.ballots.join(history.initiatives.issue, on="initiative")
    weights = ballots.groupby(["issue", "member"]).weight.first()
    voters = (
        weights.groupby("issue").sum().reindex(history.initiatives.issue.unique(), fill_value=0)
    )
    totals = dump["initiative"].set_index("id").rename_axis("initiative")
    direct = dump["direct_voter"].set_index(["issue_id", "member_id"]).weight
    pairs = {
        "yes": (totals.positive_votes, tally.yes),
        "no": (totals.negative_votes, tally.no),
        "passed": (totals.direct_majority.fillna(totals.agreed), tally.passed),
        "voter_count": (dump["issue"].set_index("id").voter_count, voters.rename_axis("issue")),
        "weight": (direct, weights),
    }
    parts = []
    for quantity, (stored, counted) in pairs.items():
        both = pd.DataFrame({"stored": stored.reindex(counted.index), "counted": counted})
        differs = both.stored.ne(both.counted).fillna(False)
        parts.append(both[differs].astype(object).reset_index().assign(quantity=quantity))
    key = ["initiative", "issue", "member"]
    found = pd.concat(parts, ignore_index=True).astype(dict.fromkeys(key, "Int64"))
    return found[["quantity", *key, "stored", "counted"]]


def _read(path: str | PathLike[str], chains: str) -> tuple[History, pd.DataFrame]:
    one_of("chains", chains, ("recorded", "current"))
    dump = _Dump(path)
    notes: list[str] = []
    history = _history(dump, chains, notes)
    for note in notes:
        warnings.warn(f"{dump.name}: {note}", stacklevel=3)
    return history, _differences(dump, history)


def read_liquidfeedback(path: str | PathLike[str], *, chains: str = "recorded") -> History:
    """The closed votes in a ``pg_dump``, plain or gzipped, counted from ballots and delegations.

    Open issues and initiatives that were not admitted are left out. Warnings tell of cleaned
    issues, of missing chains, and of stored results that differ from the count.

    Parameters
    ----------
    chains
        ``"recorded"`` uses the chains that were stored when each vote closed. ``"current"``
        resolves the delegations and voting rights of the day of the dump, and so does
        ``"recorded"`` for issues whose chains are missing.

    Examples
    --------
    >>> read_liquidfeedback("liquidfeedback.sql.gz").tally()  # doctest: +SKIP
    """
    history, differences = _read(path, chains)
    if len(differences):
        quantity, *_, stored, counted = first = differences.iloc[0]
        where = ", ".join(f"{name} {id}" for name, id in first.iloc[1:4].dropna().items())
        warnings.warn(
            f"{Path(path).name}: the count differs from {len(differences):,} of the stored values, "
            f"such as {quantity!r} of {where} (stored {stored}, counted {counted}); "
            "audit_liquidfeedback lists them",
            stacklevel=2,
        )
    return history


def audit_liquidfeedback(path: str | PathLike[str], *, chains: str = "recorded") -> pd.DataFrame:
    """A row for each stored total, majority, voter count or voter's weight that is not our count.

    >>> audit_liquidfeedback("liquidfeedback.sql.gz").empty  # doctest: +SKIP
    True
    """
    return _read(path, chains)[1]
