"""An input folder of promoss, the thesis's own tool, ready for ``HMDP``."""

from os import PathLike
from typing import NamedTuple

import numpy as np
import pandas as pd

from .contexts import Category, Context, Cycle, Network, Ordinal, Place, Timeline
from .io.promoss import Field, read_folder

__all__ = ["PromossInput", "read_promoss"]

_RING = 100  # the most clusters of a C without a number


class PromossInput(NamedTuple):
    r"""The arguments of ``HMDP(contexts=contexts).fit(documents, metadata)``.

    Attributes
    ----------
    documents, metadata
        A list of tokens for each line, and its row of values.
    contexts
        The contexts that read these values, not yet fitted.

    Examples
    --------
    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> from hmdp_core.promoss import read_promoss
    >>> with TemporaryDirectory() as folder:
    ...     _ = Path(folder, "corpus.txt").write_text("flu shots\n")
    ...     _ = Path(folder, "meta.txt").write_text("bbc\n")
    ...     found = read_promoss(folder, "N")
    >>> found.documents[1], found.metadata.loc[1, "nominal"], found.contexts[0].name_
    (['flu', 'shots'], 'bbc', 'nominal')
    """

    documents: pd.Series
    metadata: pd.DataFrame
    contexts: list[Context]


def read_promoss(
    folder: str | PathLike[str],
    meta_params: str | None = None,
    *,
    tz: str | None = None,
    encoding: str | None = None,
) -> PromossInput:
    r"""Read ``corpus.txt`` or ``wordsets``, with any ``meta.txt``; or ``texts.txt`` and its groups.

    Parameters
    ----------
    folder
        A line of ``corpus.txt`` is tokens between spaces, and one of ``wordsets`` is counts in the
        format of SVMlight. A line of ``texts.txt`` is a group for each context, as in ``3,0``, and
        then tokens. A line of ``groups.txt`` is a context, a group, and the group's parent
        clusters. If there is a ``words.txt``, only the words on its lines are kept.
    meta_params
        Describes the values in a line of ``meta.txt``, which ``;`` separates. ``G(1000)`` is
        ``latitude,longitude``; ``T(L1000,Y100,M10,W20,D10)`` is a Unix time in seconds, with its
        line and its yearly, monthly, weekly and daily cycles; ``O`` is an ordinal value, ``C`` one
        on a ring and ``N`` a category. The numbers count clusters. Further values are ignored.
    tz
        The zone on whose clock the cycles run; by default UTC.
    encoding
        By default UTF-8.

    Returns
    -------
    PromossInput
        The documents, their metadata and the contexts. The index of both tables is the line number.

    Examples
    --------
    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     _ = Path(folder, "corpus.txt").write_text("flu shots\n")
    ...     _ = Path(folder, "meta.txt").write_text("1414776600;bbc\n")
    ...     documents, metadata, contexts = read_promoss(folder, "T(L100,W7);N")
    >>> [context.name_ for context in contexts]
    ['time', 'time:week', 'nominal']
    """
    documents, metadata, fields = read_folder(folder, meta_params, encoding)
    return PromossInput(documents, metadata, [_context(field, metadata, tz) for field in fields])


def _context(field: Field, metadata: pd.DataFrame, tz: str | None) -> Context:
    column, count = field.columns[0], field.n_clusters
    if field.parents is not None:
        return Network(column, field.parents, own_cluster=False)
    if field.kind == "place":
        name = column.replace("latitude", "place")
        return Place(column, field.columns[1], n_clusters=count, name=name)
    if field.kind == "nominal":
        return Category(column)
    if field.kind == "ordinal":
        return Ordinal(column, n_clusters=count)
    if field.kind == "cyclic":
        return _ring(metadata[column], count or _RING)
    if field.kind == "line":
        return Timeline(column, n_clusters=count)
    return Cycle(column, field.kind, tz=tz, n_clusters=count)


def _ring(values: pd.Series, n_clusters: int) -> Network:
    """Bins of about equally many rows. A value borrows from its own and the two beside it."""
    sizes = values.value_counts().sort_index()
    bins = np.arange(len(sizes))
    if len(sizes) > n_clusters:
        bins = pd.factorize((sizes.cumsum() - sizes) * n_clusters // sizes.sum())[0]
    firsts = sizes.index[np.unique(bins, return_index=True)[1]].tolist()  # they name the bins
    parents = {
        value: sorted({firsts[(own + step) % len(firsts)] for step in (-1, 0, 1)})
        for value, own in zip(sizes.index, bins, strict=True)
    }
    return Network(str(values.name), parents, own_cluster=False)
