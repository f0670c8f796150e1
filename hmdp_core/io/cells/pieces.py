"""Cut the text of times into date, clock and zone. Each has few distinct values to parse."""

import re
from collections import defaultdict

import numpy as np
import pandas as pd
import pyarrow as pa

# These match a cell's *shape*, in which every digit is 0. A column has few shapes.
_UNIX = re.compile(rb"(?P<unix>0{9,10})(?:\.|$|(?=000(?:\.0)?$))(?P<fraction>0{0,6})[0.]*")
_DATE = re.compile(
    rb"""(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?\ +)?+
    (?P<date>0+(?P<gap>[-/.\\ ])\ ?0+(?P=gap)\ ?0+ | 0{8} | 0000(?:[-/]00?)? | 00?[-/.]0000
      | [a-z.]+\ +00?(?=\ 0.*[a-z].*\ 0000$)
      | (?=.*[a-z\x80-\xff])\D*0+(?:[^0:]+0+ | | (?:[^0:]+0+){2})\D*?)(?:\.0)?
    (?:(?:t|,?\ +(?:at\ |-\ )?|(?<=0{8})(?=0{6}(?!0)))
      (?P<clock>00?:00?:00?|0{5,6}|(?:00?:00?|0{1,4})(?![.,]0))(?:[.,](?P<fraction>0{1,6})0*)?
      (?:\ ?(?P<half>[ap])\.?m\.?)?\ *(?P<zone>[a-z]{1,5})??\ ?
      (?:(?P<offset>[-+]00?(?::?00)?)(?:\ utc|\ \([a-z ]+\))?)?(?P<year>\ 0000)?)?""",
    re.VERBOSE,
)
_LONGEST = 120  # bytes
_SHAPE_OF_BYTE = np.frombuffer(re.sub(rb"\d", b"0", bytes(range(256)).lower()), np.uint8)


def pieces_of(spelt: pd.Series) -> dict[str, pa.Array]:
    """Each row's text for the groups above, or "". A group that no row has is left out.

    >>> {name: text[0].as_py() for name, text in pieces_of(pd.Series(["1 May 2020 9:30"])).items()}
    {'clock': '9:30', 'date': '1 May 2020'}
    """
    cells = pa.table([spelt.fillna("")], ["x"])[0].cast(pa.large_string()).combine_chunks()
    _, borders, content = cells.buffers()
    masked = pa.py_buffer(_SHAPE_OF_BYTE[np.frombuffer(content or b"", np.uint8)])
    shapes = pa.Array.from_buffers(
        pa.large_binary(), len(cells), [None, borders, masked], offset=cells.offset
    ).dictionary_encode()
    spans: dict[str, np.ndarray] = defaultdict(lambda: np.zeros((len(shapes.dictionary), 2), int))
    for code, shape in enumerate(shapes.dictionary.to_pylist()):
        if len(shape) <= _LONGEST and (match := _UNIX.fullmatch(shape) or _DATE.fullmatch(shape)):
            for name in filter(match.group, match.re.groupindex.keys() - {"gap"}):
                spans[name][code] = match.span(name)
    starts = np.frombuffer(borders, np.int64)[cells.offset :][: len(cells), None]
    pieces, every_other = {}, np.arange(0, 2 * len(cells), 2)
    for name in sorted(spans):
        ends = pa.py_buffer(spans[name].take(shapes.indices, axis=0) + starts)
        cut = pa.Array.from_buffers(pa.large_string(), 2 * len(cells) - 1, [None, ends, content])
        pieces[name] = cut.take(every_other)
    return pieces
