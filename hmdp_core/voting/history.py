"""A platform's past votes, and their count."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
import pandas as pd

from . import tables
from .delegation import sums
from .game import MAJORITY
from .loading import Table, load


@dataclass(frozen=True, eq=False)
class History:
    """Who voted how, for whom, and under which rules.

    Weights are 64-bit integers, or fractions if any is fractional or huge.

    Attributes
    ----------
    initiatives
        By ``initiative``: issue, area, unit, time, and the rule. An initiative passes if its share
        of the yes and no weight exceeds ``quota`` (or equals it, unless ``strict``), its yes weight
        reaches ``min_yes``, and its yes and abstaining weight reaches ``min_not_no``.
    ballots
        A row for each direct voter and initiative: initiative, member, vote (1 yes, -1 no,
        0 abstain), weight (with delegations), own_weight.
    chains
        A row for each member who was represented in an issue: issue, member, trustee (the next in
        the chain), delegate (who voted), scope, own_weight.
    delegations
        Truster, trustee (missing in an opt-out), scope, unit, area, issue, start, end.

    Examples
    --------
    >>> ballots = pd.DataFrame({"initiative": 1, "member": ["a", "b"], "vote": ["yes", "no"]})
    >>> delegations = pd.DataFrame({"truster": ["c", "d"], "trustee": ["a", "c"]})
    >>> history = History.from_tables(ballots, delegations=delegations)
    >>> history.ballots.weight.tolist()
    [3, 1]
    """

    initiatives: pd.DataFrame
    ballots: pd.DataFrame
    chains: pd.DataFrame
    delegations: pd.DataFrame

    def __repr__(self) -> str:
        sizes = ", ".join(f"{len(frame):,} {name}" for name, frame in vars(self).items())
        return f"History({sizes})"

    @staticmethod
    def from_tables(
        ballots: Table,
        weights: Table | None = None,
        delegations: Table | None = None,
        initiatives: Table | None = None,
        *,
        quota: Fraction | float | str = MAJORITY,
        strict: bool = True,
        coding: Mapping[Any, str] | None = None,
        columns: Mapping[str, str] | None = None,
        decimal: str | None = None,
        day_first: bool | None = None,
        encoding: str | None = None,
        sheets: Mapping[str, str] | None = None,
    ) -> "History":
        """Check frames or files, and resolve the delegations in force at each issue's time.

        Parameters
        ----------
        ballots
            Initiative, member, vote, and optionally the member's own weight and the initiative's
            issue, area and rule. A ballot is a vote in person on its whole issue, and abstains on
            what it leaves out.
        weights
            Member, weight, and optionally initiative and active. A member who is not active, or
            not listed for an issue, has no vote in it and passes on no delegation. By default
            every member has the weight 1.
        delegations
            Truster, trustee, and optionally scope, unit, area, issue (or initiative, if each is an
            issue of its own), start and end. A delegation holds from its start until just before
            its end. A trustee who is empty, or the truster, is an opt-out: no delegation.
        initiatives
            Initiative, and optionally the columns of ``History.initiatives``. By default every
            initiative is an issue of its own.
        quota, strict
            The rule for initiatives that state none.
        coding
            What further votes mean, such as ``{0: "no"}`` or ``{"nein": "no"}``.
        columns
            The tables' names for our columns, such as ``{"member": "voter"}``.
        decimal, day_first, encoding
            How to read 1.234, 01/02/2024, and files that are not UTF-8.
        sheets
            Each table's sheet, if several have its columns: ``{"initiatives": "Agenda"}``.

        Returns
        -------
        History
            The checked tables, with each ballot's weight and the chains behind it.

        Examples
        --------
        >>> from hmdp_core.voting import History
        >>> ballots = pd.DataFrame({"initiative": 1, "member": [7, 8], "vote": [1, 0]})
        >>> History.from_tables(ballots, coding={0: "no"}).ballots.vote.tolist()
        [1, -1]
        """
        given = [ballots, weights, delegations, initiatives]
        loaded = load(
            given, columns or {}, encoding, sheets or {}, decimal=decimal, day_first=day_first
        )
        return History(*tables.count(loaded, quota, strict, coding))

    def tally(self, delegations: bool = True) -> pd.DataFrame:
        """The yes and no weight of each initiative, and whether it passed its direct majority.

        Without ``delegations``, the direct voters count with their own weight only.

        Returns
        -------
        DataFrame
            By initiative: the weight that said ``yes`` and ``no``, and whether it ``passed``.

        Examples
        --------
        >>> from hmdp_core.voting import History
        >>> ballots = pd.DataFrame({"initiative": 1, "member": [7, 8], "vote": ["yes", "no"]})
        >>> History.from_tables(ballots, strict=False).tally().to_dict("index")
        {1: {'yes': 1, 'no': 1, 'passed': True}}
        """
        rules, ballots = self.initiatives, self.ballots
        row = rules.index.get_indexer(pd.Index(ballots.initiative))
        cell = 3 * row + ballots.vote.to_numpy() + 1
        weight = ballots.weight if delegations else ballots.own_weight
        no, abstain, yes = sums(weight, cell, 3 * len(rules)).reshape(-1, 3).T
        # Python's integers and fractions: nothing overflows, and a tie at the quota is a tie.
        margin = yes.astype(object) - rules.quota.to_numpy(object) * (yes + no).astype(object)
        passed = (
            np.where(rules.strict, margin > 0, margin >= 0)
            & (yes >= rules.min_yes.to_numpy())
            & (yes + abstain >= rules.min_not_no.to_numpy())
        )
        return pd.DataFrame({"yes": yes, "no": no, "passed": passed}, index=rules.index)

    def select(self, initiatives: Iterable[Any]) -> "History":
        """The history of some initiatives, given by id or by a mask, in their present order.

        All delegations are kept, since they belong to the platform and not to a vote.

        Returns
        -------
        History
            A new one, with these initiatives, their ballots and the chains of their issues.

        Examples
        --------
        >>> from hmdp_core.voting import History
        >>> ballots = pd.DataFrame({"initiative": [1, 2], "member": 7, "vote": "yes"})
        >>> History.from_tables(ballots).select([2])
        History(1 initiatives, 1 ballots, 0 chains, 0 delegations)
        """
        known = self.initiatives.index
        wanted = pd.Index(list(initiatives))
        if wanted.dtype == bool:
            if len(wanted) != len(known):
                raise ValueError(f"the mask has {len(wanted)} entries for {len(known)} initiatives")
            mask = initiatives if isinstance(initiatives, pd.Series) else wanted.to_numpy()
            wanted = self.initiatives.loc[mask].index
        if len(unknown := wanted[~wanted.isin(known)]):
            raise ValueError(f"there is no initiative {unknown.tolist()[0]!r} in this history")
        chosen = self.initiatives[known.isin(wanted)]
        return History(
            chosen,
            self.ballots[self.ballots.initiative.isin(chosen.index)].reset_index(drop=True),
            self.chains[self.chains.issue.isin(chosen.issue)].reset_index(drop=True),
            self.delegations,
        )


def read_votes(
    ballots: Table,
    weights: Table | None = None,
    delegations: Table | None = None,
    initiatives: Table | None = None,
    **options: Any,
) -> History:
    r"""Read plain tables from files. :meth:`History.from_tables` lists columns and options.

    Returns
    -------
    History
        The checked tables, with the delegations resolved.

    Examples
    --------
    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     path = Path(folder, "ballots.csv")
    ...     _ = path.write_text("initiative,voter,vote,weight\n1,a,For,0.1\n1,b,For,0.2\n")
    ...     read_votes(path, columns={"member": "voter"}).tally().yes[1]
    Fraction(3, 10)
    """
    return History.from_tables(ballots, weights, delegations, initiatives, **options)


def resolve(
    delegations: Table,
    voters: Iterable[Any],
    weights: Table | None = None,
    *,
    issue: Any = None,
    area: Any = None,
    unit: Any = None,
    time: Any = None,
    **options: Any,
) -> pd.Series:
    """The weight of each member who votes in person in one issue, delegations included.

    The tables and ``options`` are those of :meth:`History.from_tables`. The other keywords
    describe the issue; without them only the global delegations apply.

    Returns
    -------
    Series
        The weights, by member.

    Examples
    --------
    >>> delegations = pd.DataFrame(
    ...     {"truster": list("bcc"), "trustee": list("abd"), "area": [None, None, "tax"]}
    ... )
    >>> resolve(delegations, ["a", "d"]).to_dict()
    {'a': 3, 'd': 1}
    >>> resolve(delegations, ["a", "d"], area="tax").to_dict()
    {'a': 2, 'd': 2}
    """
    name = "this issue" if issue is None else issue
    place = {"initiative": [name], "area": [area], "unit": [unit], "time": [time]}
    ballots = pd.DataFrame({"member": list(voters)}).assign(initiative=name, vote="abstain")
    ballots.attrs["source"] = "voters"
    theirs = options.get("columns") or {}
    ballots, listed = (table.rename(columns=theirs) for table in (ballots, pd.DataFrame(place)))
    history = History.from_tables(ballots, weights, delegations, listed, **options)
    return history.ballots.set_index("member").weight
