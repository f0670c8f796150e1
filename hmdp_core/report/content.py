"""The data that the page's scripts read. shares.js turns its sums into shares."""

import base64
import hashlib
import json
from typing import Any

import numpy as np
import pandas as pd

from ..analysis.scores import Calibration, room_matrix
from ..analysis.sums import Sums
from . import axes, facts
from .atlas import atlas
from .breakdowns import Breakdown, Covariate
from .evidence import Evidence
from .findings import Findings
from .results import Results
from .topics import topics_of
from .wording import shortened

MOST_BYTES = 1_600_000  # of sums, for up to 100 topics; more topics get as much more
MOST_EFFECTS = 5_000  # terms times topics
MOST_WORDED = 10  # words on either side


def content_of(
    results: Results, topics: np.ndarray, findings: Findings, evidence: Evidence | None
) -> dict[str, Any]:
    """``topics`` are those that the page shows."""
    fitted, covariates = results.model.fitted_, results.public_covariates
    most = _most_groups(covariates, len(fitted.curated.used))
    named = findings.differences + findings.trends
    found: list[dict[str, Any]] = []
    for number, covariate in enumerate(covariates):
        views = []
        for scale, one in covariate.by_scale.items():
            cited = [x for f in named if f[:2] == (number, scale) for x in (f.a, f.b) if x]
            views.append(_view(one, scale, most, cited, topics))
        fit = results.in_fit.get(covariate.name)
        found.append(
            {
                "name": shortened(covariate.name, 60),
                "clock": covariate.groupings.clock,
                "limits": covariate.groupings.limits,
                "views": views,
                "fit": fit and _view(fit, "", most, [], topics),
            }
        )
    identity = packed(fitted.topic_shares) + json.dumps(fitted.curation.plain())
    content = {
        "model": hashlib.sha256(identity.encode()).hexdigest()[:16],
        "cluster": results.questions.cluster,
        "topics": topics_of(results, topics),
        "covariates": found,
        "importance": results.importance.reset_index().to_dict("records"),
    }
    if covariates:
        calibration = next(iter(covariates[0].by_scale.values())).calibration
        content["errors"] = _errors(fitted, calibration, topics)
    if any(one["views"][0]["kind"] == "map" for one in found):
        content["atlas"] = atlas()
    return content | (_answers(evidence, topics) if evidence else {})


def packed(values: np.ndarray) -> str:
    """As the bytes of a Float32Array.

    >>> packed(np.array([1.0]))
    'AACAPw=='
    """
    return base64.b64encode(np.asarray(values, "<f4").tobytes()).decode()


def _most_groups(covariates: list[Covariate], n_topics: int) -> int:
    """The most groups of one breakdown, such that all of them keep to the page's size."""
    breakdowns = [one for covariate in covariates for one in covariate.by_scale.values()]
    if not (labels := [len(one.labels[g].encode()) for one in breakdowns for g in one.held]):
        return 1
    size = 2 * len(packed(np.zeros(n_topics))) + np.mean(labels) + 50
    room, counts = MOST_BYTES * max(1, n_topics / 100) / size, [len(x.held) for x in breakdowns]
    for done, count in enumerate(sorted(counts)):
        if count * (len(counts) - done) > room:
            return max(int(room / (len(counts) - done)), 2)
        room -= count
    return max(counts)


def _view(
    one: Breakdown, scale: str, most: int, cited: list[int], topics: np.ndarray
) -> dict[str, Any]:
    """The ``most`` largest groups; then the missing and unseen; then all others as one."""
    held, labels, scored = one.held, axes.labels_of(one), one.sums.scored
    kept = np.union1d(held[np.argsort(-scored[held], kind="stable")[:most]], cited).astype(int)
    loose = [node for node in (0, len(labels) - 1) if scored[node]]
    nodes, left = np.array([*kept, *loose], int), np.setdiff1d(held, kept)
    parts = [one.sums.rows(nodes), *([one.sums.rows(left).pooled()] if len(left) else [])]
    sums = Sums(*map(np.concatenate, zip(*parts, strict=True)))
    pairs = {
        f"{a},{b}": {"error": found}
        if isinstance(found, str)
        else {"values": packed(found.loc[topics, ["difference", "lower", "upper"]].to_numpy())}
        for (a, b), found in one.pairs.items()
    }
    return axes.axis_of(one, kept) | {
        "scale": scale,
        "by": axes.scale_name(one, scale),
        "nodes": nodes.tolist(),
        "labels": [labels[node] for node in nodes],
        "placed": len(kept),
        "omitted": len(left),
        # A range of groups is whole if these count up by one.
        "ranks": np.cumsum(one.sums.documents > 0)[kept].tolist(),
        "documents": sums.documents.astype(int).tolist(),
        "scored": sums.scored.tolist(),
        "means": packed(sums.means[:, one.used]),
        "scatter": packed(sums.scatter[:, one.used]),
        "dispersion": packed(one.calibration.dispersion[one.used]),
        "additive": one.additive,
        "pairs": pairs,
    }


def _errors(fitted: Any, calibration: Calibration, topics: np.ndarray) -> dict[str, str]:
    """What the intervals need of the topics; and, of each two that are shown, to merge them."""
    curated, shown = fitted.curated, np.ix_(topics, topics)

    def merged(matrix: np.ndarray) -> np.ndarray:
        return np.asarray(fitted.curation.added(fitted.curation.added(matrix).T))

    spread = np.sqrt(np.diag(room_matrix(fitted)).clip(1e-9))
    covariance = merged(calibration.correlation * np.outer(spread, spread))
    spread, confusion = np.sqrt(np.diag(covariance).clip(1e-30)), merged(calibration.confusion)
    return {
        "shares": packed(curated.topic_shares[curated.used]),
        "sizeVariance": packed(calibration.size_variance[curated.used]),
        "tokens": packed(confusion.sum(axis=1)[topics]),
        "confusion": packed(confusion[shown]),
        "correlation": packed((covariance / np.outer(spread, spread))[shown]),
        "room": packed(room_matrix(curated)[shown]),
    }


def _answers(evidence: Evidence, topics: np.ndarray) -> dict[str, Any]:
    """To ``--effect`` and ``--wording``."""
    answers: dict[str, Any] = {}
    if evidence.effects is not None:
        table = facts.public_effects(evidence, evidence.readable_effects())
        table = table[table["topic"].isin(topics)]
        terms = table.groupby("term", sort=False)["q"].min()
        kept = terms.nsmallest(MOST_EFFECTS // len(topics)).index
        answers["effects"] = [
            {"term": term, "rows": _rows(rows, "topic", "estimate", "lower", "upper", "q")}
            for term, rows in table[table["term"].isin(kept)].groupby("term", sort=False)
        ]
        answers["nTerms"] = len(terms)
        answers["trends"] = [_trend(name, one, topics) for name, one in evidence.trends.items()]
    if evidence.wording is not None and (asked := evidence.results.questions.wording):
        table, columns = evidence.wording, ["word", "estimate", "lower", "upper", "q"]
        table = table.assign(word=[shortened(word, 40) for word in table["word"]])
        by_topic = {
            str(topic): _rows(rows[:MOST_WORDED].query("estimate > 0"), *columns)
            + _rows(rows[-MOST_WORDED:].query("estimate < 0"), *columns)
            for topic, rows in table[table["topic"].isin(topics)].groupby("topic")
        }
        answers["wording"] = {"groups": asked[1:], "topics": by_topic}
    return answers


def _rows(table: pd.DataFrame, *columns: str) -> list[list[Any]]:
    rows = zip(*(table[name].tolist() for name in columns), strict=True)
    return [[float(f"{x:.5g}") if isinstance(x, float) else x for x in row] for row in rows]


def _trend(name: str, table: pd.DataFrame, topics: np.ndarray) -> dict[str, Any]:
    """A column may have any name, so its values are found by their place."""
    by_topic = [table[table.iloc[:, 0] == topic] for topic in topics]
    x = by_topic[0].iloc[:, -4]
    dated = x.dtype.kind == "M"
    return {
        "name": shortened(name, 60),
        "kind": "time" if dated else "number",
        "x": [one.tz_localize(None).timestamp() if dated else float(one) for one in x],
        "values": packed(np.array([rows.iloc[:, -3:].to_numpy(float) for rows in by_topic])),
    }
