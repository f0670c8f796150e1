"""The CVB0 update of a word's topic distribution q, for training and for new documents.

An *entry* is one distinct word of one document; its tokens share a row of q. Topic rows are
padded to whole lanes. Chapter 16 derives the equations.
"""

from typing import NamedTuple

import numpy as np

from .compiling import inlined, kernel
from .lanes import (
    LANES,
    UNITS,
    larger,
    load,
    prefetch,
    prefetch_to_write,
    root,
    spread,
    store,
    total,
)
from .threads import PIECES, Threads

TINY = 1e-18  # keeps products clear of subnormal numbers, which are slow

# Rows of the scratch matrix that holds one document's state.
PRIOR, COUNTS, NEW, TOTALS, MOVED, WHOLE_PRIOR, ABSENT = range(7)


class Entries(NamedTuple):
    """A count matrix in compressed rows."""

    starts: np.ndarray  # (documents + 1,) int64
    words: np.ndarray  # (entries,) int32
    counts: np.ndarray  # (entries,) float32


class Rounds(NamedTuple):
    """The order of a sweep. Within a round, documents see the topics as the round found them."""

    documents: np.ndarray  # (rounds * PIECES + 1,) first document of each piece
    by_word: np.ndarray  # (entries,) each round's entries, sorted by word
    cuts: np.ndarray  # (rounds * PIECES + 1,) pieces of by_word; no word is in two of a round


class Priors(NamedTuple):
    """What a document's prior is made of."""

    groups: np.ndarray  # (documents, contexts) rows of the next two
    shares: np.ndarray  # (groups, topics) Σ_j ζ η π^c
    echoes: np.ndarray  # (groups, topics) times a row of ratios: that document's own part
    ratios: np.ndarray  # (documents, topics) tables / π^s
    alpha: float
    by_context: np.ndarray  # (documents, contexts) tables, given the other documents' clusters
    scores: np.ndarray  # (documents,) the log-probability of each token given the others, summed
    one_table: bool  # whether a topic has at most one table in a document, as in the thesis


@inlined
def _update_entry(
    work: np.ndarray,
    word_counts: np.ndarray,
    word: int,
    q: np.ndarray,
    row: int,
    beta: float,
    weight: float,
) -> float:
    """NEW ← (n⁻_mk + α₁π^s_mk)(n⁻_kt + β b_t) / (n⁻_k + β). Returns its sum.

    A token counts ``weight`` times in the topics: 0 if they were not trained on it.
    """
    zero, smoothing, weights = spread(0), spread(beta), spread(weight)
    mass = zero
    for k in range(0, work.shape[1], LANES):
        old = load(q, row, k)
        own = old * weights
        in_document = larger(load(work, COUNTS, k) - old, zero) + load(work, PRIOR, k)
        in_topic = larger(load(word_counts, word, k) - own, zero) + smoothing
        size = larger(load(work, TOTALS, k) - own, in_topic)
        mass = mass + store(work, NEW, k, in_document * (in_topic / size))
    return total(mass)


@inlined
def _overshoot(work: np.ndarray, q: np.ndarray, row: int, mass: float, step: float) -> float:
    """NEW ← max(q + ω (NEW / mass − q), 0). Returns its sum."""
    zero, ahead, behind = spread(0), spread(np.float32(step) / mass), spread(step - 1)
    kept = zero
    for k in range(0, work.shape[1], LANES):
        moved = load(work, NEW, k) * ahead - load(q, row, k) * behind
        kept = kept + store(work, NEW, k, larger(moved, zero))
    return total(kept)


@inlined
def _accept(
    work: np.ndarray,
    q: np.ndarray,
    row: int,
    mass: float,
    count: float,
    changes: np.ndarray,
    slot: int,
) -> None:
    """q ← NEW / mass. The document's counts follow, and ``changes[slot]`` gets 1 + the difference.

    q stays one unit below 1, so that this fits in 16 bits: it is what threads pass to each other.
    """
    scale, tokens = spread(np.float32(1 - 1 / UNITS) / mass), spread(count)
    for k in range(0, work.shape[1], LANES):
        old = load(q, row, k)
        change = store(q, row, k, load(work, NEW, k) * scale) - old
        store(work, COUNTS, k, load(work, COUNTS, k) + change * tokens)
        store(changes, slot, k, change + spread(1))


@inlined
def _build_prior(work: np.ndarray, priors: Priors, document: int) -> None:
    """WHOLE_PRIOR ← π^s, and PRIOR ← α₁π^s without the document's own tables."""
    zero = spread(0)
    mass = zero
    for k in range(0, work.shape[1], LANES):
        whole = echo = zero
        for context in range(priors.groups.shape[1]):
            group = priors.groups[document, context]
            whole = whole + load(priors.shares, group, k)
            echo = echo + load(priors.echoes, group, k)
        store(work, WHOLE_PRIOR, k, whole)
        others = whole - echo * load(priors.ratios, document, k)
        mass = mass + store(work, PRIOR, k, larger(others, whole * spread(1e-6)))
    scale = spread(np.float32(priors.alpha) / total(mass))
    for k in range(0, work.shape[1], LANES):
        store(work, PRIOR, k, load(work, PRIOR, k) * scale)


@inlined
def multiply_absence(work: np.ndarray, target: int, q: np.ndarray, row: int, count: float) -> None:
    """work[target] ← work[target] (1 − q)^count, by squaring."""
    one, tiny = spread(1), spread(TINY)
    for k in range(0, work.shape[1], LANES):
        factor, product, power = one - load(q, row, k), load(work, target, k), int(count)
        while power > 1:
            if power & 1:
                product = larger(product * factor, tiny)
            factor, power = larger(factor * factor, tiny), power >> 1
        store(work, target, k, larger(product * factor, tiny))


@inlined
def _count_tables(work: np.ndarray, priors: Priors, document: int) -> None:
    """ratios ← T / π^s. T is u, or u (1 + a log((a + n/u − ½) / (a + ½))) with a = α₁π^s."""
    one, half, tiny = spread(1), spread(0.5), spread(TINY)
    for k in range(0, work.shape[1], LANES):
        tables = one - load(work, ABSENT, k)
        if not priors.one_table:
            a, if_any = (
                load(work, PRIOR, k),
                larger(load(work, COUNTS, k) / larger(tables, spread(1e-4)), one),
            )
            # log x, within 4% up to x = 1000, from y = √x.
            y = root((a + if_any - half) / (a + half))
            tables = tables * (one + a * spread(12) * (y - one) / (y + spread(4) * root(y) + one))
        store(work, NEW, k, tables)
    for context in range(priors.groups.shape[1]):
        group, given = priors.groups[document, context], spread(0)
        for k in range(0, work.shape[1], LANES):
            own = load(priors.echoes, group, k) * load(priors.ratios, document, k)
            offer = larger(load(priors.shares, group, k) - own, spread(0))
            given = given + load(work, NEW, k) * offer / larger(load(work, PRIOR, k), tiny)
        priors.by_context[document, context] = total(given) * priors.alpha
    for k in range(0, work.shape[1], LANES):
        whole = larger(load(work, WHOLE_PRIOR, k), tiny)
        store(priors.ratios, document, k, load(work, NEW, k) / whole)


@kernel(error_model="numpy")
def _update_documents(
    entries: Entries,
    priors: Priors,
    q: np.ndarray,
    word_counts: np.ndarray,
    totals: np.ndarray,
    changes: np.ndarray,
    round_start: int,
    beta: np.ndarray,
    weight: float,
    step: float,
    count_tables: bool,
    first: int,
    last: int,
) -> None:
    starts, words, counts = entries
    width = q.shape[1]
    work = np.zeros((7, width), np.float32)
    for k in range(width):
        work[TOTALS, k] = totals[k]
    for document in range(first, last):
        begin, end = starts[document], starts[document + 1]
        _build_prior(work, priors, document)
        for k in range(0, width, LANES):
            in_document = spread(0)
            for entry in range(begin, end):
                in_document = in_document + load(q, entry, k) * spread(counts[entry])
            store(work, COUNTS, k, in_document)
            store(work, ABSENT, k, spread(1))
        score = length = 0.0
        for entry in range(begin, end):
            upcoming, later = words[min(entry + 4, len(words) - 1)], min(entry + 16, len(words) - 1)
            for k in range(0, width, 2 * LANES):
                prefetch(word_counts, upcoming, k)
            for k in range(0, width, 4 * LANES):
                prefetch_to_write(q, later, k)
                prefetch_to_write(changes, min(later - round_start, len(changes) - 1), k)
            word = words[entry]
            mass = _update_entry(work, word_counts, word, q, entry, beta[word], weight)
            if count_tables:
                score, length = score + counts[entry] * np.log(mass), length + counts[entry]
            if step != 1:
                mass = _overshoot(work, q, entry, mass, step)
            _accept(work, q, entry, mass, counts[entry], changes, entry - round_start)
            if count_tables:
                multiply_absence(work, ABSENT, q, entry, counts[entry])
        if count_tables:
            _count_tables(work, priors, document)
            priors.scores[document] = score - length * np.log(max(length - 1, 0) + priors.alpha)


@kernel()
def _apply_changes(
    entries: Entries,
    by_word: np.ndarray,
    cuts: np.ndarray,
    changes: np.ndarray,
    weight: float,
    word_counts: np.ndarray,
    moved: np.ndarray,
    first: int,
    last: int,
) -> None:
    """Add a round's changes to n_kt, and set each piece's row of ``moved`` to its sum."""
    _, words, counts = entries
    width, round_start, end = changes.shape[1], cuts[0], cuts[last] - 1
    work = np.zeros((1, width), np.float32)  # threads that shared a cache line would stall
    for piece in range(first, last):
        for place in range(cuts[piece], cuts[piece + 1]):
            upcoming = by_word[min(place + 16, end)]
            for k in range(0, width, 2 * LANES):
                prefetch(changes, upcoming - round_start, k)
                prefetch_to_write(word_counts, words[upcoming], k)
            entry = by_word[place]
            word, tokens = words[entry], spread(weight * counts[entry])
            for k in range(0, width, LANES):
                change = (load(changes, entry - round_start, k) - spread(1)) * tokens
                store(word_counts, word, k, load(word_counts, word, k) + change)
                store(work, 0, k, load(work, 0, k) + change)
        for k in range(0, width, LANES):
            store(moved, piece, k, load(work, 0, k))
            store(work, 0, k, spread(0))


# fmt: off
def sweep(
    entries: Entries, rounds: Rounds, priors: Priors, q: np.ndarray, word_counts: np.ndarray,
    totals: np.ndarray, changes: np.ndarray, beta: np.ndarray, weight: float, step: float,
    count_tables: bool, threads: Threads,
) -> None:
    """Update every entry once. Overwrites q, the counts n_kt and the ``totals`` n_k + β.

    ``beta`` has β b_t for each word. ``step`` is the over-relaxation ω. With ``count_tables``, the
    ``ratios``, ``by_context`` and ``scores`` of ``priors`` are overwritten too. ``changes`` is
    scratch space with a row for each entry of the longest round.
    """
    moved, pieces = np.empty((PIECES, q.shape[1]), np.float32), np.arange(PIECES + 1)
    threads, weight, step = threads.given(changes.size), float(weight), float(step)
    for base in range(0, len(rounds.documents) - 1, PIECES):
        documents, cuts = (x[base : base + PIECES + 1] for x in (rounds.documents, rounds.cuts))
        threads.over(documents, _update_documents, entries, priors, q, word_counts, totals, changes,
                     cuts[0], beta, weight, step, count_tables)
        threads.over(pieces, _apply_changes, entries, rounds.by_word, cuts, changes, weight,
                     word_counts, moved)
        totals += moved.sum(axis=0, dtype=float)
# fmt: on


@kernel(error_model="numpy")
def fold_in(
    entries: Entries,
    word_topics: np.ndarray,
    extra: np.ndarray,
    theta: np.ndarray,
    first: int,
    last: int,
) -> None:
    """Turn these documents' ``theta``, their Dirichlet parameters, into their posterior means.

    ``word_topics`` is φ, words by padded topics, and stays fixed. ``extra`` is added to it for each
    entry, and stands for the chance that the word is from no topic.
    """
    starts, words, counts = entries
    width, n_topics = word_topics.shape[1], theta.shape[1]
    longest = 0
    for document in range(first, last):
        longest = max(longest, starts[document + 1] - starts[document])
    q = np.zeros((longest, width), np.float32)
    work = np.zeros((5, width), np.float32)
    for k in range(width):
        work[TOTALS, k] = 1
    for document in range(first, last):
        begin, length = starts[document], starts[document + 1] - starts[document]
        for k in range(n_topics):
            work[PRIOR, k] = max(theta[document, k], TINY)
        for k in range(0, width, LANES):
            store(work, COUNTS, k, spread(0))
            for row in range(length):
                store(q, row, k, spread(0))
        for _ in range(100):
            squared_change = spread(0)
            for row in range(length):
                added = extra[begin + row] + TINY
                mass = _update_entry(work, word_topics, words[begin + row], q, row, added, 0.0)
                _accept(work, q, row, mass, counts[begin + row], work, MOVED)
                for k in range(0, width, LANES):
                    change = (load(work, MOVED, k) - spread(1)) * spread(counts[begin + row])
                    squared_change = squared_change + change * change
            if total(squared_change) <= 1e-5 * length:
                break
        size = 0.0
        for k in range(n_topics):
            theta[document, k] += max(work[COUNTS, k], 0)
            size += theta[document, k]
        for k in range(n_topics):
            theta[document, k] /= size


@kernel()
def draw_topics(counts: np.ndarray, q: np.ndarray, uniforms: np.ndarray) -> np.ndarray:
    """A topic for each token, from the q of its entry."""
    topics, token = np.empty(len(uniforms), np.uint16), 0
    for entry in range(len(counts)):
        mass = 0
        for k in range(q.shape[1]):
            mass += q[entry, k]
        for _ in range(int(counts[entry])):
            target, passed, topic = uniforms[token] * mass, 0, 0
            for k in range(q.shape[1]):
                passed += q[entry, k]
                topic += passed <= target
            topics[token], token = topic, token + 1
    return topics


@kernel()
def probabilities(entries: Entries, word_topics: np.ndarray, theta: np.ndarray) -> np.ndarray:
    """Σ_k θ_mk φ_kw for each entry."""
    result = np.empty(len(entries.words))
    for document in range(len(theta)):
        for entry in range(entries.starts[document], entries.starts[document + 1]):
            probability = 0.0
            for k in range(theta.shape[1]):
                probability += theta[document, k] * word_topics[entries.words[entry], k]
            result[entry] = probability
    return result
