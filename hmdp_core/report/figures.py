"""The charts for print, a page each. matplotlib loads only if one is asked for."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pandas as pd

from .evidence import Evidence

MOST_TERMS = 30


def effects_pdf(evidence: Evidence) -> bytes:
    """A forest plot for each slope or difference, and then each trend."""
    from .. import plots

    model, effects = evidence.results.model, evidence.readable_effects()
    if effects.empty and not evidence.trends:
        return b""
    terms = effects["term"].unique()
    if len(terms) > MOST_TERMS:
        message = f"effects.pdf has the first {MOST_TERMS} of {len(terms):,} terms"
        warnings.warn(message, stacklevel=1)
    with _pages(file := io.BytesIO()) as pages:
        for term in terms[:MOST_TERMS]:
            plots.effects_chart(effects, term, model, file=pages)
        for name, table in evidence.trends.items():
            try:
                plots.trend_chart(table, model=model, file=pages)
            except ValueError as error:
                warnings.warn(f"effects.pdf has no trend of {name!r}: {error}", stacklevel=1)
    return file.getvalue()


def topic_counts_pdf(table: pd.DataFrame) -> bytes:
    """The scores by the number of topics."""
    from .. import plots

    with _pages(file := io.BytesIO()) as pages:
        plots.topic_count_chart(table, file=pages)
    return file.getvalue()


@contextmanager
def _pages(file: io.BytesIO) -> Iterator[Any]:
    from matplotlib import rc_context
    from matplotlib.backends.backend_pdf import PdfPages

    # Fonts are embedded when the file is closed, which is outside the charts' own style.
    with (
        rc_context({"savefig.format": "pdf", "pdf.fonttype": 42}),
        PdfPages(file, metadata={"CreationDate": None}) as pages,
    ):
        yield pages
