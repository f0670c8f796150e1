import pytest
from commands import succeeds
from reading import settle, simulated


@pytest.fixture(scope="session")
def fitted(tmp_path_factory):
    """The results for the simulated posts."""
    folder = tmp_path_factory.mktemp("fitted")
    simulated().to_csv(file := folder / "posts.csv", index=False)
    options = "--text body --topics 4 --timeline time --category desk --place lat,lon".split()
    succeeds("fit", file, *options, "--out", folder / "out")
    return folder / "out"


@pytest.fixture
def visit(request):
    """Opens a report. Any error, dialogue or request to a network fails the test."""
    events, pages = [], []

    def open_page(folder, engine="chromium", width=1200, scheme="light", **options):
        options["viewport"] = {"width": width, "height": 900}
        if engine == "chromium":
            context = request.getfixturevalue("browser").new_context(color_scheme=scheme, **options)
        else:
            context = request.getfixturevalue("firefox")(scheme).new_context(**options)
        pages.append(page := context.new_page())
        page.set_default_timeout(20_000)
        page.on("console", lambda message: message.type == "error" and events.append(message))
        page.on("pageerror", lambda event: events.append(event))
        page.on("dialog", lambda event: events.append(event))
        page.on("request", lambda one: one.url.startswith("http") and events.append(one))
        page.goto((folder if folder.is_file() else folder / "report.html").as_uri())
        settle(page)
        return page

    yield open_page
    for page in pages:
        page.context.close()
    assert not events
