"""Which records are likeliest to be included: from the criteria at first, then from what people decide."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.svm import LinearSVC

from workbench.reviewing.similarity import Vector, standardise

Rows: TypeAlias = NDArray[np.intp]
Words: TypeAlias = Any  # a CSR matrix: the criteria's row, and then one for each record

_BUCKETS = 2**21
_CHUNK = 1000
_C = 0.11
_TOP = 20
_MOST_EXAMPLES = 3000  # of each class, which bounds the time and memory of a retrain
_EXCLUDES_PER_INCLUDE = 20  # that many excludes teach about as much as one include
_GROWTH = 25  # a replay retrains whenever it has read another 25th of what it had


class Settings(NamedTuple):
    """One set for all reviews. benchmarks/learning.py --select chooses it."""

    include_weight: float = 3.0  # of all the includes together, against all the excludes
    meaning_weight: float = 0.5  # of the embedding, against the words
    patience: float = 2.0  # includes found by the time that decisions count as much as the criteria
    presumed: int = 100  # unread records drawn at random and taken as excludes, as most of them are


DEFAULTS = Settings()


def weigh_words(criteria: str, texts: Iterable[str]) -> Words:
    """TF-IDF of words and pairs of words. Hashed, since a vocabulary of pairs would outweigh the matrix."""
    hasher = HashingVectorizer(
        ngram_range=(1, 2),
        stop_words="english",
        n_features=_BUCKETS,
        alternate_sign=False,
        norm=None,
        dtype=np.float32,
    )
    rest = chain([criteria], texts)
    chunks = []
    frequency = np.zeros(_BUCKETS, dtype=np.int64)
    while batch := list(islice(rest, _CHUNK)):
        chunks.append(hasher.transform(batch))
        frequency += np.bincount(chunks[-1].indices, minlength=_BUCKETS)
    rarity = (1 + np.log((1 + sum(chunk.shape[0] for chunk in chunks)) / (1 + frequency))).astype(np.float32)
    # A term of one text alone says nothing about any other.
    shared = np.flatnonzero(frequency > 1)
    for number, chunk in enumerate(chunks):
        chunk.data = (1 + np.log(chunk.data)) * rarity[chunk.indices]
        lengths = np.sqrt(np.asarray(chunk.multiply(chunk).sum(axis=1)).ravel())
        chunk.data /= np.repeat(lengths, np.diff(chunk.indptr))
        chunks[number] = chunk[:, shared]
    return sparse.vstack(chunks, format="csr")


class Ranker:
    """Orders one set of records, which it knows by position. `vectors` has the same rows as `words`."""

    def __init__(
        self, words: Words, vectors: NDArray[np.float32] | None = None, *, seed: int = 0, settings: Settings = DEFAULTS
    ) -> None:
        self._words = words
        self._settings = settings
        self._seed = seed
        self.size: int = words.shape[0] - 1
        # Ties and samples follow this, because the order of a file may give its labels away.
        self._shuffled = np.random.default_rng(seed).permutation(self.size)
        self._has_criteria = bool(words[0].nnz)
        self._meaning = np.zeros((self.size + 1, 0), dtype=np.float32)
        if vectors is not None and self.size:
            # The records of one search share a topic; what tells them apart is left when that is taken away.
            self._meaning = vectors - vectors[1:].mean(axis=0)
            lengths = np.sqrt(np.einsum("ij,ij->i", self._meaning, self._meaning))
            self._meaning *= (settings.meaning_weight / np.maximum(lengths, 1e-6))[:, None]
        self._likeness = self._from_criteria(vectors) if self._has_criteria else np.zeros(self.size)

    def order(self, labels: Mapping[int, bool], scores: Vector | None = None) -> Rows:
        """Every position, likeliest first. `scores` are the reviewers', from 0 to 1, and NaN where there is none."""
        opinion = _centred(scores, self.size)
        known = np.full(self.size, -1)
        known[list(labels)] = list(labels.values())
        includes, excludes, unread = (self._shuffled[known[self._shuffled] == value] for value in (1, 0, -1))
        score = standardise(self._likeness + standardise(opinion))
        against = np.concatenate([excludes[:_MOST_EXAMPLES], unread[: min(self._settings.presumed, len(unread) // 2)]])
        # The criteria stand as one include, so that excludes teach something before any is found.
        towards = np.append(includes[:_MOST_EXAMPLES], np.full(int(self._has_criteria), -1))
        if labels and len(towards) and len(against):
            learned = self._fit(towards, against, opinion, self._settings.include_weight)
            taught = len(includes) + len(excludes) / _EXCLUDES_PER_INCLUDE
            trust = self._settings.patience / (self._settings.patience + taught)
            score = trust * score + (1 - trust) * learned
        return self._sorted(score)

    def _sorted(self, score: Vector) -> Rows:
        return self._shuffled[np.argsort(-score[self._shuffled], kind="stable")]

    def _from_criteria(self, vectors: NDArray[np.float32] | None) -> Vector:
        score = standardise((self._words @ self._words[0].toarray().ravel())[1:].astype(float))
        if vectors is not None:
            score = score + standardise((vectors[1:] @ vectors[0]).astype(float))
        top = min(_TOP, self.size // 10)
        if top >= 3:
            # Treat the best matches as includes, to learn the words that the criteria did not use.
            order = self._sorted(score)
            score = score + self._fit(order[:top], order[self.size // 2 :][:_MOST_EXAMPLES], np.zeros(self.size), 1)
        return standardise(score)

    def _fit(self, includes: Rows, excludes: Rows, opinion: Vector, include_weight: float) -> Vector:
        """A linear SVM's standardised score for every record. Position -1 is the criteria."""
        rows = np.concatenate([includes, excludes]) + 1
        opinion = np.append(0.0, opinion)
        dense = np.column_stack([self._meaning[rows], opinion[rows]])
        features = sparse.hstack([self._words[rows], sparse.csr_matrix(dense)], format="csr")
        included = np.arange(len(rows)) < len(includes)
        weights = np.where(included, include_weight / len(includes), 1 / len(excludes))
        model = LinearSVC(C=_C, dual=True, tol=1e-2, random_state=self._seed % 2**32)
        model.fit(features, included, sample_weight=weights / weights.mean())
        of_words, of_meaning, of_opinion = np.split(model.coef_[0].astype(np.float32), [self._words.shape[1], -1])
        score = self._words @ of_words + self._meaning @ of_meaning + opinion * of_opinion
        return standardise(score[1:])


def _centred(scores: Vector | None, size: int) -> Vector:
    """A record that no reviewer has scored counts as average."""
    if scores is None or np.isnan(scores).all():
        return np.zeros(size)
    centred: Vector = np.nan_to_num(scores - np.nanmean(scores))
    return centred


def replay(ranker: Ranker, labels: Mapping[int, bool], scores: Vector | None = None) -> Iterator[int]:
    """The labelled positions as a person would be given them. A label is looked at once its record is read."""
    unread = np.zeros(ranker.size, dtype=bool)
    unread[list(labels)] = True
    read: dict[int, bool] = {}
    while unread.any():
        order = ranker.order(read, scores)
        for position in order[unread[order]][: max(1, len(read) // _GROWTH)].tolist():
            yield position
            unread[position] = False
            read[position] = labels[position]


def read_to_find(included: Iterable[bool], includes: int, percent: int = 95) -> int:
    """How many records had been read when this share of the includes, rounded up, was found."""
    wanted = math.ceil(includes * percent / 100)
    hits = (count for count, hit in enumerate(included, 1) if hit)
    return next(islice(hits, wanted - 1, None))


def wss95(included: Sequence[bool]) -> float:
    """Work saved over sampling: the share left unread at 95% recall, less the 5% that chance would leave."""
    return 0.95 - read_to_find(included, sum(included)) / len(included)
