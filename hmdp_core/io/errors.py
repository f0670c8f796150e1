"""What the readers say when a file fails them, or an option is needed."""

import gzip
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def option(name: str) -> str:
    """An argument as both the command and Python spell it.

    >>> option("meta_params")
    '(option --meta-params; meta_params= in Python)'
    """
    return f"(option --{name.replace('_', '-')}; {name}= in Python)"


@contextmanager
def file_errors(path: Path) -> Iterator[None]:
    """A failure to read or unzip ``path`` becomes a ValueError that names it.

    >>> with file_errors(path := Path("absent.csv")):
    ...     path.read_bytes()
    Traceback (most recent call last):
    ValueError: absent.csv does not exist
    """
    try:
        yield
    except FileNotFoundError:
        raise ValueError(f"{path} does not exist") from None
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise ValueError(f"{path} is a truncated or damaged gzip file: {error}") from None
    except OSError as error:
        raise ValueError(f"{path} cannot be read: {error.strerror}") from None
