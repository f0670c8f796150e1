"""Documents become counts: a row for each document, a column for each word."""

from .counts import checked_counts, named_columns, shuffled_tokens
from .documents import Documents
from .languages import languages, stop_words_of
from .reader import Counted, Reader, count_words, learn_words
from .vectorizers import Vectorizer
from .words import tokenize

__all__ = [
    "Counted",
    "Documents",
    "Reader",
    "Vectorizer",
    "checked_counts",
    "count_words",
    "languages",
    "learn_words",
    "named_columns",
    "shuffled_tokens",
    "stop_words_of",
    "tokenize",
]
