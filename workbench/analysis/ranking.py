"""Which records are likeliest to be included: from the criteria at first, then from what people decide."""

import math
import threading
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, HashingVectorizer
from sklearn.svm import LinearSVC

from workbench.reviewing.similarity import Vector, standardise

Rows: TypeAlias = NDArray[np.intp]
Words: TypeAlias = Any  # a CSR matrix: the criteria's row, and then one for each record

_STEM = r"\b(\w{2,6})\w*"  # a word's first six letters, so that "randomised" meets "randomization"
_BUCKETS = 2**21
_CHUNK = 1000
_C = 0.11
_TOP = 20
_SCORES_WEIGHT = 0.25  # small, or the includes that the reviewers missed would come last
_MOST_EXAMPLES = 3000  # of each class, drawn at random, which bounds the time and memory of a retrain
_EXCLUDES_PER_INCLUDE = 20  # that many excludes teach about as much as one include
_GROWTH = 25  # a replay retrains whenever it has read another 25th of what it had
# liblinear has one random generator for all threads, so the desk could disturb a seeded replay.
_FITTING = threading.Lock()


class Settings(NamedTuple):
    """One set for all reviews. benchmarks/learning.py --select chooses it."""

    include_weight: float = 1.0  # of all the includes together, against all the excludes
    meaning_weight: float = 0.15  # of the embedding, against the words
    patience: float = 3.0  # includes found by the time that decisions count as much as the criteria


DEFAULTS = Settings()


def weigh_words(criteria: str, texts: Iterable[str]) -> Words:
    """TF-IDF of stems and pairs of stems. Hashed, since a vocabulary of pairs would outweigh the matrix."""
    hasher = HashingVectorizer(
        ngram_range=(1, 2),
        token_pattern=_STEM,
        n_features=_BUCKETS,
        alternate_sign=False,
        norm=None,
        dtype=np.float32,
    )
    # Small words tell kinds of abstract apart, but in the criteria they would match by accident.
    wanted = " ".join(word for word in criteria.lower().split() if word not in ENGLISH_STOP_WORDS)
    rest = chain([wanted], texts)
    chunks = []
    frequency = np.zeros(_BUCKETS, dtype=np.int64)
    while batch := list(islice(rest, _CHUNK)):
        chunks.append(hasher.transform(batch))
        frequency += np.bincount(chunks[-1].indices, minlength=_BUCKETS)
    rarity = (1 + np.log((1 + sum(chunk.shape[0] for chunk in chunks)) / (1 + frequency))).astype(np.float32)
    # A term of one record alone says nothing about any other.
    shared = np.union1d(np.flatnonzero(frequency > 1), chunks[0][0].indices)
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
        includes, excludes = (self._shuffled[known[self._shuffled] == value] for value in (1, 0))
        score = standardise(self._likeness + standardise(opinion))
        # Until there are both classes, the criteria stand as an include and the worst matches as excludes.
        towards = includes if len(includes) else np.full(int(self._has_criteria), -1)
        against = excludes if len(excludes) else self._worst(score, known < 0)
        if labels and len(towards) and len(against):
            learned = self._fit(towards, against, opinion, self._settings.include_weight)
            taught = len(includes) + len(excludes) / _EXCLUDES_PER_INCLUDE
            trust = self._settings.patience / (self._settings.patience + taught)
            score = trust * score + (1 - trust) * learned
        return self._sorted(score)

    def _sorted(self, score: Vector) -> Rows:
        return self._shuffled[np.argsort(-score[self._shuffled], kind="stable")]

    def _worst(self, score: Vector, among: NDArray[np.bool_]) -> Rows:
        """The lower half of the ranking, shuffled."""
        lower = np.zeros(self.size, dtype=bool)
        lower[self._sorted(score)[self.size // 2 :]] = True
        worst: Rows = self._shuffled[(lower & among)[self._shuffled]]
        return worst

    def _from_criteria(self, vectors: NDArray[np.float32] | None) -> Vector:
        score = standardise((self._words @ self._words[0].toarray().ravel())[1:].astype(float))
        if vectors is not None:
            score = score + standardise((vectors[1:] @ vectors[0]).astype(float))
        top = min(_TOP, self.size // 10)
        if top >= 3 and score.any():
            # Treat the best matches as includes, to learn the words that the criteria did not use.
            worst = self._worst(score, np.ones(self.size, dtype=bool))
            score = score + self._fit(self._sorted(score)[:top], worst, np.zeros(self.size), 1)
        return standardise(score)

    def _fit(self, includes: Rows, excludes: Rows, opinion: Vector, include_weight: float) -> Vector:
        """A linear SVM's standardised score for every record. Position -1 is the criteria."""
        includes, excludes = includes[:_MOST_EXAMPLES], excludes[:_MOST_EXAMPLES]
        rows = np.concatenate([includes, excludes]) + 1
        opinion = np.append(0.0, opinion) * _SCORES_WEIGHT
        dense = np.column_stack([self._meaning[rows], opinion[rows]])
        features = sparse.hstack([self._words[rows], sparse.csr_matrix(dense)], format="csr")
        included = np.arange(len(rows)) < len(includes)
        weights = np.where(included, include_weight / len(includes), 1 / len(excludes))
        model = LinearSVC(C=_C, dual=True, tol=1e-2, random_state=self._seed % 2**32)
        with _FITTING:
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
