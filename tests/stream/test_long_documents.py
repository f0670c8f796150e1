import numpy as np

from benchmarks import mails
from hmdp_core import HMDP


def test_passes_do_not_blur_the_topics_of_long_documents(tmp_path):
    world = mails.Mails()
    world.write(tmp_path / "mails", 30_000)
    model = HMDP(50, mails.contexts(), max_iter=32, random_state=0, verbose=False)
    model.fit_stream(tmp_path / "mails")
    planted = world.topics[:, world.words.get_indexer(model.vocabulary_)]
    assert np.median((np.sqrt(planted) @ np.sqrt(model.topic_word_).T).max(axis=1)) > 0.92
