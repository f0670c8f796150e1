"""Columns as text, levels, numbers or times, however people and programs spell them.

Each function keeps the column's index and name. What cannot be read, or can be read in two ways,
raises a ValueError that names the row.
"""

from .dates import Times, read_times, times
from .decimals import degrees, exact_numbers, is_number, numbers
from .kinds import kind_of
from .strings import text

__all__ = ["Times", "degrees", "exact_numbers", "is_number", "kind_of", "numbers", "read_times"]
__all__ += ["text", "times"]
