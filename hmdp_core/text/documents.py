"""What a caller may pass as documents, checked a slice at a time."""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any, TypeAlias, cast

import numpy as np
import pandas as pd
from scipy import sparse

from ..checks import TEXT, refuse_rows
from ..io import cells
from ..io.cells.strings import like
from ..io.frames import as_pandas
from .mistakes import refuse_mistaken

Documents: TypeAlias = Iterable[str] | Iterable[Iterable[str]] | sparse.sparray | sparse.spmatrix

_SLICE = 2_000
_SAMPLE = 50  # documents of a slice
_WORD = str | int | np.integer


def as_sequence(documents: Any) -> Any:
    """A table or an array of one column becomes that column, and any series that of pandas."""
    documents = as_pandas(documents)
    if isinstance(documents, pd.DataFrame) and documents.shape[1] == 1:
        return documents.iloc[:, 0]
    if isinstance(documents, np.ndarray) and documents.shape[1:] == (1,):
        return documents if documents.dtype.kind in "biuf" else documents[:, 0]
    return documents


def texts_or_lists(
    documents: Any, known: Collection[str] = (), *, judged: bool = True
) -> tuple[bool, Iterator[Any]]:
    """Whether the documents are texts, and each as a text or else each as a list of tokens.

    A missing document is empty. If they are ``judged``, going through them ends in an error where
    they are links, files' names and the like; ``known`` are the words of a fitted model.
    """
    documents = as_sequence(documents)
    rest, opening = _checked_slices(documents), []
    for part in rest:
        opening += part
        if any(part):
            break
    first = next((row for row, document in enumerate(opening) if document), None)
    kind = str if first is not None and isinstance(opening[first], str) else list

    def of_one_kind(parts: Iterable[list[Any]]) -> Iterator[list[Any]]:
        start, sample = 0, []
        for part in parts:
            if set(map(type, part)) != {kind}:
                for row, document in enumerate(part, start):
                    if document and not isinstance(document, kind):
                        text, tokens = (first, row) if kind is str else (row, first)
                        raise TypeError(f"document {text} is a text, but {tokens} is a token list")
                part = [document or kind() for document in part]
            start += len(part)
            sample += part[:: len(part) // _SAMPLE | 1]  # an odd step, as rows may come in turns
            yield part
        if judged:
            refuse_mistaken(sample, known, documents)

    return kind is str, chain.from_iterable(of_one_kind(chain([opening], rest)))


def slices(items: Iterable[Any]) -> Iterator[list[Any]]:
    """The items, in lists of a few thousand. A column is never held as a whole a second time."""
    if isinstance(items, pd.Series | pd.Index | np.ndarray):
        values = items.iloc if isinstance(items, pd.Series) else items
        return (values[start : start + _SLICE].tolist() for start in range(0, len(items), _SLICE))
    rest = iter(items.tolist() if hasattr(items, "tolist") else items)
    return iter(lambda: list(islice(rest, _SLICE)), [])


def as_tokens(tokens: Any, row: int) -> list[str]:
    """The tokens of a document, as strings."""
    tokens = sorted(tokens) if isinstance(tokens, set | frozenset) else list(tokens)
    if set(map(type, tokens)) <= {str}:
        return tokens
    for token in tokens:
        if not isinstance(token, _WORD):
            raise TypeError(
                f"document {row} has the token {token!r:.80}, which is not a word{_advice(token)}"
            )
    return list(map(str, tokens))


def documents_in(table: pd.DataFrame, columns: str | Sequence[str]) -> pd.Series:
    r"""The documents of a file's table: texts, or the lists of tokens of JSON and Parquet.

    Several columns are joined, as paragraphs.

    >>> table = pd.DataFrame({"title": ["Flu", None], "body": ["Shots", "Colds"]})
    >>> documents_in(table, ["title", "body"]).tolist()
    ['Flu\n\nShots', 'Colds']
    """
    parts = [_of_column(table[name]) for name in text_columns(columns)]
    whole, *others = [part for part in parts if len(parts) > 1 and part.notna().any()] or parts[:1]
    for part in others:
        if (whole.dtype == object) != (part.dtype == object):
            raise ValueError(
                f"the columns {whole.name!r} and {part.name!r} cannot be joined: one holds texts, "
                "and the other lists of words"
            )
        if whole.dtype == object:
            whole = like(whole, [a + b for a, b in zip(whole, part, strict=True)], object)
        else:
            first, second = whole.astype(TEXT), part.astype(TEXT)
            whole = like(whole, (first + "\n\n" + second).fillna(first).fillna(second).array)
    return whole


def text_columns(columns: str | Sequence[str]) -> list[str]:
    """The names of the columns that hold the documents, each once."""
    if not isinstance(columns, list | tuple):
        return [cast(str, columns)]
    if not columns:
        raise ValueError("text must name at least one column")
    return list(dict.fromkeys(columns))


def _of_column(column: pd.Series) -> pd.Series:
    if column.dtype == object:
        records = column.map(_has_fields).to_numpy(bool)
        refuse_rows(column, records, "is not a text; give the field of it that holds one")
        nested = column.map(pd.api.types.is_list_like).to_numpy(bool)
        if nested.any():
            problem = "is not a list of words"
            refuse_rows(column, ~nested & column.notna(), f"{problem}, as other rows are")
            lists = [list(cell) if ok else [] for cell, ok in zip(column, nested, strict=True)]
            bad = [not all(issubclass(one, _WORD) for one in {*map(type, cell)}) for cell in lists]
            refuse_rows(column, bad, problem)
            return like(column, lists, object)
    return column if isinstance(column.dtype, pd.StringDtype) else like(column, cells.text(column))


def _has_fields(cell: Any) -> bool:
    """Whether it is a dictionary, or a list that begins with one."""
    listed = isinstance(cell, list | np.ndarray) and len(cell)
    return isinstance(cell[0] if listed else cell, dict)


def _checked_slices(documents: Any) -> Iterator[list[Any]]:
    if isinstance(documents, np.ndarray) and documents.ndim == 2:
        if documents.dtype.kind in "biuf":
            raise TypeError("a count matrix must be sparse: pass scipy.sparse.csr_array(counts)")
        if 2 * sum(" " in str(cell) for cell in documents.flat[:_SLICE]) > min(
            documents.size, _SLICE
        ):
            raise TypeError(
                f"the documents are {documents.shape[1]} columns of texts; pass one, or join them"
            )
    if isinstance(documents, pd.DataFrame | Mapping | set) or not pd.api.types.is_list_like(
        documents
    ):
        wide = f" of {documents.shape[1]} columns" if isinstance(documents, pd.DataFrame) else ""
        raise TypeError(
            "documents must be a sequence of texts or of token lists, such as one column of a "
            f"table, or a sparse count matrix; not a {type(documents).__name__}{wide}"
        )
    start = 0
    for part in slices(documents):
        plain = set(map(type, part)) == {str}
        yield part if plain else [_checked(one, row) for row, one in enumerate(part, start)]
        start += len(part)


def _checked(document: Any, row: int) -> str | list[str]:
    if isinstance(document, str):
        return document
    if pd.api.types.is_list_like(document) and not isinstance(document, Mapping | bytearray):
        return as_tokens(document, row)
    if pd.isna(document) is True:
        return []
    raise TypeError(
        f"document {row} is {document!r:.80}, neither a text nor a list of tokens"
        + _advice(document)
    )


def _advice(item: object) -> str:
    """What to pass in place of this document or token."""
    match item:
        case bytes() | bytearray():
            return "; decode the bytes"
        case os.PathLike():
            return "; pass the files' texts, as in [path.read_text() for path in paths]"
        case Mapping():
            return "; pass the field that holds the text"
        case (int() | np.integer(), int() | float() | np.number()):
            return (
                "; for a corpus of gensim, pass gensim.matutils.corpus2csc(corpus, "
                "len(dictionary)).T, with vocabulary=dictionary"
            )
        case object(lemma_=_):
            return (
                "; for documents of spaCy, pass [doc.text for doc in docs], or tokens such as "
                "[[t.lemma_ for t in doc if t.is_alpha and not t.is_stop] for doc in docs]"
            )
    return ""
