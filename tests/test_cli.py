import os
import subprocess
import sys
import zipfile
from pathlib import Path

import numba
import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from hmdp_core import HMDP, datasets, load, report
from hmdp_core.cli import app


def python(script, **options):
    return subprocess.run(
        [sys.executable, "-c", script], check=True, capture_output=True, text=True, **options
    ).stdout


def test_the_wheel_runs_the_demo_outside_the_checkout(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=Path(__file__).parents[1], check=True)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "site")
    script = (
        "from hmdp_core import cli; print(cli.__file__); "
        "cli.app(['demo', '--out', 'out', '--topics', '8'])"
    )
    printed = python(script, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(tmp_path / "site")})
    assert printed.startswith(str(tmp_path / "site"))

    out, news = tmp_path / "out", datasets.health_news()
    assert sorted(path.name for path in out.iterdir()) == sorted(report.RESULTS)
    model, shares = load(out / "model.hmdp"), pd.read_csv(out / "doc_topics.csv", index_col=0)
    np.testing.assert_allclose(shares, model.transform(news["text"], news), atol=1e-6)
    weights = pd.read_csv(out / "context_weights.csv", index_col="context")["weight"]
    assert weights.sum() == pytest.approx(1, abs=1e-5) and weights.idxmax() == "outlet"
    importance = pd.read_csv(out / "importance.csv", index_col="context")
    assert importance["share"].idxmax() == "outlet" and importance["share_lower"].min() > 0
    assert "ebola" in set(pd.read_csv(out / "topics.csv")["word"])
    assert "ebola" in (out / "report.html").read_text("utf-8")


def test_earlier_results_are_kept(tmp_path):
    (tmp_path / "topics.csv").write_text("mine")
    result = CliRunner().invoke(app, ["demo", "--out", str(tmp_path)])
    assert result.exit_code == 1 and "--overwrite" in result.output
    assert (tmp_path / "topics.csv").read_text() == "mine"


def test_heavy_libraries_load_only_on_use():
    script = (
        "import sys; from hmdp_core.cli import app; app(['fit', '--help'], standalone_mode=False); "
        "print({'numba', 'pandas', 'numpy'} & {*sys.modules})"
    )
    assert python(script).endswith("set()\n")
    assert (
        python("import sys; from hmdp_core import HMDP; print('matplotlib' in sys.modules)")
        == "False\n"
    )


def test_a_fit_says_once_that_it_compiles_unless_it_is_to_be_quiet(capsys):
    for verbose, times in [(None, 1), (False, 0)]:
        with HMDP(verbose=verbose)._progress(None):
            for _ in range(2):
                numba.njit(lambda: 0)()
        assert capsys.readouterr().err.count("Compiling the samplers") == times


def test_a_second_process_compiles_nothing():
    script = """
import pandas as pd
from numba.core import event
from hmdp_core import HMDP, Place
table = pd.DataFrame({"text": ["aa bb", "cc dd"] * 50, "x": range(100)}).assign(y=1.0)
with event.install_recorder("numba:compile") as compiled:
    HMDP(2, [Place("y", "x")]).fit(table["text"], table).perplexity(table["text"], table)
print(len(compiled.buffer))
"""
    python(script)
    assert python(script) == "0\n"
