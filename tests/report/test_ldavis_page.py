"""The page of pyLDAvis in Chromium."""

import pickle
from pathlib import Path

import pytest

from hmdp_core import LDA

pyldavis = pytest.importorskip("pyLDAvis")
MARKUP = ["</script><img src=x onerror=alert(1)>", "<!--<script>", "a&amp;b\u2028'\"\\"]


@pytest.mark.parametrize("template", ["general", "simple"])
def test_words_stay_text(browser, tmp_path, template):
    documents = [MARKUP, ["vote", "law"]] * 20
    model = LDA(2, random_state=0).fit(documents).curate(names={0: MARKUP[0]})
    data = pickle.loads(pickle.dumps(model.to_pyldavis(documents, lambda_step=0.5)))
    local = {
        "d3_url": "D3_LOCAL",
        "ldavis_url": "LDAVIS_LOCAL",
        "ldavis_css_url": "LDAVIS_CSS_LOCAL",
    }
    urls = {key: Path(getattr(pyldavis.urls, name)).as_uri() for key, name in local.items()}
    pyldavis.save_html(data, str(file := tmp_path / "topics.html"), template_type=template, **urls)
    with browser.new_context(offline=True) as context:
        page, events = context.new_page(), []
        page.on("dialog", lambda dialog: (events.append(dialog), dialog.dismiss()))
        page.on("pageerror", lambda one: events.append(one))
        page.goto(file.as_uri())
        assert not page.locator("img").count()
        words = page.locator("text.terms")
        words.first.hover(timeout=10_000)
        assert set(words.all_text_contents()) == {*MARKUP, "vote", "law"}
        page.get_by_text("Next Topic").click()
        assert not page.locator("img").count() and not events
