"""The past votes in a dump of a LiquidFeedback database."""

import warnings
from fractions import Fraction
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from ..checks import TEXT, one_of, refuse_rows
from . import columns
from .delegation import LINK, SCOPES, follow, positions, weigh
from .dump_tables import Dump
from .history import History
from .tables import check_delegations


def _rules(dump: Dump) -> pd.DataFrame:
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


def _initiatives(dump: Dump, notes: list[str]) -> pd.DataFrame:
    """The initiatives that were put to a vote which has closed, and whose ballots remain."""
    issues, initiatives = dump["issue"].set_index("id"), dump["initiative"].sort_values("id")
    if dump.has("issue", "state"):
        voted = issues.state.astype(TEXT).str.startswith(("finished", "calculation"))
    else:
        dump.require("issue", column="closed")
        dump.require("issue", column="fully_frozen")
        voted = issues.closed.notna() & issues.fully_frozen.notna()
    if len(cleaned := issues.index[voted & issues.cleaned.notna()]):
        notes.append(f"{_some(cleaned)} cleaned, so that no ballots remain, and left out")
    admitted = initiatives.admitted.fillna(initiatives.id.isin(dump["vote"].initiative_id))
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


def _delegations(dump: Dump) -> pd.DataFrame:
    table = dump["delegation"]
    scope = _scopes(table.scope)
    for name in ("unit", "area", "issue"):
        column = table[f"{name}_id"]
        refuse_rows(column, table.scope.eq(name) != column.notna(), "does not fit the scope")
    undated = pd.Series(pd.NaT, table.index, "datetime64[us, UTC]")
    table = table.rename(columns=lambda name: name.removesuffix("_id"))
    table = table.assign(scope=scope, start=undated, end=undated)
    check_delegations(table)
    return table[LINK]


def _rolls(dump: Dump, issues: pd.DataFrame) -> tuple[pd.Series, pd.DataFrame]:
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
    columns.refuse_unknown(dump["issue"].area_id, dump["area"].id)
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


def _recorded(dump: Dump, initiatives: pd.DataFrame, voters: pd.DataFrame) -> pd.DataFrame:
    """The chains that the platform stored when each vote closed."""
    table = _voters(dump["delegating_voter"], initiatives)
    column = table.delegate_member_ids
    codes, texts = pd.factorize(column)
    good = pd.Series(texts, dtype=TEXT).str.fullmatch(r"\{[0-9]{1,18}(,[0-9]{1,18})*\}").to_numpy()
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


def _unrecorded(dump: Dump, voters: pd.DataFrame, chains: pd.DataFrame) -> pd.Index:
    """The issues whose chains are missing, as against those in which nobody was represented."""
    totals = voters.groupby("issue")[["weight", "own_weight"]].sum()
    counts = dump["issue"].set_index("id").voter_count.reindex(totals.index)
    stored = np.maximum(totals.weight, counts.fillna(0))
    # With no stored weight to go by, a dump without any chain has most likely been stripped.
    missing = (stored > totals.own_weight) | ((stored < totals.own_weight) & chains.empty)
    return totals.index[missing & ~totals.index.isin(chains.issue)]


def _cast(dump: Dump, initiatives: pd.DataFrame, voters: pd.DataFrame) -> pd.DataFrame:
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


def _history(dump: Dump, source: str, notes: list[str]) -> History:
    initiatives = _initiatives(dump, notes)
    voters = _voters(dump["direct_voter"], initiatives)
    delegations = _delegations(dump)
    issues = initiatives.drop_duplicates("issue")
    parts = []
    if source == "recorded":
        parts.append(_recorded(dump, initiatives, voters))
        unrecorded = _unrecorded(dump, voters, parts[0])
        issues = issues[issues.issue.isin(unrecorded) & (not delegations.empty)]
        delegated = voters.issue[voters.weight.fillna(0) > voters.own_weight]
        if len(issues):
            notes.append(
                f"{_some(unrecorded)} dumped without chains, and counted with the delegations "
                "of the day of the dump, which may have changed since the vote"
            )
        elif len(lost := unrecorded[unrecorded.isin(delegated)]):
            notes.append(
                f"{_some(lost)} dumped without chains, and with no delegation to go by, "
                "counted from the direct voters alone"
            )
    if source == "current" or len(issues):
        roll, rolls = _rolls(dump, issues)
        direct = voters[voters.issue.isin(issues.issue)]
        parts.append(follow(delegations, issues.assign(roll=roll), direct, rolls))
    chains = pd.concat(parts, ignore_index=True)
    ballots = weigh(initiatives, _cast(dump, initiatives, voters), voters, chains)
    delegations.attrs = chains.attrs = {}
    return History(initiatives, ballots, chains, delegations.reset_index(drop=True))


def _differences(dump: Dump, history: History) -> pd.DataFrame:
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
    dump = Dump(path)
    notes: list[str] = []
    history = _history(dump, chains, notes)
    for note in notes:
        warnings.warn(f"{dump.name}: {note}", stacklevel=3)
    return history, _differences(dump, history)


def read_liquidfeedback(path: str | PathLike[str], *, chains: str = "recorded") -> History:
    r"""The closed votes in a ``pg_dump``, compressed or not, counted from ballots and chains.

    Open issues and initiatives that were not admitted are left out. Warnings tell of cleaned
    issues, of missing chains, and of stored results that differ from the count.

    Parameters
    ----------
    chains
        ``"recorded"`` uses the chains that were stored when each vote closed. ``"current"``
        resolves the delegations and voting rights of the day of the dump, and so does
        ``"recorded"`` for issues whose chains are missing.

    Returns
    -------
    History
        Initiatives and members have the platform's ids.

    Examples
    --------
    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> tables = {
    ...     "policy (id, majority_num, majority_den, majority_strict)": "1 1 2 t",
    ...     "issue (id, area_id, policy_id, state)": "1 1 1 finished_with_winner",
    ...     "initiative (id, issue_id, admitted)": "5 1 t",
    ...     "direct_voter (issue_id, member_id)": "1 7",
    ...     "delegating_voter (issue_id, member_id, scope, delegate_member_ids)": "1 8 unit {7}",
    ...     "vote (initiative_id, member_id, grade)": "5 7 2",
    ... }
    >>> with TemporaryDirectory() as folder:
    ...     path = Path(folder, "dump.sql")
    ...     with path.open("w") as file:
    ...         for table, row in tables.items():
    ...             cells = row.replace(" ", "\t")
    ...             print(f"COPY {table} FROM stdin;\n{cells}\n\\.", file=file)
    ...     read_liquidfeedback(path).tally().to_dict("index")
    {5: {'yes': 2, 'no': 0, 'passed': True}}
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
    r"""Compare what the platform stored with our count.

    The arguments are those of :func:`read_liquidfeedback`.

    Returns
    -------
    DataFrame
        A row for each stored total, majority, voter count or voter's weight that is not our count:
        the ``quantity``, its ``initiative``, ``issue`` or ``member``, and the values ``stored`` and
        ``counted``.

    Examples
    --------
    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> tables = {
    ...     "policy (id, majority_num, majority_den, majority_strict)": "1 1 2 t",
    ...     "issue (id, area_id, policy_id, state)": "1 1 1 finished_with_winner",
    ...     "initiative (id, issue_id, positive_votes)": "5 1 9",
    ...     "direct_voter (issue_id, member_id)": "1 7",
    ...     "vote (initiative_id, member_id, grade)": "5 7 2",
    ... }
    >>> with TemporaryDirectory() as folder:
    ...     path = Path(folder, "dump.sql")
    ...     with path.open("w") as file:
    ...         for table, row in tables.items():
    ...             cells = row.replace(" ", "\t")
    ...             print(f"COPY {table} FROM stdin;\n{cells}\n\\.", file=file)
    ...     audit_liquidfeedback(path)[["quantity", "initiative", "stored", "counted"]]
      quantity  initiative stored counted
    0      yes           5      9       1
    """
    return _read(path, chains)[1]
