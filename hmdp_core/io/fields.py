"""Check the fields of a saved tree against a table, since the kernels trust what they are given.

A row of a table has a field's path, its type, its domain and the names of its axes. In a path,
``*`` is each item, ``**`` all items of all items as one list, and ``?`` marks a part that may be
empty. Axes of one name have one length. The domain ``<name`` holds the indices of such an axis.
"""

from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any

import numpy as np

_LARGEST, _ROUNDING = 1e20, 1e-3  # beyond the first, sums and products overflow in float32

_TYPES: dict[str, tuple[str, Callable[[np.dtype], bool]]] = {
    "f4": ("float32", lambda kind: kind == np.float32),
    "f8": ("float64", lambda kind: kind == np.float64),
    "real": ("numbers", lambda kind: kind.kind in "iuf"),
    "int": ("whole numbers", lambda kind: kind.kind in "iu"),
    "bool": ("truth values", lambda kind: kind.kind == "b"),
    "text": ("text", lambda kind: kind.kind == "T"),
}
_DOMAINS: dict[str, tuple[str, Callable[[Any], Any]]] = {
    "-": ("", lambda x: True),
    "finite": ("finite", lambda x: abs(x) <= _LARGEST),
    "count": ("finite, and not negative", lambda x: (x >= 0) & (x <= _LARGEST)),
    "positive": ("finite, and above zero", lambda x: (x >= 1 / _LARGEST) & (x <= _LARGEST)),
    "tally": (  # it has been added to and taken from in float32
        "finite, and not negative",
        lambda x: (x >= -0.1 - _ROUNDING * x.max()) & (x <= _LARGEST),
    ),
    "measured": ("finite and not negative, or NaN", lambda x: ~((x < 0) | np.isinf(x))),
    "share": ("from 0 to 1", lambda x: (x >= 0) & (x <= 1 + _ROUNDING)),
    "weight": ("above 0, and up to 1", lambda x: (x > 0) & (x <= 1 + _ROUNDING)),
    "shares": ("shares that sum to 1", lambda x: (x >= 0).all(-1) & _is_one(x.sum(-1))),
    "weights": ("above 0, and sum to 1", lambda x: (x > 0).all(-1) & _is_one(x.sum(-1))),
    "cosine": ("from -1 to 1", lambda x: abs(x) <= 1 + _ROUNDING),
    "unit": ("unit vectors", lambda x: _is_one(np.linalg.norm(x, axis=-1))),
    "rising": (
        "finite, and in ascending order",
        lambda x: np.isfinite(x).all() and x.ravel()[1:] >= x.ravel()[:-1],
    ),
}


def check_fields(tree: Any, table: str, part: str = "", /, **sizes: int) -> dict[str, int]:
    """Raise a ValueError that names the first wrong field. Returns the lengths of all axes.

    >>> check_fields({"eta": [0.5, 1]}, "eta real share edges")
    {'edges': 2}
    >>> check_fields({"alpha": -1}, "alpha real positive", "state")
    Traceback (most recent call last):
    ValueError: state.alpha does not fit the model: it must be finite, and above zero
    """
    origins: dict[str, str] = {}
    for pattern, kind, domain, *axes in map(str.split, table.strip().splitlines()):
        for path, value in _found(tree, pattern.split("."), part):
            array = _array(value)
            if array.ndim != len(axes):
                raise _misfit(path, f"have {len(axes)} axes, not {array.ndim}")
            for axis, size in zip(axes, array.shape, strict=True):
                if axis not in sizes:
                    sizes[axis], origins[axis] = int(axis) if axis.isdigit() else size, path
                if size != sizes[axis]:
                    unit = "items" if axis.isdigit() else axis
                    other = "" if origins.get(axis, path) == path else f" as {origins[axis]} has"
                    raise _misfit(path, f"have {sizes[axis]} {unit}{other}, not {size}")
            if array.size:
                _check_values(path, array, kind, domain, sizes)
    return sizes


def _check_values(
    path: str, array: np.ndarray, kind: str, domain: str, sizes: dict[str, int]
) -> None:
    name, fits = _TYPES[kind]
    if not fits(array.dtype) or (kind in ("f4", "f8") and not array.flags.c_contiguous):
        raise _misfit(path, f"hold {name}")
    if domain.startswith("<"):
        end = sizes[domain[1:]]
        wording, inside = f"from 0 to {end - 1}", (array >= 0) & (array < end)
    else:
        with np.errstate(all="ignore"):
            wording, inside = _DOMAINS[domain][0], _DOMAINS[domain][1](array)
    if not np.all(inside):
        raise _misfit(path, f"be {wording}")


def _found(tree: Any, keys: list[str], path: str) -> Iterator[tuple[str, Any]]:
    """The values at a path, each with its own."""
    if not keys:
        yield path, tree
        return
    key = keys[0].removesuffix("?")
    own = path if "*" in key else f"{path}.{key}".lstrip(".")
    try:
        if key == "**":
            values = {own: [*chain.from_iterable(tree)]}
        elif key == "*":
            items = tree.items() if isinstance(tree, dict) else enumerate(tree)
            values = {f"{own}.{name}": value for name, value in items}
        else:
            values = {own: tree[int(key) if key.isdigit() else key]}
    except (LookupError, TypeError):
        raise _misfit(own, "be there") from None
    for own, value in values.items():
        if key == keys[0] or not (value is None or (isinstance(value, list) and not value)):
            yield from _found(value, keys[1:], own)


def _array(value: Any) -> np.ndarray:
    if isinstance(value, list) and all(isinstance(one, str) for one in value):
        return np.empty(len(value), np.dtypes.StringDType())  # only its type and length matter
    try:
        return np.asarray(value)
    except ValueError:  # rows of different lengths
        return np.empty(len(value), object)


def _is_one(values: np.ndarray) -> np.ndarray:
    return np.asarray(abs(values - 1) <= _ROUNDING)


def _misfit(path: str, need: str) -> ValueError:
    return ValueError(f"{path} does not fit the model: it must {need}")
