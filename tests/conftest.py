import os
import shutil
from importlib.util import find_spec

import numba
import pytest
from playwright.sync_api import sync_playwright

QUIET = ["--disable-background-networking", "--disable-component-update"]


def pytest_collection_modifyitems(items):
    for item in items:
        if item.get_closest_marker("threads") and numba.config.NUMBA_NUM_THREADS < 2:
            item.add_marker(pytest.mark.skip(reason="on one thread it could not fail"))
        if "pyldavis" in item.name and not find_spec("pyLDAvis"):
            item.add_marker(pytest.mark.skip(reason="pyLDAvis is not installed"))


@pytest.fixture(scope="module")
def browser():
    """Chromium, which must be on the PATH or named by $CHROMIUM."""
    found = (shutil.which(name) for name in ("chromium", "chromium-browser", "google-chrome"))
    program = os.environ.get("CHROMIUM") or next(filter(None, found), None)
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)
