"""pandas writes 3 as 3.0 wherever the column has a missing value."""

from itertools import combinations

import pandas as pd
import pytest

from hmdp_core import Category, Network, Ordinal, Tags
from hmdp_core.voting.columns import ids


def table(*values):
    return pd.DataFrame({"x": values})


def test_only_a_final_point_zero_is_ignored():
    context = Category("x").fit(table("3", "3.0", "2.0", "01001", "1001", "1.1", "1.10"))
    assert context.levels_ == ["01001", "1.1", "1.10", "1001", "2.0", "3"]
    found = context.groups(table("3.0", "2", 2.0, "1001.0", "01001.0", "3.00", "1.10", None))
    assert found.tolist() == [6, 5, 5, 4, -1, 6, 3, 0]
    context._extend(table("2", "1001.0"))
    assert len(context.levels_) == 6


def test_an_older_model_with_both_spellings_keeps_both():
    context = Category("x")
    context.levels_ = ["3", "3.0"]
    assert context.groups(table("3.0", "3")).tolist() == [2, 1]


def test_orders_and_links_take_either_spelling():
    order = Ordinal("x", levels=[2, 1]).fit(table("1.0", "2.0", "1"))
    assert order.groups(table("2.0", "2", "1.0", None, "7")).tolist() == [1, 1, 2, 0, -1]
    links = Network("x", {"2.0": ["1.0"]}, own_cluster=False).fit(table("1", "2"))
    assert links.graph().toarray().tolist() == [[1, 0, 0], [0, 1, 0], [0, 1, 0]]


def test_contexts_and_ids_agree_on_what_is_the_same():
    column = table("Zo\u00eb", "Zoe\u0308", "7", " 7.0", "7.00", "07", "zo\u00eb")
    expected = [0, 0, 1, 1, 1, 2, 3]
    assert pd.factorize(Category("x").fit(column).groups(column))[0].tolist() == expected
    assert pd.factorize(ids(column["x"])[0])[0].tolist() == expected
    decomposed = Category("x").fit(column[1:2])
    assert decomposed.groups(column[:2]).tolist() == [1, 1]


@pytest.mark.parametrize("context", [Category("x"), Tags("x")])
def test_no_level_takes_a_label_that_is_ours(context):
    column = table("(missing)", "(unseen)", '"(missing)"', None)
    labels = context.fit(column).labels()
    assert labels == ["(missing)", '"(missing)"', '"(missing)" 2', '"(unseen)"']
    assert context.groups(column).tolist() == [2, 3, 1, 0]


def test_lists_of_tags_are_no_category():
    with pytest.raises(ValueError, match=r"lists 8 tags.*--tags .Tags in Python"):
        Category("x").fit(table(*map(";".join, combinations("abcdefgh", 2))))
    crossed = [f"{land};{age}" for land in "abcdefgh" for age in range(8)]
    assert len(Category("x").fit(table(*crossed)).levels_) == 64
