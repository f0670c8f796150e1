"""A formula and a table become a design matrix, or an error that names the term."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from formulaic import Formula, SimpleFormula
from formulaic.errors import FormulaicError
from formulaic.transforms import TRANSFORMS, basis_spline, stateful_transform
from formulaic.utils.variables import Variable, get_expression_variables

from ..checks import small_table, whole_number
from ..contexts import Context, Cycle, Timeline
from ..contexts.columns import as_levels, column_of, find_levels, new_levels
from ..io import cells
from ..io.cells.levels import level_name
from ..io.cells.strings import like

LARGEST_DESIGN = 25 * 10**7  # observations times terms: 2 GB, of which three copies are made
_YEAR = pd.Timedelta(days=365.2425).as_unit("s")
_AVERAGED_ROWS = 100_000  # in all, at the points of a trend
_COLLINEAR = 1e-9  # of a column's length, if no more is left of it beside the earlier ones


@stateful_transform
def _smooth(x: pd.Series, df: int | None = None, _state: Any = None) -> Any:
    """stm's ``s``: a B-spline with up to ten terms."""
    size = _state.setdefault(
        "df", min(10, x.nunique() - 1) if df is None else whole_number("df", df, 1)
    )
    return basis_spline(x, df=size, degree=min(size, 3), _state=_state.setdefault("spline", {}))


@stateful_transform
def _natural(x: pd.Series, df: int, _state: Any = None) -> Any:
    """R's ``ns``: a natural cubic spline without a constant."""
    return TRANSFORMS["cr"](x, df=df, constraints="center", _state=_state)


_FUNCTIONS = {"s": _smooth, "ns": _natural, "factor": TRANSFORMS["C"], "sqrt": np.sqrt}


class Design(NamedTuple):
    """The design matrix is ``basis @ triangle``, where the basis is orthonormal."""

    terms: list[str]
    basis: np.ndarray
    triangle: np.ndarray
    covariates: pd.DataFrame
    spec: Any

    def averaged(self, grid: pd.DataFrame) -> np.ndarray:
        """The mean row of the design matrix, if all documents had a row of ``grid``."""
        rest = self.covariates.drop(columns=grid.columns)
        size = min(len(rest), max(_AVERAGED_ROWS // len(grid), 100) if rest.shape[1] else 1)
        known = self.covariates.sample(min(len(rest), 100), random_state=0)
        rows = pd.concat([known, grid.merge(rest.sample(size, random_state=0), how="cross")])
        matrix = self.spec.get_model_matrix(
            rows.reset_index(drop=True), context=_FUNCTIONS
        ).toarray()
        errors = np.abs(matrix[: len(known)] - self.basis[known.index] @ self.triangle).max(axis=0)
        for j in np.flatnonzero(errors > _COLLINEAR * np.linalg.norm(self.triangle, axis=0)):
            raise ValueError(
                f"the term {self.terms[j]!r} depends on the other rows, so it has no value at new "
                "ones; use center() or scale(), or make it a column"
            )
        return np.asarray(matrix[len(known) :].reshape(len(grid), size, -1).mean(axis=1))


@contextmanager
def _naming(what: str) -> Iterator[None]:
    try:
        with np.errstate(all="ignore"):
            yield
    except (FormulaicError, SyntaxError, ValueError, TypeError) as error:
        plain = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
        raise ValueError(f"{what}: {' '.join(plain.split())}") from None


def parsed(formula: str) -> SimpleFormula:
    """The right-hand side. The topics are the left."""
    if not isinstance(formula, str):
        raise TypeError(f"the formula must be text, such as 'party + s(year)', not {formula!r}")
    if re.search(r"\(\s*1\s*\|", formula):
        raise ValueError(f"the formula {formula!r} has a random effect; name its column as cluster")
    with _naming(f"the formula {formula!r} cannot be read"):
        # R's power would be Python's exclusive or.
        powered = re.sub(r"""(`.*?`|'.*?'|".*?")|\^""", lambda found: found[1] or "**", formula)
        terms = Formula(powered.replace("as.factor(", "C(").strip().removeprefix("~"))
    if not isinstance(terms, SimpleFormula):
        raise ValueError(
            f"the formula {formula!r} has several parts; give only what explains the topics, as in "
            "'party + s(year)', and put a column whose name has other signs in `backticks`"
        )
    if not columns_in(terms):
        raise ValueError(f"the formula {formula!r} names no column")
    return terms


def columns_in(terms: SimpleFormula) -> list[str]:
    """The columns that the terms read.

    >>> columns_in(parsed("~ C(party) * bs(year, df=6) + log(`page count`) + scale"))
    ['page count', 'party', 'scale', 'year']
    """
    names = set()
    for factor in (factor for term in terms for factor in term.factors):
        if factor.eval_method.value == "lookup":
            names.add(factor.expr)
        elif factor.eval_method.value == "python":
            quoted = re.findall(r"`([^`]*)`|\bQ\(['\"](.*?)['\"]\)", factor.expr)
            names |= {"".join(pair) for pair in quoted}
            with _naming(f"the term {factor.expr!r} cannot be read"):
                found = get_expression_variables(re.sub(r"`[^`]*`", "(0)", factor.expr), {})
            values = (str(one) for one in found if Variable.Role.VALUE in one.roles)
            names |= {one.split(".")[0] for one in values} - {"np", "contr", *_CONTRASTS}
    return sorted(names)


_CONTRASTS = ("Treatment", "Sum", "Poly", "Helmert", "Diff")


def is_factor(formula: str, column: str) -> bool:
    """Whether the formula takes a column's values for levels.

    >>> is_factor("C(wave) + C(age > 40)", "wave"), is_factor("C(wave) + C(age > 40)", "age")
    (True, False)
    """
    return bool(re.search(rf"\b(C|factor)\(\s*`?{re.escape(column)}`?\s*[,)]", formula))


def covariates_of(
    terms: SimpleFormula, table: pd.DataFrame, contexts: Collection[Context] = ()
) -> pd.DataFrame:
    """The columns as a formula reads them: numbers, times in years, and levels. NaN is missing."""
    # Powers of whole numbers could overflow, and a sum of truth values would be their "or".
    code = " ".join(factor.expr for term in terms for factor in term.factors)
    floating = "iu" * ("**" in code) + "b" * ("+" in code)
    columns = {name: typed_column(table, name, contexts, code) for name in columns_in(terms)}
    return pd.DataFrame({name: _covariate(one, floating).array for name, one in columns.items()})


def typed_column(
    table: pd.DataFrame, name: Any, contexts: Collection[Context] = (), formula: str = ""
) -> pd.Series:
    """As times or numbers, if most cells are such; the rest must follow. Durations are in days.

    A column that one of the ``contexts`` reads as times is read as that does.
    """
    column = column_of(table, name).infer_objects()
    if column.dtype.kind in "bM" or isinstance(column.dtype, pd.CategoricalDtype):
        return column
    if column.dtype.kind == "m":
        return column / pd.Timedelta(days=1)
    dated = [one for one in contexts if isinstance(one, Timeline | Cycle) and one.column == name]
    kind, factor = cells.kind_of(column, timeline=bool(dated)), is_factor(formula, str(name))
    held = pd.api.types.infer_dtype(column)
    try:
        if kind == "times" and not factor:
            times = cells.read_times(column, tz=dated[0].tz if dated else None)
            return like(
                column, times.instant.tz_localize("UTC" if times.has_offset.any() else None)
            )
        if (
            kind == "numbers"
            and held in ("string", "mixed", "mixed-integer")
            and "source" in table.attrs
        ):
            numbers = cells.numbers(column)  # a file's cells are text
            whole = ((numbers % 1 == 0) & (numbers.abs() < 2**53)).all()
            return numbers.astype(np.int64) if whole else numbers
    except ValueError as error:
        if not factor:
            quoted = name if str(name).isidentifier() else f"`{name}`"
            raise ValueError(f"{error}; if these are levels, write C({quoted})") from None
    numeric = held in ("decimal", "integer", "floating", "mixed-integer-float")
    return column.astype("Float64") if numeric and column.dtype == object else column


def _covariate(column: pd.Series, floating: str) -> pd.Series:
    if pd.api.types.is_datetime64_any_dtype(column):
        return 1970 + (column - pd.Timestamp(0, unit="s", tz=column.dt.tz)) / _YEAR
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column
    if pd.api.types.is_numeric_dtype(column):
        kinds = {"b": bool, "i": np.int64, "u": np.int64} | dict.fromkeys(floating, float)
        return column.astype(float if column.hasnans else kinds.get(column.dtype.kind, float))
    codes, names = as_levels(column)
    levels = new_levels(set(names), [""])
    return pd.Series(pd.Categorical.from_codes(find_levels(names, levels)[codes], levels))


def from_years(years: pd.Series, zone: Any) -> pd.Series:
    """Undo the reading of times as years."""
    seconds = ((years - 1970) * _YEAR.total_seconds()).round().astype("timedelta64[s]")
    return pd.Timestamp(0, unit="s", tz=zone) + seconds


def design_of(terms: SimpleFormula, covariates: pd.DataFrame) -> Design:
    """``covariates`` has a row for each observation, and none is missing."""
    covariates = covariates.reset_index(drop=True)
    for name, column in covariates.items():
        if isinstance(column.dtype, pd.CategoricalDtype):
            covariates[name] = column.cat.remove_unused_categories()
            _check_size(len(column), column.nunique(), name)
        if (column == column[0]).all():
            raise ValueError(f"the term {name!r} is {level_name(column[0])!r} in every document")
    with _naming("the formula does not fit the table"):
        matrix = terms.get_model_matrix(
            covariates, context=_FUNCTIONS, output="sparse", na_action="raise"
        )
    spec, names = matrix.model_spec, list(matrix.model_spec.column_names)
    widest = max(spec.term_indices, key=lambda term: len(spec.term_indices[term]))
    _check_size(len(covariates), len(names), widest)
    values = np.asarray(matrix.toarray(), float)
    if not (finite := np.isfinite(values).all(axis=0)).all():
        raise ValueError(f"the term {names[finite.argmin()]!r} is not a finite number in every row")
    basis, triangle = np.linalg.qr(values)
    _refuse_collinear(names, triangle)
    return Design(names, basis, triangle, covariates, spec)


def _check_size(size: int, n_terms: int, widest: object) -> None:
    advice = f"most are from {str(widest)!r}, and a factor has one for each level"
    if n_terms >= size:
        raise ValueError(f"{n_terms:,} terms need more than {size:,} documents; {advice}")
    small_table(LARGEST_DESIGN, advice, documents=size, terms=n_terms)


def _refuse_collinear(names: list[str], triangle: np.ndarray) -> None:
    lengths = np.linalg.norm(triangle, axis=0)
    for j in np.flatnonzero(np.abs(np.diag(triangle)) <= _COLLINEAR * lengths)[:1]:
        if not lengths[j]:
            raise ValueError(f"the term {names[j]!r} is 0 in every document, so it has no effect")
        parts = np.abs(np.linalg.solve(triangle[:j, :j], triangle[:j, j])) * lengths[:j]
        causes = [repr(names[i]) for i in np.flatnonzero(parts > 1e-6 * lengths[j])]
        shown = ", ".join(causes[:4]) + f" and {len(causes) - 4} more" * (len(causes) > 4)
        raise ValueError(
            f"the term {names[j]!r} is collinear with {shown}, so their effects cannot be told "
            "apart; leave one out of the formula"
        )
