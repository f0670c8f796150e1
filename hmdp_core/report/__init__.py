"""A model's results on a table of documents, as files: tidy tables and one self-contained page."""

from .files import write_results
from .folder import RESULTS, TABLES
from .results import Results
from .source import Source

__all__ = ["RESULTS", "TABLES", "Results", "Source", "write_results"]
