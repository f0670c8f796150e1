"""The tables of a LiquidFeedback dump that a count needs, with their types and keys checked."""

from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from ..checks import TEXT, refuse_rows
from ..io.pgdump import read_dump
from . import columns
from .columns import refuse_repeats, refuse_unknown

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
_FLAGS = "active voting_right admitted agreed direct_majority".split()
_FLAGS += ["direct_majority_strict", "majority_strict"]
_TIMES = ("fully_frozen", "closed", "cleaned")
_TEXTS = ("state", "scope", "delegate_member_ids")


def _typed(column: pd.Series) -> Any:
    """Each distinct cell is converted once. The last stands for NULL."""
    codes, texts = pd.factorize(column)
    cells = pd.Series([*texts, None], dtype=object)
    if column.name in _TEXTS:
        return cells.to_numpy()[codes]
    values: pd.Series
    if column.name in _FLAGS:
        values, kind = cells.map({"t": True, "f": False}).astype("boolean"), "t or f"
    elif column.name in _TIMES:
        values = pd.to_datetime(cells, format="ISO8601", utc=True, errors="coerce")
        values, kind = values.dt.as_unit("us"), "a time in the ISO style"
    else:
        whole = cells.astype(TEXT).str.fullmatch(r"-?[0-9]{1,18}", na=False)
        values = pd.Series(
            [int(cell) if good else None for cell, good in zip(cells, whole, strict=True)],
            dtype="Int64",
        )
        kind = "a whole number"
    refuse_rows(column, (values.isna() & cells.notna()).to_numpy()[codes], f"is not {kind}")
    return values.array[codes]


class Dump:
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
        """Whether the dump itself has the column."""
        return column in self.present.get(table, ())

    def require(self, *tables: str, column: str | None = None) -> None:
        """Raise unless the dump has the tables, and in them the column."""
        for table in tables:
            if table not in self.present:
                raise ValueError(
                    f"{self.name} has no data for LiquidFeedback's table {table!r}: "
                    "it must be a pg_dump in plain SQL, which may be compressed"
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
