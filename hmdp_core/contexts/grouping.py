"""Several contexts and one table of metadata."""

from collections.abc import Container, Iterable, Mapping

import numpy as np
import pandas as pd
from sklearn.base import clone

from ..io.frames import as_table
from ..text import PASSAGE_OF
from .base import UNSEEN, Context
from .columns import column_of
from .sampling import fit_to_sample


def fit_contexts(
    contexts: Iterable[Context], metadata: pd.DataFrame, seed: int
) -> dict[str, Context]:
    """Fitted copies, by name. Passages get as many clusters as their documents would."""
    size = column_of(metadata, PASSAGE_OF).nunique() if PASSAGE_OF in metadata else 0
    return {
        context.name_: fit_to_sample(context, metadata, size, seed)
        if size and not context.sees_words
        else clone(context).fit(metadata, seed)
        for context in contexts
    }


def groups_of(
    contexts: Mapping[str, Context], metadata: pd.DataFrame, only: Container[int] | None = None
) -> list[np.ndarray]:
    """Each row's group in every context. With ``only``, the others are not read, and are unseen."""
    table = as_table(metadata)
    return [
        context.groups(table) if only is None or f in only else np.full(len(table), UNSEEN)
        for f, context in enumerate(contexts.values())
    ]
