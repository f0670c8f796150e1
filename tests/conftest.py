import os
import shutil
from functools import cache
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


def program(variable, *names):
    """A browser, which must be on the PATH or named by the variable."""
    found = os.environ.get(variable) or next(filter(None, map(shutil.which, names)), None)
    if found is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{names[0]} is not installed")
    return found


@pytest.fixture(scope="module")
def playwright():
    with sync_playwright() as driver:
        yield driver


@pytest.fixture(scope="module")
def browser(playwright):
    found = program("CHROMIUM", "chromium", "chromium-browser", "google-chrome")
    return playwright.chromium.launch(executable_path=found, args=QUIET)


@pytest.fixture(scope="module")
def firefox(playwright):
    """Gives a Firefox for a theme. A stock build cannot change it for one page."""
    found = program("FIREFOX", "firefox-esr", "firefox")

    @cache
    def launched(scheme):
        theme = {"layout.css.prefers-color-scheme.content-override": int(scheme == "light")}
        return playwright.firefox.launch(
            channel="moz-firefox", executable_path=found, firefox_user_prefs=theme
        )

    return launched
