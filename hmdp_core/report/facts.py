"""What was read and done, in words. The command and the page say the same."""

from typing import Any

import pandas as pd

from ..contexts import Category, Cycle, Embedding, Network, Ordinal, Place, Tags, Timeline
from ..contexts.base import MISSING_LABEL, UNSEEN
from ..inference.constants import RELAXATION
from ..io.header import name_key
from .charts import clusters_of
from .evidence import FALSE_DISCOVERIES, Evidence
from .results import Results
from .wording import counted, points, shortened

_CELL_ERRORS = ["#NAME?", "#VALUE!", "#REF!", "#N/A", "#DIV/0!", "#NUM!", "#NULL!", "#ERROR!"]


def summary(results: Results) -> str:
    """How many documents were read, and how many of them say nothing new."""
    known = " in their known words" * bool(results.applied)
    return (
        f"{counted(results.size, 'document')}: {results.n_empty:,} empty (no word of "
        f"the vocabulary), {counted(results.n_duplicates, 'duplicate')}{known}."
    )


def titles(results: Results) -> dict[int, str]:
    """Each topic's name, or else its likeliest words."""
    names, words = results.model.topic_names_, results.model.vocabulary_[results.likeliest[:, :3]]
    return {k: shortened(names[k] or ", ".join(map(str, words[k])), 60) for k in results.topics}


def finding(evidence: Evidence) -> str:
    """How many effects survive."""
    n_found, n_tested = len(evidence.discoveries()), len(evidence.readable_effects())
    said = [f"{n_found:,} of {counted(n_tested, 'effect')} with q < {FALSE_DISCOVERIES}."]
    terms = () if evidence.effects is None else evidence.effects.dropna(subset="se")["term"]
    if n_tested < sum(term != "Intercept" for term in terms):
        said = [*said[: bool(n_tested)], "For splines, see trends.csv and effects.pdf."]
    return " ".join(said)


def largest_effects(evidence: Evidence, most: int) -> list[str]:
    """A line for each."""
    named, rows = titles(evidence.results), evidence.discoveries()[:most].to_dict("records")
    return [
        f"{shortened(row['term'], 60)} on topic {row['topic']} ({named[row['topic']]}): "
        f"{points(row['estimate'])} points ({points(row['lower'])} to {points(row['upper'])}), "
        f"q = {row['q']:.2g}"
        for row in rows
    ]


def cautions(results: Results) -> list[str]:
    """What a reader should know before trusting the results."""
    model, found = results.model, list(results.source.notes)
    if results.n_empty > results.size / 2:
        found.append("Most documents are empty. Is this the right column, in the right language?")
    documents = results.source.documents
    if documents.dtype != object and len(lost := documents[documents.isin(_CELL_ERRORS)]):
        found.append(
            f"A spreadsheet's error stands in place of {counted(len(lost), 'text')}, such as "
            f"{lost.iloc[0]} in {results.source.unit or 'row'} {lost.index[0]}."
        )
    if not results.applied and not model.converged_:
        found.append(_ending(model))
    for name, context in results.contexts.items():
        if results.applied and (beyond := _beyond_training(context, results.source.metadata)):
            found.append(f"{name}: {beyond}")
        if isinstance(context, Category) and (alike := _spelt_alike(context.levels_)):
            found.append(f"{name}: {alike} look alike, but count as different levels.")
    return found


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


def _beyond_training(context: Any, metadata: pd.DataFrame) -> str:
    if not isinstance(context, Category | Ordinal | Timeline):
        return ""
    parts = []
    if unseen := int((context.covering(metadata).groups(metadata) == UNSEEN).sum()):
        parts.append(f"{counted(unseen, 'document')} with a value that the fit never saw.")
    if not isinstance(context, Category) and (outside := int(context.outside(metadata).sum())):
        parts.append(
            f"{counted(outside, 'document')} outside the fit's range, and counted with its "
            "nearest cluster."
        )
    return " ".join(parts)


def context_outline(context: Any) -> str:
    """A context's kind and clusters."""
    size = len(context.labels()) - 1
    clock = f", {context.tz} time" if getattr(context, "tz", None) else ""
    if isinstance(context, Tags):
        return f"{counted(len(context.levels_), 'tag')}, of which a document may have several"
    if isinstance(context, Cycle):
        return f"cycle of the {context.period} in {counted(size, 'part')}{clock}"
    kinds = [
        (Network, "network", "level"),
        (Category, "category", "level"),
        (Embedding, "document vectors in a graph", "cell"),
        (Timeline, "timeline", getattr(context, "period", None) or "period"),
        (Ordinal, "ordered scale", "step"),
        (Place, "map", "region"),
    ]
    kind, noun = next(words for one, *words in kinds if isinstance(context, one))
    if breaks := getattr(context, "breaks", None):
        clock = f", cut at {shortened(', '.join(map(str, breaks)), 80)}{clock}"
    return f"{kind} of {counted(size, noun)}{clock}"


def n_missing(results: Results, name: str) -> int:
    """The documents that have no value in a context."""
    if name not in results.prevalence:
        return 0
    label, size = clusters_of(results.prevalence[name]).iloc[0]
    return int(size) * (label == MISSING_LABEL)


def text_steps(results: Results) -> list[str]:
    """What was done to the words, each as the end of "We ..."."""
    model, texts = results.model, results.source.documents.dtype != object
    if model.vectorizer is not None:
        return ["read the documents with a custom vectoriser"]
    unit = "passage" if results.source.passages else "document"
    steps = ["split the texts into lower-case words" if texts else "took the tokens as given"]
    if not isinstance(model.stop_words, str):
        if model.stop_words:
            steps.append(f"removed a list of {counted(len(model.stop_words), 'stop word')}")
    elif texts or model.language is not None:
        steps.append(f"removed {model._reader.listed.title()} stop words")
    if model.stem:
        steps.append("reduced words to their Snowball stems")
    if model.phrases:
        steps.append("joined frequent pairs of words into phrases")
    if results.min_df > 1:
        steps.append(f"kept the words that occur in at least {counted(results.min_df, unit)}")
    if (most := model.max_df) is not None:
        limit = counted(most, unit) if isinstance(most, int) else f"{100 * most:g}% of the {unit}s"
        steps.append(f"removed those that occur in more than {limit}")
    return steps
