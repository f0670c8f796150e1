"""Each saved field is spoilt in turn, and must be refused by name."""

import re
from copy import copy, deepcopy
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from streams import A_TENTH, mails, new_model

from hmdp_core import load
from hmdp_core.io.archive import read_archive, write_archive
from hmdp_core.stream import checkpoint

FILES = sorted(Path(__file__).parent.glob("*.hmdp"))
NOT_FITTED = "version|params|vocabulary|curation|max_df|settings"
NEVER_READ = r"visits|\.size$|mass|aside_share|first_words|evidence|cycles|brevity"  # of version 4
POSITIVE = r"alpha|beta|gamma|delta|strength|priors\.pi0|global_prior|\.eta|kappas_|base"
SIGNED = r"score|correction|gains|variation|eigenmap_\.1|spans_|seeding\.\d\.3"


def fields(tree, path=()):
    """The paths of all arrays and numbers. The first item stands for a long list."""
    if isinstance(tree, dict | list):
        long = isinstance(tree, list) and len(tree) > 7
        for key in tree if isinstance(tree, dict) else range(1 if long else len(tree)):
            yield from fields(tree[key], (*path, key))
    elif isinstance(tree, np.ndarray | int | float) and not isinstance(tree, bool):
        name = ".".join(map(str, path))
        if not re.search(f"{NOT_FITTED}|{NEVER_READ}", name):
            yield name, path, tree


def spoilt(name, value, rng):
    def with_one(number):
        array = np.array(value, float if isinstance(number, float) and whole else None)
        array.flat[rng.integers(array.size)] = number
        return array if array.ndim else array.item()

    whole = np.asarray(value).dtype.kind != "f"
    yield from map(with_one, [np.inf, -np.inf])
    if "history" not in name:  # a corpus of one word has no perplexity
        yield with_one(np.nan)
    yield "many"
    if not re.search(SIGNED, name) and np.asarray(value).dtype.kind != "u":
        yield with_one(-2)
    if re.search(r"links_|parents_|sets_|closed|own_words\.[045]", name):
        yield with_one(10**6)
    if re.search(POSITIVE, name) and "trace" not in name:
        yield with_one(0)
    if re.search("pi0|global_prior|topic_word|topic_shares|zeta$|weights|clusters$", name):
        yield value * 2
    if np.ndim(value):
        yield value[None]
        yield value[1:] if len(value) > 1 else np.repeat(value, 2, axis=0)
    else:
        yield [value, value]


def spoilt_trees(tree):
    """Each with a pattern for the field's name."""
    rng = np.random.default_rng(0)
    for name, path, value in fields(tree):
        for wrong in spoilt(name, value, rng):
            branch = twin = deepcopy(tree)
            for key in path[:-1]:
                branch = branch[key]
            branch[path[-1]] = wrong
            yield twin, re.sub(r"(\.\d+)+$", "", name), f"{name} = {wrong!r:.60}"


def unnoticed(cases, read):
    missed = []
    for number, (tree, name, case) in enumerate(cases):  # noqa: B007
        try:
            read(tree)
            missed.append(case)
        except ValueError as error:
            # Of two fields whose lengths differ, either may be the wrong one.
            named = name in str(error) or re.search(r"must have \d+ (edges|nodes)", str(error))
            if not named or "damaged" not in str(error):
                missed.append(f"{case}: {error}")
    assert number > 30
    return missed


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_a_model_file(file, monkeypatch):
    def read(tree):
        monkeypatch.setattr("hmdp_core.models.loading.read_archive", lambda _: tree)
        load(file)

    read(read_archive(file))
    assert unnoticed(spoilt_trees(read_archive(file)), read) == []


def test_a_checkpoint(tmp_path, monkeypatch):
    def keep(self, folds):
        write(self, folds)
        if folds.average is not None:
            seen.append(folds)
            raise KeyboardInterrupt

    def read(tree):
        monkeypatch.setattr(checkpoint, "read_archive", lambda _: tree)
        kept, state = checkpoint.Checkpoint(tmp_path), seen[0].state
        try:
            kept.open(tree["settings"], 0)
            for state_of in (partial(kept.resume, tree["data"]), kept.result):
                state_of(state.graph, len(state.statistics.words))
            kept.restore(copy(seen[0]))
        finally:
            kept.abandon()

    def fit():
        new_model().fit_stream(mails(), checkpoint=tmp_path, sample_tokens=A_TENTH)

    seen, write = [], checkpoint.Checkpoint.keep
    monkeypatch.setattr(checkpoint.Checkpoint, "keep", keep)
    monkeypatch.setattr(checkpoint, "_WORK_A_WRITE", 0)
    with pytest.raises(KeyboardInterrupt):
        fit()
    tree = read_archive(tmp_path / checkpoint.NAME)
    tree["sample"]["statistics"]["words"] = (words := tree["sample"]["statistics"]["words"])[1:]
    write_archive(tmp_path / checkpoint.NAME, tree)
    with pytest.raises(ValueError, match="damaged: sample.statistics.words .*start afresh"):
        fit()
    tree["sample"]["statistics"]["words"] = words
    tree["result"] = deepcopy(tree["sample"])
    read(deepcopy(tree))
    assert unnoticed(spoilt_trees(tree), read) == []
