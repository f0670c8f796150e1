"""The package declares what it imports, and runs where it can write nothing of its own."""

import ast
import os
import re
import shutil
import subprocess
import sys
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from commands import posts
from declared import ALL, CORE, EXTRAS, minimum
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from hmdp_core import plots

ROOT = Path(__file__).parents[1]
SOURCES = sorted((ROOT / "hmdp_core").rglob("*.py"))
# Colab's runtime 2026.01, from github.com/googlecolab/backend-info. Later ones are newer.
COLAB = """
    dask==2025.12.0 ipython==7.34.0 jinja2==3.1.6 joblib==1.5.3 llvmlite==0.43.0 matplotlib==3.10.0
    narwhals==2.15.0 networkx==3.6.1 numba==0.60.0 numpy==2.0.2 pandas==2.2.2 pyarrow==18.1.0
    python-dateutil==2.9.0.post0 regex==2025.11.3 scikit-learn==1.6.1 scipy==1.16.3
    filelock==3.20.3 snowballstemmer==3.0.1 threadpoolctl==3.6.0 tqdm==4.67.1 typer==0.21.1
    tzdata==2025.3
"""


def names(requirements):
    return {canonicalize_name(one.name) for one in requirements}


def libraries(nodes):
    """The distributions that these statements import. One that is absent keeps its own name."""
    modules = set()
    for node in nodes:
        if isinstance(node, ast.Import):
            modules |= {alias.name.partition(".")[0] for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and not node.level:
            modules.add(node.module.partition(".")[0])
    known = packages_distributions()
    modules -= {*sys.stdlib_module_names, "hmdp_core"}
    return {canonicalize_name(known.get(module, [module])[0]) for module in modules}


def test_the_package_declares_what_it_imports_and_no_more():
    trees = [ast.parse(path.read_text("utf-8")) for path in SOURCES]
    at_once = libraries(node for tree in trees for node in tree.body)
    ever = libraries(node for tree in trees for node in ast.walk(tree))
    optional = [one for extra in EXTRAS.keys() - {"book", "test"} for one in EXTRAS[extra]]
    assert at_once - names(CORE) == set()
    assert ever - names(CORE + optional) == set()
    assert names(CORE) - ever == {"pystemmer"}  # snowballstemmer imports it


@pytest.mark.parametrize("requirement", ALL, ids=lambda one: one.name)
def test_the_pins_meet_each_requirement(requirement):
    pins = map(Requirement, (ROOT / "requirements.txt").read_text().splitlines())
    pinned = [[*pin.specifier][0].version for pin in pins if names([pin]) == names([requirement])]
    assert pinned and all(version in requirement.specifier for version in pinned)


def test_no_minimum_replaces_a_library_of_colab():
    colab = dict(pin.split("==") for pin in COLAB.split())
    for one in CORE + EXTRAS["chapters"] + EXTRAS["dask"]:
        if version := colab.get(canonicalize_name(one.name)):
            assert Version(minimum(one)) <= Version(version), one


def test_a_diagram_names_the_extra_that_it_needs(monkeypatch):
    monkeypatch.setitem(sys.modules, "daft", None)
    with pytest.raises(ImportError, match=r"hmdp-core\[chapters\]"):
        plots.bayesian_network({"z": (1, 1)}, [])


def test_one_place_decides_whether_kernels_are_cached():
    asking = [path.name for path in SOURCES if re.search(r"\bcache=", path.read_text("utf-8"))]
    assert asking == ["compiling.py"]


@pytest.fixture
def run_read_only(tmp_path):
    """Runs a script on a copy of the package, and gives the caches that it left anywhere.

    Root ignores permissions, so files stand where the caches' folders would be made.
    """
    site, work, temporary = (tmp_path / name for name in ("site", "work", "temporary"))
    copy = site / "hmdp_core"
    shutil.copytree(ROOT / "hmdp_core", copy, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copytree(ROOT / "data/natural_earth", copy / "data/natural_earth")
    for path in ROOT.glob("data/*.*"):
        shutil.copy(path, copy / "data")
    for path in [*copy.rglob("__init__.py")]:
        path.with_name("__pycache__").touch()
    work.mkdir(), temporary.mkdir()
    posts().to_csv(work / "posts.csv", index=False)

    def run(script, **variables):
        kept = {"PATH": os.environ["PATH"], "PYTHONPATH": site, "TMPDIR": temporary}
        script += f"\nimport hmdp_core; assert hmdp_core.__path__ == [{str(copy)!r}]"
        environment = kept | {"NUMBA_NUM_THREADS": "1", "NUMBA_CACHE_DIR": ""} | variables
        subprocess.run([sys.executable, "-c", script], cwd=work, env=environment, check=True)
        return [*tmp_path.rglob("*.nbi")]

    return run


posix = pytest.mark.skipif(os.name != "posix", reason="needs HOME and a table of users")
NO_USER = "import pwd; pwd.getpwuid = {}.__getitem__\n"
SMALL = "from hmdp_core import voting; assert voting.shapley([2, 1, 1], needed=3)[0] > 0.66"


@posix
def test_the_command_and_a_map_need_no_home(run_read_only, tmp_path):
    script = """
import pandas as pd
from hmdp_core import cli, load, plots
words = "fit posts.csv --text body --place lat,lon --topics 2 --max-iter 5 --out out"
cli.app(words.split(), standalone_mode=False)
plots.region_map(load("out/model.hmdp"), pd.read_csv("posts.csv")).figure.savefig("out/map.png")
"""
    assert run_read_only(NO_USER + script) == []
    assert {"report.html", "map.png"} <= {path.name for path in (tmp_path / "work/out").iterdir()}


@posix
def test_a_home_that_cannot_be_written_gives_no_cache(run_read_only):
    assert run_read_only(SMALL, HOME=ROOT / "LICENSE") == []


@posix
@pytest.mark.parametrize("variable", ["HOME", "NUMBA_CACHE_DIR"])
def test_a_read_only_install_uses_the_users_own_cache(run_read_only, tmp_path, variable):
    caches = run_read_only(NO_USER + SMALL, **{variable: tmp_path / "own"})
    assert caches and all(path.is_relative_to(tmp_path / "own") for path in caches)
