"""Documents become counts: a row for each document, a column for each word."""

# What is imported "as" itself serves the models, and is not public.
from .counts import checked_counts as checked_counts
from .counts import named_columns as named_columns
from .counts import shuffled_tokens as shuffled_tokens
from .documents import Documents as Documents
from .languages import languages, stop_words_of
from .reader import Counted, count_words, learn_words
from .reader import NoWordsError as NoWordsError
from .reader import Reader as Reader
from .splitting import PASSAGE as PASSAGE
from .splitting import PASSAGE_OF as PASSAGE_OF
from .splitting import are_long as are_long
from .splitting import passages
from .vectorizers import Vectorizer as Vectorizer
from .words import tokenize

__all__ = [
    "Counted",
    "count_words",
    "languages",
    "learn_words",
    "passages",
    "stop_words_of",
    "tokenize",
]
