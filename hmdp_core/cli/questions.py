"""``--effect``, ``--cluster``, ``--wording`` and ``--draws``: what would fail is refused first."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from sklearn.base import clone

from ..analysis import formulas
from ..analysis.differences import rows_of
from ..analysis.nesting import nesting_of
from ..analysis.sandwich import sandwich
from ..contexts import Category, Context, Tags
from ..contexts.sampling import columns_of
from ..report.source import Questions, Source
from .contexts import items_in
from .topics import Shared

OPTIONS = ("effect", "cluster", "wording", "draws")


def questions_from(options: Shared, contexts: Sequence[Context]) -> Questions:
    """Wording compares clusters of the context of that name, or else levels of the column."""
    wording = None
    if options.wording is not None:
        column, _, listed = (part.strip() for part in options.wording.partition("="))
        groups = items_in(listed)
        if not column or len(groups) != 2 or len({*groups} - {""}) != 2:
            raise ValueError(
                f"--wording takes two groups, as in COLUMN=A,B; not {options.wording!r}"
            )
        context = next((one for one in contexts if one.name_ == column), Category(column))
        wording = (clone(context), groups[0], groups[1])
    return Questions(options.effect, options.cluster, wording, options.draws)


def columns_asked(questions: Questions) -> list[str]:
    """The columns that the questions read."""
    others = columns_of(questions.wording[:1] if questions.wording else [])
    return [*questions.covariates, *filter(None, [questions.cluster]), *others]


def check_questions(questions: Questions, source: Source, contexts: Sequence[Context]) -> None:
    """The formula's columns of ``source.kept`` become numbers and times where they are such."""
    if (kept := source.kept) is None:
        return
    clusters = nesting_of(kept[[*filter(None, [questions.cluster])]], questions.cluster).clusters
    if questions.formula is not None:
        for name in questions.covariates:
            kept[name] = formulas.typed_column(kept, name, contexts, questions.formula)
        _check_formula(questions.formula, kept, clusters)
    if questions.wording:
        context, a, b = questions.wording
        known = columns_of([context])[0] in source.metadata
        fitted = clone(context).fit(table := source.metadata if known else kept)
        nodes = fitted.groups(table)
        try:
            in_a, in_b = (rows_of(fitted, group, nodes, table) for group in (a, b))
        except ValueError as error:
            raise ValueError(f"--wording: {error}") from None
        if (in_a == in_b).all() if isinstance(fitted, Tags) else (in_a & in_b).any():
            shared = fitted.labels()[nodes[np.argmax(in_a & in_b)]]
            raise ValueError(f"--wording: both groups are in {shared!r}")
        for group, rows in ((a, in_a), (b, in_b)) if clusters is not None else ():
            if len(np.unique(np.asarray(clusters)[rows])) == 1:
                raise ValueError(
                    f"--wording: all of the group {group!r} has the same {questions.cluster!r}, so "
                    "it cannot show how wording varies; give another --cluster"
                )


def _check_formula(formula: str, table: pd.DataFrame, clusters: np.ndarray | None) -> None:
    terms = formulas.parsed(formula)
    covariates = formulas.covariates_of(terms, table)
    if not (whole := covariates.notna().all(axis=1).to_numpy()).any():
        lacking = " or ".join(map(repr, covariates.columns[covariates.isna().any()]))
        raise ValueError(f"--effect: every row lacks {lacking}")
    design = formulas.design_of(terms, covariates[whole])
    codes = np.arange(whole.sum()) if clusters is None else pd.factorize(clusters[whole])[0]
    any_residuals = design.basis[:, :1]  # whether there is a standard error does not depend on them
    found = sandwich(design.basis, any_residuals, codes, np.linalg.inv(design.triangle))
    if np.isnan(found.variance).all():
        raise ValueError(
            f"--effect: each term of {formula!r} rests on a level with a single document, so none "
            "can have a standard error; join the rare levels, or choose another reference level"
            if clusters is None
            else f"--effect: the terms of {formula!r} tell every cluster from the others, so no "
            "two can be compared; use fewer terms, or another --cluster"
        )
