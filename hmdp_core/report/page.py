"""report.html. Jinja escapes all text, and the script puts none in as markup."""

import base64
import hashlib
from functools import cache
from typing import Any
from urllib.parse import urlencode

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from plotly.offline import get_plotlyjs

from .. import __version__
from ..analysis.sums import FEWEST_KEPT
from ..contexts.base import MISSING
from . import axes, cautions, facts
from .breakdowns import Covariate
from .content import content_of
from .evidence import Evidence
from .findings import Finding, findings_in
from .groupings import OWN
from .results import Results
from .topics import shown_topics
from .wording import counted, listed, percent, points, shortened

MOST_OWN_WORDS = 30  # clusters of one context
MOST_EFFECTS = 4  # among the findings
_SCRIPTS = (
    "dom curation shares figure charts map prevalence effects overview topic compare editor router"
).split()


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("hmdp_core", "templates/report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    compact = {"separators": (",", ":"), "ensure_ascii": False, "allow_nan": False}
    templates.policies["json.dumps_kwargs"] = compact
    templates.filters |= {"counted": counted, "listed": listed, "short": shortened}
    templates.filters |= {"percent": percent, "points": points}
    return templates


def _asset(name: str) -> str:
    templates: Any = _templates()
    return str(templates.loader.get_source(templates, name)[0])


@cache
def _scripts() -> dict[str, str]:
    """By their hashes, which are all that the page's policy lets run."""
    own = "\n".join(_asset(f"{name}.js") for name in _SCRIPTS)
    return {
        base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(): script
        for script in (get_plotlyjs(), own)
    }


def render(
    results: Results,
    title: str,
    evidence: Evidence | None = None,
    files: dict[str, str] | None = None,
) -> str:
    """The whole page. ``files`` are the optional ones beside it, with their checksums."""
    topics, covariates = shown_topics(results), results.public_covariates
    findings = findings_in(covariates, topics)
    data = content_of(results, topics, findings, evidence)
    return (
        _templates()
        .get_template("page.html")
        .render(
            title=title,
            version=__version__,
            results=results,
            source=results.source,
            model=results.model,
            kind=type(results.model).__name__,
            titles=facts.titles(results),
            differences=[_told(one, covariates) for one in findings.differences],
            trends=[_told(one, covariates) for one in findings.trends],
            n_tests=findings.n_tests,
            cautions=_cautions(results),
            unstable=[k for k in results.unstable if k in topics],
            steps=facts.text_steps(results),
            contexts=_contexts(results),
            own_words=_own_words(results),
            effects=evidence and _effects(evidence, topics),
            files=files or {},
            data=data,
            comparable=any(
                len(x["labels"]) > 1 for one in data["covariates"] for x in one["views"]
            ),
            style=_asset("style.css"),
            scripts=_scripts(),
        )
    )


def _told(finding: Finding, covariates: list[Covariate]) -> dict[str, Any]:
    """With the names of its groups, and the address of the comparison that shows it."""
    covariate, b = covariates[finding.covariate], finding.b
    labels = axes.labels_of(covariate.by_scale[finding.scale])
    asked = {"by": finding.covariate, "scale": finding.scale, "a": finding.a, "b": b or "rest"}
    return finding._asdict() | {
        "name": covariate.name,
        "groups": (labels[finding.a], b and labels[b]),
        "link": f"#compare?{urlencode(asked)}",
    }


def _cautions(results: Results) -> list[str]:
    found = cautions.cautions(results, quoting=results.quoting)
    if results.applied and 0.005 <= results.unknown.share < cautions.MANY_UNKNOWN:
        found.append(cautions.unknown_words(results, results.quoting))
    return found + cautions.doubts(results)


def _contexts(results: Results) -> list[dict[str, Any]]:
    importance: dict[Any, Any] = results.importance.to_dict("index")
    missing = {one.name: one.by_scale[OWN].sums.documents[MISSING] for one in results.covariates}
    return [
        {
            "name": name,
            "outline": facts.context_outline(context),
            "weight": results.weights.get(name),
            "missing": int(missing.get(name, 0)),
        }
        | importance.get(name, {})
        for name, context in results.contexts.items()
    ]


def _effects(evidence: Evidence, topics: np.ndarray) -> dict[str, Any] | None:
    if evidence.effects is None:
        return None
    found = facts.public_effects(evidence, evidence.discoveries())
    rows = (
        found[found["topic"].isin(topics)]
        .drop_duplicates("topic")[:MOST_EFFECTS]
        .to_dict("records")
    )
    return {"rows": rows, "finding": facts.finding(evidence)} | dict(evidence.effects.attrs)


def _own_words(results: Results) -> list[tuple[str, int, list[Any]]]:
    """Each context's name, its number of clusters, and the rows of those with most own words."""
    found, fitted = [], results.model.fitted_
    for name, table in results.own_words.items():
        sizes = fitted.group_sizes[fitted.graph.span(fitted.number_of(name))]
        few = np.array(results.contexts[name].labels(), object)[sizes[:-1] < FEWEST_KEPT]
        shown = table if results.quoting else table.drop(few, errors="ignore")
        rows = shown.nlargest(MOST_OWN_WORDS, "share").itertuples(name=None)
        found.append((name, len(table), [*rows]))
    return found
