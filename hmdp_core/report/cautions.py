"""What a reader should know before trusting the results."""

from typing import Any

import pandas as pd

from ..analysis.sums import FEWEST_KEPT
from ..contexts import Category, Ordinal, Timeline
from ..contexts.base import UNSEEN
from ..inference.constants import RELAXATION
from ..io.header import name_key
from .breakdowns import FEWEST_A_GROUP
from .results import Results
from .wording import counted, listed, shortened

MANY_UNKNOWN = 0.2  # of the words
FEWEST_A_TOPIC = 50  # documents
_CELL_ERRORS = ["#NAME?", "#VALUE!", "#REF!", "#N/A", "#DIV/0!", "#NUM!", "#NULL!", "#ERROR!"]


def cautions(results: Results, *, quoting: bool = True) -> list[str]:
    """Of the input and the fit. Without ``quoting``, none shows a cell of the input."""
    model, source = results.model, results.source
    found = list(source.notes) if quoting else []
    if source.notes and not quoting:
        notes = counted(len(source.notes), "note")
        found.append(f"The command printed {notes}, left out here as a note may quote the input.")
    if results.n_empty > results.size / 2:
        found.append("Most documents are empty. Is this the right column, in the right language?")
    documents = source.documents
    if documents.dtype != object and len(lost := documents[documents.isin(_CELL_ERRORS)]):
        found.append(
            f"A spreadsheet's error stands in place of {counted(len(lost), 'text')}, such as "
            f"{lost.iloc[0]} in {source.unit or 'row'} {lost.index[0]}."
        )
    if results.unknown.share >= MANY_UNKNOWN:
        found.append(unknown_words(results, quoting))
    if not results.applied and not model.converged_:
        found.append(_ending(model))
    for name, context in results.contexts.items():
        if results.applied and (beyond := _beyond_training(context, source.metadata)):
            found.append(f"{name}: {beyond}")
        if isinstance(context, Category) and (alike := _spelt_alike(context.levels_)):
            alike = alike if quoting else "some levels"
            found.append(f"{name}: {alike} look alike, but count as different levels.")
    for covariate in results.covariates:
        if outliers := covariate.groupings.outliers:
            some = f", such as {listed([*dict.fromkeys(outliers)][:3])}" * quoting
            found.append(
                f"{covariate.name}: {counted(len(outliers), 'document')} far from all the "
                f"others{some}. The charts start without them."
            )
    return found


def unknown_words(results: Results, quoting: bool) -> str:
    """Their share, and the commonest."""
    share, commonest, sampled = results.unknown
    words = [shortened(word, 40) for word, n in commonest if quoting or n >= FEWEST_KEPT]
    why = "unknown to the model" if results.applied else "too rare for the vocabulary"
    return (
        f"{'About ' * sampled}{share:.0%} of the words are {why}, and count for no topic."
        + f" The commonest: {', '.join(words)}." * bool(words and results.applied)
    )


def doubts(results: Results) -> list[str]:
    """Of how much the documents can bear."""
    found, n_topics = [], len(results.topics)
    if (size := results.size - results.n_empty - results.n_duplicates) < FEWEST_A_TOPIC * n_topics:
        found.append(
            f"There are few documents: {max(size, 0):,} distinct ones with words, for "
            f"{counted(n_topics, 'topic')}."
        )
    for covariate in results.covariates:
        first = next(iter(covariate.by_scale.values()))
        sizes = first.sums.documents[first.held]
        if few := int((sizes < FEWEST_A_GROUP).sum()):
            found.append(
                f"{covariate.name}: {few:,} of {counted(len(sizes), 'group')} "
                f"{'has' if few == 1 else 'have'} fewer than {FEWEST_A_GROUP} documents, "
                "too few for a finding."
            )
    return found


def _beyond_training(context: Any, metadata: pd.DataFrame) -> str:
    """Their groups are their own in the results, but no prior was learned for them."""
    if not isinstance(context, Category | Ordinal | Timeline):
        return ""
    parts = []
    if unseen := int((context.covering(metadata).groups(metadata) == UNSEEN).sum()):
        parts.append(f"{counted(unseen, 'document')} with a value that the fit never saw.")
    if not isinstance(context, Category) and (outside := int(context.outside(metadata).sum())):
        parts.append(f"{counted(outside, 'document')} outside the fit's range.")
    return " ".join(parts)


def _ending(model: Any) -> str:
    """Of a fit that has not converged. A pass takes several sweeps, so a few may be left over."""
    sweeps = counted(model.n_iter_, "sweep")
    if model.n_iter_ + len(RELAXATION) > model.max_iter:
        return f"--max-iter cut the fit short, after {sweeps}."
    return (
        f"The fit began on a sample, and ended after {sweeps}, at the limit of passes for a corpus "
        "of this size. A larger --max-iter adds none. To see which topics are stable, compare a "
        "fit with another --seed."
    )


def _spelt_alike(levels: list[str]) -> str:
    """The first two levels that differ only in case, spacing, Unicode form or a full stop.

    >>> _spelt_alike(["BBC", "NPR", "bbc."])
    "'BBC' and 'bbc.'"
    """
    seen: dict[str, str] = {}
    for level in levels:
        key = name_key(level).rstrip(".")
        if seen.setdefault(key, level) != level:
            return f"{shortened(seen[key], 60)!r} and {shortened(level, 60)!r}"
    return ""
