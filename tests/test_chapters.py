"""nbval passes a notebook with no outputs, and one that ignores them all. These tests do not."""

import re
from pathlib import Path

import nbformat
import pytest

ROOT = Path(__file__).parents[1]
NOTEBOOKS = sorted(ROOT.glob("chapters/*/*.ipynb"))
each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


def code_cells(path):
    return [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]


def test_every_notebook_is_in_the_book():
    listed = re.findall(r"chapters/\S+", (ROOT / "_toc.yml").read_text("utf-8"))
    assert NOTEBOOKS
    assert {path.relative_to(ROOT).with_suffix("").as_posix() for path in NOTEBOOKS} <= set(listed)


@each_notebook
def test_the_outputs_are_those_of_one_whole_run(path):
    cells = code_cells(path)
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    for cell in cells:
        if re.search(r"^\s*(print|glue|plt\.show)\(", cell.source, re.MULTILINE):
            assert cell.outputs, cell.source
        for output in cell.outputs:
            assert output.output_type != "error" and output.get("name") != "stderr", cell.source


@each_notebook
def test_a_cell_whose_output_is_ignored_asserts_something(path):
    for cell in code_cells(path):
        assert "NBVAL_" not in cell.source
        tags = {tag for tag in cell.metadata.get("tags", []) if tag.startswith("nbval")}
        assert tags <= {"nbval-ignore-output"}
        if tags:
            assert re.search(r"^\s*assert ", cell.source, re.MULTILINE), cell.source
