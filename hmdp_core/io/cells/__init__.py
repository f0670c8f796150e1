"""Columns as text, numbers or times, however people and programs spell them.

Each function keeps the column's index and name. What cannot be read, or can be read in two ways,
raises a ValueError that names the row.
"""

from .dates import Times, clocks_and_instants, times
from .decimals import degrees, exact_numbers, is_number, numbers
from .strings import text

__all__ = [
    "Times",
    "clocks_and_instants",
    "degrees",
    "exact_numbers",
    "is_number",
    "numbers",
    "text",
    "times",
]
