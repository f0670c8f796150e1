"""A tree of JSON values and numeric arrays in one file.

The file is a NumPy ``.npz`` archive. Its member ``tree`` is UTF-8 JSON, in which each array stands
as ``{"$array": name of its member}``. Nothing is pickled.
"""

import json
import os
import zlib
from tokenize import TokenError
from typing import Any
from zipfile import BadZipFile

import numpy as np

from .atomic import replacing

_ARRAY = "$array"


def write_archive(path: str | os.PathLike[str], tree: dict[str, Any]) -> None:
    """Write ``tree`` atomically."""
    arrays: dict[str, Any] = {}

    def stand_in(value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        if not isinstance(value, np.ndarray) or value.dtype.hasobject:  # those would be pickled
            raise TypeError(f"cannot save {value!r}")
        name = f"array{len(arrays)}"
        arrays[name] = value
        return {_ARRAY: name}

    text = np.frombuffer(json.dumps(tree, default=stand_in).encode(), np.uint8)
    with replacing(path) as file:
        np.savez(file, tree=text, **arrays)


def read_archive(path: str | os.PathLike[str]) -> Any:
    """Read what ``write_archive`` wrote. Raises ValueError for any other file."""
    with open(path, "rb") as file:
        try:
            with np.lib.npyio.NpzFile(file, allow_pickle=False) as members:

                def restore(value: dict[str, Any]) -> Any:
                    return members[value[_ARRAY]] if isinstance(value.get(_ARRAY), str) else value

                return json.loads(members["tree"].tobytes(), object_hook=restore)
        except (
            BadZipFile,
            KeyError,
            ValueError,
            EOFError,
            OSError,
            RuntimeError,
            SyntaxError,  # this and the next: from a damaged array header
            TokenError,
            zlib.error,
        ) as error:
            raise ValueError(f"{path} is damaged, or is not a saved model ({error})") from None
