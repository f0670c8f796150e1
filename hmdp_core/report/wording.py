"""Numbers, lists and long texts, as the report and the command put them."""


def counted(number: int, noun: str) -> str:
    """A number with its noun.

    >>> counted(1, "topic"), counted(2000, "topic")
    ('1 topic', '2,000 topics')
    """
    return f"{number:,} {noun if number == 1 else noun + 's'}"


def percent(share: float) -> str:
    """A small share gets a further digit, as in the charts.

    >>> percent(0.25), percent(0.0004), percent(0)
    ('25.0%', '0.04%', '0%')
    """
    return f"{share:.{1 + (share < 0.01)}%}" if share >= 5e-5 else "0%"


def points(change: float) -> str:
    """A change in a share, in percentage points.

    >>> points(0.25), points(-0.000123)
    ('+25.0', '-0.012')
    """
    return f"{100 * change:+.1f}" if abs(change) >= 0.01 else f"{100 * change:+#.2g}"


def listed(items: list[str]) -> str:
    """Items as a sentence lists them.

    >>> listed(["a"]), listed(["a", "b", "c"])
    ('a', 'a, b and c')
    """
    return " and ".join([", ".join(items[:-1]), items[-1]] if len(items) > 1 else items)


def shortened(text: object, length: int) -> str:
    """Text on one line, cut to ``length`` characters.

    >>> shortened("flu\\n shots", 20), shortened("flu shots", 5)
    ('flu shots', 'flu…')
    """
    whole = str(text)
    line = " ".join(whole[: 20 * length].split())
    cut = len(line) > length or len(whole) > 20 * length
    return line[: length - 1].rstrip() + "…" if cut else line
