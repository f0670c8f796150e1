"""The answers to ``--effect`` and ``--wording``, as tables."""

import warnings
from typing import Any

import pandas as pd

from .results import Results, beside

FALSE_DISCOVERIES = 0.05
# A spline's coefficients mean nothing one by one; its trend shows them together.
_UNREADABLE = r"^Intercept$|\b(?:s|bs|ns|cr|cs|cc|poly)\(.*\)\[\d+\]"


class Evidence:
    """What was not asked for is None, or empty."""

    def __init__(self, results: Results) -> None:
        self.results, self.effects, self.trends = results, None, {}
        model, asked, rows = results.model, results.questions, results.source.rows
        if asked.formula is not None and rows.kept is not None:
            table = beside(rows.kept[asked.covariates], rows.metadata)
            given, cluster = (results.counts, table), results.clusters
            self.effects = model.effects(asked.formula, *given, cluster=cluster)
            self.trends = {
                name: model.trend(asked.formula, name, *given, cluster=cluster)
                for name in asked.trending(rows)
            }
        self.wording = self._wording(*asked.wording) if asked.wording else None

    def readable_effects(self) -> pd.DataFrame:
        """Those of the terms that are a slope or a difference, and have a standard error."""
        assert self.effects is not None
        table = self.effects.dropna(subset="se")
        return pd.DataFrame(table[~table["term"].str.contains(_UNREADABLE)])

    def discoveries(self) -> pd.DataFrame:
        """Those of them that survive the control of false discoveries, the largest first."""
        table = self.readable_effects()
        table = table[table["q"] < FALSE_DISCOVERIES]
        return table.sort_values("estimate", key=abs, ascending=False, kind="stable")

    def all_trends(self) -> pd.DataFrame | None:
        """One table. A column may have any name, so its values are found by their place."""
        parts = []
        for name, table in self.trends.items():
            part = pd.DataFrame({"topic": table.iloc[:, 0], "column": name})
            part["value"] = table.iloc[:, -4].map(_spelt)
            parts.append(part.join(table.iloc[:, -3:]))
        return self.results.with_names(pd.concat(parts)) if parts else None

    def _wording(self, context: Any, a: str, b: str) -> pd.DataFrame | None:
        results = self.results
        given = (results.topics, context, a, b, results.counts, results.table)
        try:
            return pd.DataFrame(results.model.wording(*given, cluster=results.clusters))
        except ValueError as error:  # no reason to lose the fit
            warnings.warn(f"no wording: {error}", stacklevel=1)
            return None


def _spelt(value: Any) -> Any:
    """Beside times, numbers would be written with all their digits."""
    return float(f"{value:.10g}") if isinstance(value, float) else value
