"""The embedded reviewers: they rank records by likeness to the inclusion criteria, and do not reason."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.stats import rankdata
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, TfidfVectorizer
from sklearn.linear_model import LogisticRegression

from workbench.storage.reviews import Answer

Vector = NDArray[np.float64]

# Shares of the ranking. Likeness is weak evidence, so only the far ends vote, and never with a 1 or a 5.
_EXCLUDE_BELOW = 0.22
_INCLUDE_ABOVE = 0.95
_FEWEST_TO_VOTE = 30
_TOP = 20
_NEGATION = re.compile(r"\b(?:not|no|non|without|excluding|except|never)\b[^,;.()]*", re.I)


def query(include: Sequence[str]) -> str:
    """The inclusion criteria without negated phrases: "must not use PET" would rank PET studies first."""
    positive = ". ".join(_NEGATION.sub(" ", text).strip() for text in include)
    return positive if re.search(r"\w{3}", positive) else ". ".join(include)


def standardise(values: Vector) -> Vector:
    spread = values.std()
    return (values - values.mean()) / spread if spread > 1e-12 else np.zeros_like(values)


def likeness(texts: Sequence[str], criteria: str, vectors: NDArray[np.float32] | None = None) -> Vector:
    """One number a text. `vectors` holds the embedding of the criteria, and then that of each text."""
    try:
        words = TfidfVectorizer(stop_words="english", sublinear_tf=True, dtype=np.float32).fit_transform(
            [criteria, *texts]
        )
    except ValueError:  # no word in any text
        return np.zeros(len(texts))
    score = standardise((words[1:] @ words[0].T).toarray().ravel().astype(float))
    features: Any = words[1:]
    if vectors is not None:
        score = score + standardise((vectors[1:] @ vectors[0]).astype(float))
        features = sparse.hstack([features, sparse.csr_matrix(vectors[1:])], format="csr")
    top = min(_TOP, len(texts) // 10)
    if top < 3 or not score.any():
        return score
    # Treat the best matches as includes, to learn the words that the criteria did not use.
    order = np.argsort(-score, kind="stable")
    bottom = order[len(order) // 2 :]
    model = LogisticRegression(class_weight="balanced", max_iter=200)
    model.fit(features[np.concatenate([order[:top], bottom])], [1] * top + [0] * len(bottom))
    return score + standardise(model.decision_function(features))


def answers(texts: Sequence[str], criteria: str, vectors: NDArray[np.float32] | None = None) -> list[Answer]:
    score = likeness(texts, criteria, vectors)
    shares = (rankdata(score) - 0.5) / len(texts)
    wanted = _words(criteria)
    basis = "meaning and wording" if vectors is not None else "wording"
    found = []
    for text, share in zip(texts, shares.tolist(), strict=True):
        votes = len(texts) >= _FEWEST_TO_VOTE
        evaluation = 2 if votes and share < _EXCLUDE_BELOW else 4 if votes and share > _INCLUDE_ABOVE else 3
        shared = ", ".join(sorted(wanted & _words(text))) or "none"
        reasoning = (
            f"Closer in {basis} to the inclusion criteria than {int(share * 100)}% of the records. "
            f"Words shared with them: {shared}. This is a ranking by similarity, not reasoning."
        )
        found.append(Answer({"evaluation": evaluation, "reasoning": reasoning}, evaluation, share))
    return found


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w{3,}", text.lower())).difference(ENGLISH_STOP_WORDS)
