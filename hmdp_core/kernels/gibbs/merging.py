"""Whether two topics predict their tokens any better than one topic would."""

import numpy as np

from ..compiling import kernel


@kernel(error_model="numpy")
def log_gain(
    documents: np.ndarray,
    words: np.ndarray,
    sides: np.ndarray,
    alpha: np.ndarray,
    beta: float,
    n_words: int,
) -> float:
    """Σ log (p₀ + p₁) / p, where each token is predicted from those before it.

    p₀ and p₁ are the Gibbs weights of the two topics, and p is that of their union. ``sides`` says
    which of the two each token has, and ``alpha`` is their prior for each token. The tokens of a
    document must follow each other.
    """
    in_word, totals, in_document = np.zeros((n_words, 2)), np.zeros(2), np.zeros(2)
    gain, smoothing = 0.0, n_words * beta
    for token in range(len(words)):
        if token and documents[token] != documents[token - 1]:
            in_document[0] = in_document[1] = 0
        word, apart, asked, used, size = words[token], 0.0, 0.0, beta, smoothing
        for side in range(2):
            wanted = in_document[side] + alpha[token, side]
            apart += wanted * (in_word[word, side] + beta) / (totals[side] + smoothing)
            asked, used, size = asked + wanted, used + in_word[word, side], size + totals[side]
        gain += np.log(apart * size / (asked * used))
        in_document[sides[token]] += 1
        in_word[word, sides[token]] += 1
        totals[sides[token]] += 1
    return gain
