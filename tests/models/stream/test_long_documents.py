import numpy as np

from benchmarks import mails
from hmdp_core import HMDP
from hmdp_core.models.stream import passes


def test_long_steps_are_undone_where_they_blur_the_topics(tmp_path, monkeypatch):
    world = mails.Mails()
    world.write(tmp_path / "mails", 30_000)

    def overlap():
        model = HMDP(50, mails.contexts(), max_iter=32, random_state=0, verbose=False)
        model.fit_stream(tmp_path / "mails")
        planted = world.topics[:, world.words.get_indexer(model.vocabulary_)]
        return np.median((np.sqrt(planted) @ np.sqrt(model.topic_word_).T).max(axis=1))

    assert overlap() > 0.92
    monkeypatch.setattr(passes, "LONG_DOCUMENT", np.inf)
    assert overlap() < 0.92
