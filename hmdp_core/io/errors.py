"""What the readers say when a file fails them, or an option is needed."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

_SHOWN = 5


def option(name: str) -> str:
    """An argument as both the command and Python spell it.

    >>> option("meta_params")
    '(option --meta-params; meta_params= in Python)'
    """
    return f"(option --{name.replace('_', '-')}; {name}= in Python)"


def few(names: Sequence[Any]) -> str:
    """The first names, for a message.

    >>> few("abcdefg")
    "'a', 'b', 'c', 'd', 'e' and 2 more"
    """
    more = f" and {len(names) - _SHOWN:,} more" * (len(names) > _SHOWN)
    return ", ".join(repr(name)[:120] for name in names[:_SHOWN]) + more


@contextmanager
def file_errors(path: Path) -> Iterator[None]:
    """A failure to read ``path`` becomes a ValueError that names it.

    >>> with file_errors(path := Path("absent.csv")):
    ...     path.read_bytes()
    Traceback (most recent call last):
    ValueError: absent.csv does not exist
    """
    try:
        yield
    except FileNotFoundError:
        raise ValueError(f"{path} does not exist") from None
    except OSError as error:
        raise ValueError(f"{path} cannot be read: {error.strerror}") from None
