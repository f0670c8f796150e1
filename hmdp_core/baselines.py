"""Earlier models that the book compares against."""

import os
from collections.abc import Collection

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.spatial import KDTree
from sklearn.utils.validation import check_is_fitted

from . import evaluation
from .checks import non_negative, whole_number
from .contexts.place import coordinates
from .contexts.sphere import first_centres
from .evaluation.completion import check_shares_size
from .io.frames import as_table
from .kernels import lgta
from .models.base import TopicModel
from .models.settings import check_model_size
from .text import Counted, Documents

__all__ = ["LGTA"]

_TINY = 1e-200  # in place of a probability of 0, whose logarithm would spoil sums
_MOST_PAIRS = 10**8  # of a word and a region: 800 MB a copy


class LGTA(TopicModel):
    """Latent geographical topic analysis (Yin, Cao, Han, Zhai and Huang, 2011), fitted by EM.

    A document draws one region, and its place from the region's Gaussian. Each word comes from
    the corpus's word frequencies, or else from a topic drawn from the region's shares. The map is
    flat: degrees are used as given, so a region cannot cross the seam in the longitudes.
    ``transform`` averages the regions' shares by their posterior given the place and the words.

    The defaults were tuned on held-out place names. For the untuned model, pass ``smoothing=0``,
    ``share_smoothing=0`` and ``tol=1e-4``.

    Parameters
    ----------
    n_topics, n_regions
        There are no more regions than distinct places.
    latitude, longitude
        Columns of degrees. A document that lacks either finds its region by its words.
    background
        The probability that a word comes from the corpus's frequencies.
    smoothing, share_smoothing
        Pseudo-counts for each word of a topic, and for each topic of a region. With them, EM climbs
        the posterior, and the likelihood may fall.
    min_spread
        The least standard deviation of a region in any direction, in degrees.
    inner_iter
        The steps of PLSA's EM, for topics and shares, within each M step.
    max_iter, tol
        EM stops when the log-likelihood changes by less than ``tol`` of itself.
    stop_words, min_df, random_state, verbose
        As for ``LDA``.

    Attributes
    ----------
    topic_word_, background_word_, vocabulary_
        The topics by words, the corpus's word frequencies, and the words.
    topic_shares_
        The mean document's topic shares.
    weights_, means_, covariances_, region_topics_
        Each region's probability, Gaussian over latitude and longitude, and topic shares.
    history_
        The log-likelihood of places and words, at the start and after each iteration.

    Examples
    --------
    >>> towns = pd.DataFrame({"latitude": [50, 51, -34, -33], "longitude": [7, 8, 151, 150]})
    >>> model = LGTA(2, 2, random_state=0).fit([["rhine"] * 9] * 2 + [["surf"] * 9] * 2, towns)
    >>> sorted(model.top_words(1)[1])
    ['rhine', 'surf']
    """

    def __init__(
        self,
        n_topics: int = 10,
        n_regions: int = 30,
        *,
        latitude: str = "latitude",
        longitude: str = "longitude",
        background: float = 0.1,
        smoothing: float = 0.05,
        share_smoothing: float = 1.0,
        min_spread: float = 0.01,
        inner_iter: int = 5,
        max_iter: int = 200,
        tol: float = 1e-5,
        stop_words: str | Collection[str] | None = "english",
        min_df: int | None = None,
        random_state: int | np.random.RandomState | None = None,
        verbose: bool | None = None,
    ) -> None:
        self.n_topics = n_topics
        self.n_regions = n_regions
        self.latitude = latitude
        self.longitude = longitude
        self.background = background
        self.smoothing = smoothing
        self.share_smoothing = share_smoothing
        self.min_spread = min_spread
        self.inner_iter = inner_iter
        self.max_iter = max_iter
        self.tol = tol
        self.stop_words = stop_words
        self.min_df = min_df
        self.random_state = random_state
        self.verbose = verbose

    def _fit(self, counted: Counted, metadata: pd.DataFrame) -> None:
        counts, words = counted.counts, counted.words
        check_model_size(len(words), 0, self.n_topics)
        if len(words) * self.n_regions > _MOST_PAIRS:
            raise ValueError(
                f"{len(words):,} words, times {self.n_regions:,} regions, are past the limit of "
                f"{_MOST_PAIRS:,}; raise min_df to leave {_MOST_PAIRS // self.n_regions:,} words, "
                "or lower n_regions"
            )
        data = self._arrays(counts, metadata)
        self._start(data[0], counts.sum(axis=0))
        history: list[float] = []
        with self._progress(self.max_iter) as advance:
            while True:
                total, sizes, moments, word_counts = lgta.expected_counts(*data, self._regions())
                change = abs(total - history[-1]) if history else np.inf
                self.n_iter_, self.converged_ = len(history), change < self.tol * abs(total)
                history.append(total)
                if self.converged_ or self.n_iter_ == self.max_iter:
                    break
                self._update_regions(sizes, moments)
                self._update_topics(word_counts)
                advance(1)
        self.topic_shares_ = self.weights_ @ self.region_topics_
        self.history_ = pd.Series(history, name="log-likelihood").rename_axis("iteration")

    def topic_prior(self, metadata: pd.DataFrame | None = None) -> np.ndarray:
        """Each row's expected topic shares before any word is read. LGTA has no Dirichlet.

        Returns
        -------
        array
            Rows by topics; they sum to 1.

        Examples
        --------
        >>> from hmdp_core.baselines import LGTA
        >>> towns = pd.DataFrame({"latitude": [50, 51, -34, -33], "longitude": [7, 8, 151, 150]})
        >>> texts = [["rhine"] * 9] * 2 + [["surf"] * 9] * 2
        >>> model = LGTA(2, 2, random_state=0).fit(texts, towns)
        >>> model.top_words(1)[1][model.topic_prior(towns).argmax(axis=1)].tolist()
        ['rhine', 'rhine', 'surf', 'surf']
        """
        check_is_fitted(self)
        shape = len(as_table(metadata)), len(self.vocabulary_)
        return self.transform(sparse.csr_array(shape), metadata)

    def completion_perplexity(
        self, shown: sparse.csr_array, hidden: sparse.csr_array, metadata: pd.DataFrame | None
    ) -> float:
        """Weigh the regions by the place and the ``shown`` tokens, and score each hidden one.

        Returns
        -------
        float
            The perplexity of the hidden tokens. Lower is better.

        Examples
        --------
        >>> from hmdp_core import evaluation
        >>> from hmdp_core.baselines import LGTA
        >>> towns = pd.DataFrame({"latitude": [50, 51, -34, -33], "longitude": [7, 8, 151, 150]})
        >>> texts = [["rhine"] * 9] * 2 + [["surf"] * 9] * 2
        >>> model = LGTA(2, 2, random_state=0).fit(texts, towns)
        >>> halves = evaluation.split_tokens(model.count_words(texts))
        >>> round(model.completion_perplexity(*halves, towns), 1)
        1.1
        """
        theta = self.transform(shown, metadata)
        return evaluation.perplexity_of(hidden, self._with_background(), theta)

    def perplexity(self, documents: Documents, metadata: pd.DataFrame | None = None) -> float:
        """Perplexity by document completion, on the same halves as every other model's.

        Returns
        -------
        float
            Lower is better.

        Examples
        --------
        >>> from hmdp_core.baselines import LGTA
        >>> towns = pd.DataFrame({"latitude": [50, 51, -34, -33], "longitude": [7, 8, 151, 150]})
        >>> texts = [["rhine"] * 9] * 2 + [["surf"] * 9] * 2
        >>> model = LGTA(2, 2, random_state=0).fit(texts, towns)
        >>> round(model.perplexity(texts, towns), 1)  # 2 if the place said nothing
        1.1
        """
        halves = evaluation.split_tokens(self.count_words(documents))
        table = self._paired(documents, metadata, halves[0].shape[0])
        return self.completion_perplexity(*halves, table)

    def save(self, path: str | os.PathLike[str]) -> None:
        """A baseline has no file format, so this never returns.

        Raises
        ------
        NotImplementedError
            Always.

        Examples
        --------
        >>> from hmdp_core.baselines import LGTA
        >>> LGTA().save("towns.hmdp")
        Traceback (most recent call last):
        NotImplementedError: LGTA cannot be saved as a model file; pickle it instead
        """
        raise NotImplementedError("LGTA cannot be saved as a model file; pickle it instead")

    def _shares(self, counts: sparse.csr_array, metadata: pd.DataFrame) -> np.ndarray:
        """The regions' topic shares, averaged by their posterior given the place and the words."""
        check_shares_size(counts.shape[0], len(self.topic_word_))
        data = self._arrays(counts, metadata)
        return np.asarray(lgta.expected_shares(*data, self._regions(), self.region_topics_))

    def _check_params(self) -> None:
        super()._check_params()
        non_negative("tol", self.tol)
        whole_number("n_regions", self.n_regions, 1)
        whole_number("inner_iter", self.inner_iter, 1)
        non_negative("smoothing", self.smoothing)
        non_negative("share_smoothing", self.share_smoothing)
        if non_negative("background", self.background) >= 1:
            raise ValueError(f"background must be below 1, not {self.background!r}")
        if non_negative("min_spread", self.min_spread) < 1e-5:
            raise ValueError(f"min_spread must be at least 1e-5 degrees, not {self.min_spread!r}")

    def _arrays(
        self, counts: sparse.csr_array, metadata: pd.DataFrame | None
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        table = self._matching(metadata, counts.shape[0])
        places = coordinates(table, self.latitude, self.longitude)
        return places, counts.indptr.astype(np.int64), counts.indices.astype(np.int64), counts.data

    def _start(self, places: np.ndarray, word_totals: np.ndarray) -> None:
        """Round regions about k-means++ centres, and random topics near the background."""
        places = places[~np.isnan(places).any(axis=1)]
        if not len(places):
            raise ValueError("no document has both a latitude and a longitude")
        seed = self._draw_seed()
        distinct, repeats = np.unique(places, axis=0, return_counts=True)
        centres = first_centres(distinct, repeats.astype(float), self.n_regions, seed)
        distances, nearest = KDTree(centres).query(places)
        sizes = np.bincount(nearest)
        variances = np.maximum(np.bincount(nearest, distances**2) / sizes / 2, self.min_spread**2)
        self.weights_, self.means_ = sizes / sizes.sum(), centres
        self.covariances_ = variances[:, None, None] * np.eye(2)
        self.background_word_ = word_totals / word_totals.sum()
        noise = np.random.default_rng(seed).exponential(size=(self.n_topics, len(word_totals)))
        self.topic_word_ = _normalised(noise * self.background_word_)
        self.region_topics_ = np.full((len(centres), self.n_topics), 1 / self.n_topics)

    def _with_background(self) -> np.ndarray:
        return self.background * self.background_word_ + (1 - self.background) * self.topic_word_

    def _word_given_region(self) -> np.ndarray:
        return np.asarray(np.maximum(self._with_background(), _TINY).T @ self.region_topics_.T)

    def _regions(self) -> lgta.Regions:
        inverse = np.linalg.inv(np.linalg.cholesky(self.covariances_))
        whitening = np.array([inverse[:, 0, 0], inverse[:, 1, 0], inverse[:, 1, 1]])
        log_weights = np.log(np.maximum(self.weights_, _TINY))
        log_peaks = log_weights + np.log(whitening[0] * whitening[2] / (2 * np.pi))
        log_words = np.log(self._word_given_region())
        means = np.ascontiguousarray(self.means_.T)
        return lgta.Regions(
            log_weights, log_peaks, means, whitening, log_words, log_words.max(axis=1)
        )

    def _update_regions(self, sizes: np.ndarray, moments: np.ndarray) -> None:
        self.weights_ = sizes / sizes.sum()
        alive = moments[:, 0] > 0
        moments = moments[alive] / moments[alive, :1]
        shift = moments[:, 1:3]
        scatter = moments[:, [[3, 4], [4, 5]]] - shift[:, :, None] * shift[:, None, :]
        # Raising the small eigenvalues gives the best Gaussian that respects the floor.
        variances, axes = np.linalg.eigh(scatter)
        variances = np.maximum(variances, self.min_spread**2)
        self.means_[alive] += shift
        self.covariances_[alive] = (axes * variances[:, None, :]) @ axes.transpose(0, 2, 1)

    def _update_topics(self, word_counts: np.ndarray) -> None:
        """PLSA, in which the regions stand for documents."""
        for _ in range(self.inner_iter):
            ratios = self._word_given_region()
            np.divide(word_counts, ratios, out=ratios)
            phi, theta = (1 - self.background) * self.topic_word_, self.region_topics_
            self.topic_word_ = _normalised(phi * (ratios @ theta).T + self.smoothing)
            self.region_topics_ = _normalised(theta * (phi @ ratios).T + self.share_smoothing)


def _normalised(counts: np.ndarray) -> np.ndarray:
    """Rows that sum to 1. The floor keeps empty rows valid, and slow subnormal numbers away."""
    counts = np.maximum(counts, 1e-100, order="C")
    return np.asarray(counts / counts.sum(axis=1, keepdims=True))
