"""Sums of topic scores by group of documents: all that the page's charts and comparisons need."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from scipy import sparse

from ..analysis import differences, intervals
from ..analysis.described import Described, describe
from ..analysis.fitted import FURTHER, Fitted
from ..analysis.nesting import wholes_of
from ..analysis.prevalence import prevalence, sums_by_each
from ..analysis.scores import Calibration
from ..analysis.sums import Sums
from ..contexts import Context, Tags
from ..contexts.base import MISSING, UNSEEN_LABEL
from .groupings import OWN, Groupings, groupings_of

LEVEL = 0.95
FEWEST_A_GROUP = 20  # documents
MOST_PAIRED = 6  # groups, each pair of which costs a regression


@dataclass(frozen=True)
class Breakdown:
    """``sums`` has a row for each label. The first is for missing values, the last for unseen."""

    context: Any
    labels: list[str]
    sums: Sums
    calibration: Calibration
    used: np.ndarray  # the topics
    clustered: bool = False
    # What ``difference`` finds in the documents themselves, where the sums cannot tell the same.
    pairs: dict[tuple[int, int], pd.DataFrame | str] = field(default_factory=dict)

    @classmethod
    def of(cls, fitted: Fitted, key: str, calibration: Calibration, sums: Sums) -> Self:
        """From the sums of all nodes."""
        context, rows = fitted.contexts[key], fitted.graph.span(fitted.number_of(key))
        labels = [*context.labels(), UNSEEN_LABEL]
        return cls(context, labels, sums.rows(rows), calibration, fitted.curated.used)

    @property
    def additive(self) -> bool:
        """Whether groups are independent, so that several can be pooled."""
        return not (self.clustered or isinstance(self.context, Tags))

    @property
    def held(self) -> np.ndarray:
        """The groups that have a value and a document with words."""
        return 1 + np.flatnonzero(self.sums.scored[MISSING + 1 : -1])

    @property
    def large(self) -> np.ndarray:
        """Those of them whose intervals hold far into the tails."""
        held, sums = self.held, self.sums
        return np.asarray(held[(sums.documents[held] >= FEWEST_A_GROUP) & (sums.scored[held] >= 3)])

    def shares(self, groups: np.ndarray) -> intervals.Interval:
        means = intervals.means_of(self.sums.rows(groups))
        return intervals.share_intervals(means, self.calibration, self.used, LEVEL)

    def pooled(self, *sides: np.ndarray) -> "Breakdown":
        """With a row for each of these sets of groups."""
        rows = zip(*(self.sums.rows(side).pooled() for side in sides), strict=True)
        return replace(self, sums=Sums(*map(np.concatenate, rows)))

    def difference(self, level: float) -> intervals.Interval:
        """The first row less the second."""
        means = intervals.means_of(self.sums)
        return intervals.difference_intervals(means, self.calibration, self.used, level)

    def anonymised(self) -> "Breakdown":
        """As a model file keeps its sums. Few clusters may hold many documents."""
        scored = self.sums.scored
        sums = self.sums._replace(scored=self.sums.documents if self.clustered else scored)
        sums = sums.anonymised()
        kept = sums.scored > 0
        pairs = {pair: one for pair, one in self.pairs.items() if kept[[*pair]].all()}
        return replace(self, sums=sums._replace(scored=scored * kept), pairs=pairs)


class Covariate(NamedTuple):
    """A context, or a column that the user asks about."""

    name: str
    groupings: Groupings
    by_scale: dict[str, Breakdown]  # as in the groupings
    prevalence: pd.DataFrame  # by its own clusters

    def anonymised(self) -> "Covariate":
        return self._replace(by_scale={x: one.anonymised() for x, one in self.by_scale.items()})


def with_groupings(fitted: Fitted, key: str, groupings: Groupings) -> tuple[Fitted, dict[str, str]]:
    """With a context of no weight for each further grouping; and the name of each scale's."""
    keys = {scale: f"{key}\n{scale}" if scale else key for scale in groupings.by_scale}
    further = {keys[scale]: one for scale, one in groupings.by_scale.items()}
    return fitted.with_contexts(further), keys


def stored(model: Any, name: str) -> Breakdown:
    """What the model keeps of its training documents."""
    return Breakdown.of(model.fitted_, name, *model.summary_.curated(model.fitted_))


def against_fit(covariates: list[Covariate], in_fit: dict[str, Breakdown]) -> list[Covariate]:
    """All new documents and the fit's as two groups, if a context's groups can be pooled."""
    pairs = [(one.by_scale[OWN], in_fit[one.name]) for one in covariates if one.name in in_fit]
    pairs = [pair for pair in pairs if pair[0].additive and all(x.sums.scored.any() for x in pair)]
    if not pairs:
        return []
    # A model keeps nothing of small clusters, so the context that lost least speaks for the fit.
    new, old = max(pairs, key=lambda pair: pair[1].sums.scored.sum())
    rows = [one.sums.pooled() for one in (old, new)]
    sums = Sums(*(np.concatenate([0 * a, b, a, 0 * a]) for a, b in zip(*rows, strict=True)))
    labels = ["", "the new documents", "the fit's documents", ""]
    both = replace(new, context=None, labels=labels, sums=sums, pairs={})
    return [Covariate("file", Groupings({OWN: None}), {OWN: both}, pd.DataFrame())]


def _each_pair(
    given: Described, key: str, one: Breakdown, cluster: pd.Series | None
) -> Iterator[tuple[tuple[int, int], pd.DataFrame | str]]:
    for a, b in combinations(one.held.tolist(), 2):
        try:
            table = differences.difference(
                given, key, one.labels[a], one.labels[b], [], cluster, LEVEL
            )
            yield (a, b), table.set_index("topic")
        except ValueError as error:
            yield (a, b), str(error)


def covariate(
    model: Any,
    name: str | Context,
    counts: sparse.csr_array,
    table: pd.DataFrame,
    cluster: pd.Series | None,
    trained: bool,
) -> Covariate:
    """``name`` is a context of the model, or a fitted one that it lacks.

    ``trained`` says that these are the model's own documents.
    """
    if isinstance(name, str):
        key, fitted = name, model.fitted_.describing(table, [name])
    else:
        key, fitted, name = FURTHER, model.fitted_.with_contexts({FURTHER: name}), name.name_
    groupings = groupings_of(fitted.contexts[key], table)
    fitted, keys = with_groupings(fitted, key, groupings)
    nested, summary = cluster is not None or wholes_of(table) is not None, model.summary_
    found: dict[str, tuple[Fitted, str, Calibration, Sums]] = {}
    left = dict(keys)
    if trained and summary and not nested and key != FURTHER:
        # The summary saves a pass over the documents, but leaves out small clusters.
        sums = summary.sums.rows(model.fitted_.graph.span(fitted.number_of(key)))
        if (sums.scored > 0)[sums.documents > 0].all():
            calibration, sums = summary.curated(model.fitted_)
            found[OWN] = (model.fitted_, left.pop(OWN), calibration, sums)
    if left:
        known = summary and summary.calibration
        given = describe(fitted, known, counts, table, keys.values(), model.n_jobs)
        each = sums_by_each(given, key, [*left.values()], cluster)
        found |= {x: (given.fitted, left[x], *one) for x, one in zip(left, each, strict=True)}
    by_scale = {x: replace(Breakdown.of(*found[x]), clustered=cluster is not None) for x in keys}
    for scale in left:
        one = by_scale[scale]
        if (nested or not one.additive) and len(one.held) <= MOST_PAIRED:
            one.pairs.update(_each_pair(given, keys[scale], one, cluster))
    fitted, key, calibration, sums = found[OWN]
    return Covariate(name, groupings, by_scale, prevalence(fitted, calibration, sums, key, LEVEL))
