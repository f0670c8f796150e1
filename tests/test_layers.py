"""Imports point down the list of layers in the manual, and never in a circle."""

import ast
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "hmdp_core"
LAYERS = [
    {"cli", "report", "promoss"},
    {"plots", "notebook", "topic_counts"},
    {"models", "baselines"},
    {"analysis"},
    {"stream"},
    {"inference"},
    {"evaluation", "voting"},
    {"contexts", "text"},
    {"io", "datasets"},
    {"checks"},
    {"kernels"},
]
DEPTH = {part: depth for depth, layer in enumerate(LAYERS) for part in layer}
MODULES = {
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__"): path
    for path in sorted(PACKAGE.rglob("*.py"))
}


def nodes(module):
    return ast.walk(ast.parse(MODULES[module].read_text("utf-8")))


def imported(module):
    """The modules that it imports, also inside functions or only for annotations."""
    package = module if MODULES[module].stem == "__init__" else module.rpartition(".")[0]
    for node in nodes(module):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), package)
            for name in (f"{source}.{alias.name}" for alias in node.names):
                if name != "hmdp_core.__version__":
                    yield name if name in MODULES else source


def part_of(module):
    """Names such as HMDP come through the top of the package, from the models."""
    return f"{module}.models".split(".")[1]


IMPORTS = {module: set(imported(module)) for module in MODULES}


def modules_of(part):
    return [module for module in MODULES if module != "hmdp_core" and part_of(module) == part]


def test_every_part_has_a_layer():
    assert set(map(part_of, MODULES)) == set(DEPTH)


@pytest.mark.parametrize("part", DEPTH)
def test_imports_point_down(part):
    for module in modules_of(part):
        for target in IMPORTS[module] & MODULES.keys():
            assert DEPTH[part_of(target)] >= DEPTH[part], (module, target)


def test_no_modules_import_each_other_in_a_circle():
    TopologicalSorter(IMPORTS).prepare()


@pytest.mark.parametrize("part", ["inference", "kernels"])
def test_the_arithmetic_knows_no_data_frame(part):
    for module in modules_of(part):
        assert "pandas" not in {target.partition(".")[0] for target in IMPORTS[module]}, module


@pytest.mark.parametrize("part", ["analysis", "stream", "inference"])
def test_no_estimator_is_passed_down(part):
    """That would need no import. It would show in the names of an estimator's fitted state."""
    names = {
        node.attr
        for module in modules_of("models")
        for node in nodes(module)
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
        if node.attr != node.attr.strip("_")
    }
    assert {"fitted_", "topic_word_", "_reader"} <= names
    for module in modules_of(part):
        for node in nodes(module):
            if isinstance(node, ast.Attribute) and ast.unparse(node.value) != "self":
                assert node.attr not in names, (module, ast.unparse(node))
