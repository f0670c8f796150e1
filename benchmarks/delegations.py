"""Recount the delegations in the experiments of Berinsky et al., and compare with their record.

FOLDER/delegations.csv has a row for each voter and question, with the columns experiment, task,
question, voter, delegate (empty for a vote in person), guru (the final delegate), weight and
correct (1, 0).
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from hmdp_core import voting

from .harness import Options

GRAPH = ["experiment", "task"]
NAMES = {"member": "voter", "truster": "voter", "trustee": "delegate", "vote": "correct"}


def dead_ends(question: pd.DataFrame) -> pd.Series:
    """Why a voter's own delegation leads nowhere, found without the package; else empty."""
    named = dict(zip(question.voter, question.delegate, strict=True))

    def cause(voter: int) -> str:
        step = named[voter]
        if pd.notna(step) and step not in named:
            return "absent delegate"
        for length in range(1, len(named) + 1):
            if step == voter:
                return "self-delegation" if length == 1 else f"cycle of {length}"
            step = named.get(step)
        return ""

    return question.voter.map(cause)


def recount(table: pd.DataFrame, in_person: pd.Series) -> tuple[pd.DataFrame, pd.Series]:
    """Each row's final delegate and weight, and whether each question's majority is right."""
    given = table[["initiative", "voter", "delegate", "correct"]]
    history = voting.read_votes(given[in_person], None, given, columns=NAMES, coding={0: "no"})
    rows = pd.MultiIndex.from_frame(table[["initiative", "voter"]])
    guru = history.chains.set_index(["issue", "member"]).delegate.reindex(rows).to_numpy()
    weight = history.ballots.set_index(["initiative", "member"]).weight.reindex(rows, fill_value=0)
    found = {"guru": np.where(in_person, table.voter, guru), "weight": weight.to_numpy()}
    return pd.DataFrame(found), history.tally().passed


def _lines(table: pd.DataFrame) -> Iterator[str]:
    table["initiative"] = table.experiment + " " + table.question
    table["cause"] = pd.concat(dead_ends(rows) for _, rows in table.groupby("initiative"))
    direct, majorities = table.delegate.isna(), []
    for name, in_person in {
        "as cast": direct,
        "dead ends vote": direct | table.cause.ne(""),
    }.items():
        found, passed = recount(table, in_person)
        majorities.append(passed)
        same = found == table[found.columns]
        graphs = same.all(axis=1).groupby([table[key] for key in GRAPH]).all()
        yield f"{name}: {graphs.sum()} of {len(graphs)} graphs agree; of {len(table):,} rows,"
        yield f"  {same.weight.sum():,} weights and {same.guru.sum():,} final delegates"
        voters = table.assign(lost=found.guru.isna()).drop_duplicates([*GRAPH, "voter"])
        lost = voters[voters.lost].groupby(GRAPH).agg(lost=("lost", "size"), cause=("cause", "max"))
        yield f"  lost: {lost.lost.sum()} of {voters.delegate.count()} delegations"
        if len(lost):
            yield lost.join(voters.groupby(GRAPH).size().rename("voters")).to_string()
    yield f"majorities that differ: {majorities[0].ne(majorities[1]).sum()} of {len(passed)}"


def run(options: Options) -> str:
    return "\n".join(_lines(pd.read_csv(options.folder / "delegations.csv")))
