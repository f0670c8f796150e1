"""The documents that were read, and what the user asks of them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from .. import text
from ..analysis.formulas import columns_in, is_factor, parsed
from ..contexts import Context

_BY_ROW = ("documents", "metadata", "ids", "kept")


class Passages(NamedTuple):
    """The metadata of ``rows`` tells the model which document each is of."""

    rows: "Source"
    wholes: np.ndarray  # each one's document
    numbers: np.ndarray  # within that, from 1
    words: int  # the length that was aimed at


@dataclass
class Source:
    """Documents as they were read. Their index holds the rows' numbers in the file.

    >>> Source("posts.csv", pd.Series(["flu shots"]), pd.DataFrame(index=[0])).ids is None
    True
    """

    name: str
    documents: pd.Series
    metadata: pd.DataFrame
    ids: pd.Series | None = None
    unit: str | None = "row"  # what the index counts, if the reader can look it up
    notes: list[str] = field(default_factory=list)  # on how the file was read
    credit: str = ""
    kept: pd.DataFrame | None = None  # the user's columns, for doc_topics.csv and the questions
    passages: Passages | None = None
    marks: tuple[str, ...] = ()  # the table's columns that tell that its rows are passages

    @property
    def rows(self) -> "Source":
        """What the model reads: the passages, or else the documents."""
        return self.passages.rows if self.passages else self

    def split(self, words: int) -> Self:
        """With passages of about so many words."""
        table = text.passages(self.documents.to_frame("text"), "text", words)
        wholes = table[text.PASSAGE_OF].to_numpy()
        rows = replace(self, documents=self.documents.isna()).taken(wholes)  # no copies of texts
        rows.documents = table["text"].set_axis(rows.documents.index)
        rows.metadata = rows.metadata.assign(**{text.PASSAGE_OF: wholes})
        return replace(self, passages=Passages(rows, wholes, table[text.PASSAGE].to_numpy(), words))

    def taken(self, rows: np.ndarray) -> Self:
        """Some of the documents, by their positions."""
        return replace(self, **{name: one.iloc[rows] for name, one in self.by_row().items()})

    def followed_by(self, others: Sequence[Self]) -> Self:
        """With the documents of further pieces of the same table."""
        joined = {}
        for name, first in self.by_row().items():
            joined[name] = pd.concat([first, *(getattr(one, name) for one in others)])
            joined[name].attrs = first.attrs
        return replace(self, **joined)

    def by_row(self) -> dict[str, Any]:
        """The fields that have a row for each document."""
        return {name: one for name in _BY_ROW if (one := getattr(self, name)) is not None}


@dataclass(frozen=True)
class Questions:
    """Their columns are among a source's ``kept``, or are read by a context."""

    formula: str | None = None
    cluster: str | None = None
    wording: tuple[Context, str, str] | None = None  # and two of its groups
    draws: int | None = None

    @property
    def covariates(self) -> list[str]:
        return [] if self.formula is None else columns_in(parsed(self.formula))

    def trending(self, source: Source) -> list[str]:
        """The covariates that the formula takes for numbers or times."""
        kept: Any = source.kept
        numbers = (name for name in self.covariates if kept[name].dtype.kind in "iufM")
        return [name for name in numbers if not is_factor(str(self.formula), name)]
