"""What was read and done, in words. The command and the page say the same."""

from typing import Any

import pandas as pd

from ..analysis.sums import FEWEST_KEPT
from ..contexts import Category, Cycle, Embedding, Network, Ordinal, Place, Tags, Timeline
from .evidence import FALSE_DISCOVERIES, Evidence
from .results import Results
from .wording import counted, points, shortened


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


def public_effects(evidence: Evidence, effects: pd.DataFrame) -> pd.DataFrame:
    """Where nothing is quoted, without the terms that name a level of very few documents."""
    results, terms = evidence.results, effects["term"].drop_duplicates()
    if results.quoting or (kept := results.source.kept) is None:
        return effects
    factors = {*results.questions.covariates} - {*results.questions.trending(results.source)}
    sizes = (kept[name].astype(str).str.strip().value_counts() for name in factors)
    rare = {level for one in sizes for level in one.index[one < FEWEST_KEPT]}
    naming = terms.str.findall(r"\[(?:\w\.)?(.*?)\](?=:|$)").map(rare.intersection).map(bool)
    return pd.DataFrame(effects[~effects["term"].isin(terms[naming])])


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
