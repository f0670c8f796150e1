"""What a caller may pass as documents, checked a slice at a time."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse

Documents: TypeAlias = Iterable[str] | Iterable[Iterable[str]] | sparse.sparray | sparse.spmatrix

_SLICE = 2_000


def texts_or_lists(documents: Any) -> tuple[bool, Iterator[Any]]:
    """Whether the documents are texts, and each as a text or else each as a list of tokens.

    A missing document is empty.
    """
    rest, opening = _checked_slices(documents), []
    for part in rest:
        opening += part
        if any(part):
            break
    first = next((row for row, document in enumerate(opening) if document), None)
    kind = str if first is not None and isinstance(opening[first], str) else list

    def of_one_kind(parts: Iterable[list[Any]]) -> Iterator[list[Any]]:
        start = 0
        for part in parts:
            if set(map(type, part)) != {kind}:
                for row, document in enumerate(part, start):
                    if document and not isinstance(document, kind):
                        text, tokens = (first, row) if kind is str else (row, first)
                        raise TypeError(f"document {text} is a text, but {tokens} is a token list")
                part = [document or kind() for document in part]
            start += len(part)
            yield part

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
        if not isinstance(token, str | int | np.integer):
            raise TypeError(f"document {row} has the token {token!r}, which is not a word")
    return list(map(str, tokens))


def _checked_slices(documents: Any) -> Iterator[list[Any]]:
    if isinstance(documents, np.ndarray) and documents.ndim == 2 and documents.dtype.kind in "biuf":
        raise TypeError("a count matrix must be sparse: pass scipy.sparse.csr_array(counts)")
    if isinstance(documents, pd.DataFrame | Mapping | set) or not pd.api.types.is_list_like(
        documents
    ):
        raise TypeError(
            "documents must be a sequence of texts or of token lists, such as one column of a "
            f"table, or a sparse count matrix; not a {type(documents).__name__}"
        )
    start = 0
    for part in slices(documents):
        plain = set(map(type, part)) == {str}
        yield part if plain else [_checked(one, row) for row, one in enumerate(part, start)]
        start += len(part)


def _checked(document: Any, row: int) -> str | list[str]:
    if isinstance(document, str):
        return document
    if pd.api.types.is_list_like(document) and not isinstance(document, Mapping):
        return as_tokens(document, row)
    if pd.isna(document) is True:
        return []
    raise TypeError(f"document {row} is {document!r}, neither a text nor a list of tokens")
