"""Plate diagrams."""

from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise
from typing import Any, cast

from matplotlib.axes import Axes


def bayesian_network(
    nodes: Mapping[str, tuple[float, float]],
    paths: Sequence[str],
    plates: Mapping[str, Sequence[float]] | None = None,
    *,
    observed: Collection[str] = (),
    fixed: Collection[str] = (),
) -> Axes:
    """A plate diagram, drawn by daft; it needs the extra ``chapters``.

    ``nodes`` maps a symbol in TeX to its position. A path such as ``"a b c"`` gives the arrows from
    a to b and from b to c. ``plates`` maps a label to left, bottom, width and height.
    ``observed`` nodes are shaded, and ``fixed`` ones are dots.

    Returns
    -------
    Axes
        Those of a new figure.

    Examples
    --------
    >>> import matplotlib.pyplot as plt
    >>> ax = bayesian_network({"z": (1, 1), "w": (2, 1)}, ["z w"], observed=["w"])
    >>> [text.get_text() for text in ax.texts]
    ['$z$', '$w$']
    >>> plt.close()
    """
    try:
        import daft
    except ImportError as error:
        raise ImportError('this needs daft-pgm: pip install "hmdp-core[chapters]"') from error

    pgm = daft.PGM(grid_unit=1.75, node_unit=1.15, dpi=110)
    for name, (x, y) in nodes.items():
        pgm.add_node(name, f"${name}$", x, y, observed=name in observed, fixed=name in fixed)
    for path in paths:
        for parent, child in pairwise(path.split()):
            pgm.add_edge(parent, child)
    for label, box in (plates or {}).items():
        pgm.add_plate(box, label=label)
    ax: Any = pgm.render()
    ax.figure.set_layout_engine("none")
    return cast(Axes, ax)
