"""report.html. Jinja escapes all text, and the script puts none in as markup."""

import base64
import hashlib
from functools import cache
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from .. import __version__
from . import charts, facts
from .evidence import Evidence
from .results import Results
from .typical import typical_documents
from .wording import counted, listed, percent, points, shortened

MOST_TOPICS = 200
MOST_OWN_WORDS = 30  # clusters of one context
MOST_EFFECTS = 50
MOST_POINTS = 500_000  # in all charts, at six bytes each
_WORDS_SHOWN = 12


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("hmdp_core"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    templates.filters |= {"counted": counted, "listed": listed, "short": shortened}
    templates.filters |= {"percent": percent, "points": points}
    return templates


def _asset(name: str) -> str:
    templates: Any = _templates()
    return str(templates.loader.get_source(templates, name)[0])


def render(
    results: Results,
    title: str,
    evidence: Evidence | None = None,
    files: dict[str, str] | None = None,
) -> str:
    """The whole page. ``files`` are the optional ones beside it, with their checksums."""
    model, contexts = results.model, results.contexts
    by_size = results.topics[np.argsort(-results.overall[results.topics], kind="stable")]
    topics = by_size[:MOST_TOPICS]
    size = sum(charts.points_drawn(contexts[name]) for name in results.prevalence)
    charted = topics[: MOST_POINTS // max(size, 1)]
    drawn = [charts.chart(contexts[name], one, charted) for name, one in results.prevalence.items()]
    drawn = [one for one in drawn if any(one["sizes"])]
    script = _asset("report.js")
    template = _templates().get_template("report.html")
    return template.render(
        title=title,
        version=__version__,
        results=results,
        source=results.source,
        model=model,
        kind=type(model).__name__,
        cautions=facts.cautions(results),
        steps=facts.text_steps(results),
        contexts=_contexts(results),
        own_words=_own_words(results),
        effects=evidence and _effects(evidence),
        files=files or {},
        topics=_topics(results, topics),
        n_charted=len(charted),
        charts=drawn,
        overall=results.overall[charted].round(6).tolist(),
        land=charts.land_path() if any(one["kind"] == "map" for one in drawn) else "",
        style=_asset("report.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _contexts(results: Results) -> list[dict[str, Any]]:
    importance: dict[Any, Any] = results.importance.to_dict("index")
    return [
        {
            "name": name,
            "outline": facts.context_outline(context),
            "weight": results.weights.get(name),
            "missing": facts.n_missing(results, name),
        }
        | importance.get(name, {})
        for name, context in results.contexts.items()
    ]


def _effects(evidence: Evidence) -> dict[str, Any] | None:
    if evidence.effects is None:
        return None
    found = evidence.discoveries()
    rows = found.assign(title=found["topic"].map(facts.titles(evidence.results)))[:MOST_EFFECTS]
    finding = facts.finding(evidence)
    return {"rows": rows.to_dict("records"), "total": len(found), "finding": finding} | dict(
        evidence.effects.attrs
    )


def _own_words(results: Results) -> list[tuple[str, int, list[Any]]]:
    """Each context's name, its number of clusters, and the rows of those with most own words."""
    return [
        (name, len(table), [*table.nlargest(MOST_OWN_WORDS, "share").itertuples(name=None)])
        for name, table in results.own_words.items()
    ]


def _topics(results: Results, topics: np.ndarray) -> list[dict[str, Any]]:
    model, names = results.model, results.model.topic_names_
    exclusive = model.top_columns(_WORDS_SHOWN, by="frex")

    def words(columns: np.ndarray) -> list[str]:
        return [shortened(word, 40) for word in model.vocabulary_[columns[:_WORDS_SHOWN]]]

    return [
        {
            "number": topic,
            "name": shortened(names[topic], 80),
            "share": results.overall[topic],
            "likeliest": words(results.likeliest[topic]),
            "exclusive": words(exclusive[topic]),
            "examples": examples,
        }
        for topic, examples in zip(topics, typical_documents(results, topics), strict=True)
    ]
