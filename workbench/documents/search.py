"""Finding passages: by keyword and by meaning, fused by rank, and reranked if that is asked for."""

import re
import threading
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from workbench.documents.passages import index, searchable
from workbench.errors import ModelError
from workbench.models.embedder import Embedder, Reranker
from workbench.protocol.agent import PassageSearch
from workbench.running.local import cached_vectors
from workbench.storage import documents, passages
from workbench.storage.database import Database
from workbench.storage.documents import Document

MOST_EMBEDDED = 1000  # passages. A wider search is by keyword alone, or its first answer would take minutes
_FUSION = 60  # the usual constant of reciprocal rank fusion
_COMMON = frozenset(
    re.findall(r"\w+", "a an and are as at be by did do does for from how in is it of on or the to was were what with")
)
_loading = threading.Lock()


class Passage(NamedTuple):
    document: Document
    page: int
    start: int
    end: int
    text: str


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", searchable(text).lower())


@lru_cache(maxsize=3)
def _loaded(load: Callable[[str], Any], name: str) -> Any:
    return load(name)


class Searcher:
    def __init__(self, database: Database, settings: PassageSearch, warn: Callable[[str], None]) -> None:
        self._database = database
        self._settings = settings
        self._warn = warn
        self._unavailable: set[type] = set()

    def search(self, query: str, among: Sequence[Document]) -> list[Passage]:
        settings = self._settings
        named = {document.id: document for document in among if not document.problem}
        if not named or not (words := _words(query)):
            return []
        synonyms = self._synonyms(words)
        terms = ([word for word in words if word not in _COMMON] or words)[:40] + synonyms
        wanted = max(settings.results, settings.candidates)
        ids = self._passage_ids(list(named))
        by_meaning = settings.semantic and len(ids) <= MOST_EMBEDDED
        with self._database.read() as connection:
            rankings = [passages.matching(connection, terms, ids, wanted)]
            rows = passages.load(connection, ids if by_meaning else rankings[0])
        found = {key: Passage(named[row[0]], *row[1:]) for key, row in rows.items()}
        if found and by_meaning and (embedder := self._model(Embedder, settings.embedding_model, "by meaning")):
            vectors = np.array(cached_vectors(self._database, embedder, [each.text for each in found.values()]))
            closeness = vectors @ embedder.embed([" ".join([query, *synonyms])])[0]
            rankings.append(np.array(list(found))[np.argsort(-closeness, kind="stable")[:wanted]].tolist())
        scores: dict[int, float] = defaultdict(float)
        for ranking in rankings:
            for rank, key in enumerate(ranking):
                scores[key] += 1 / (_FUSION + rank)
        best = [found[key] for key in sorted(scores, key=lambda key: -scores[key])[:wanted]]
        if best and settings.rerank and (reranker := self._model(Reranker, settings.reranker, "with reranking")):
            best.sort(key=lambda passage: -reranker.score(query, passage.text))
        return best[: settings.results]

    def _synonyms(self, words: list[str]) -> list[str]:
        asked = f" {' '.join(words)} "
        groups = ([" ".join(_words(term)) for term in group] for group in self._settings.synonyms)
        used = (group for group in groups if any(f" {term} " in asked for term in group))
        return [term for group in used for term in group if term and f" {term} " not in asked]

    def _passage_ids(self, document_ids: list[int]) -> list[int]:
        """Documents are cut to the default size when they are attached, and to any other on first use."""
        size = self._settings.passage_size
        with self._database.read() as connection:
            uncut = passages.uncut(connection, document_ids, size)
        for document_id in uncut:
            with self._database.write() as connection:
                if passages.uncut(connection, [document_id], size):
                    index(connection, document_id, documents.pages(connection, document_id), size)
        with self._database.read() as connection:
            return passages.ids(connection, document_ids, size)

    def _model(self, kind: type[Embedder] | type[Reranker], name: str, purpose: str) -> Any:
        with _loading:
            if kind not in self._unavailable:
                try:
                    return _loaded(kind.named, name)
                except ModelError as error:
                    self._unavailable.add(kind)
                    self._warn(f"{error} Documents were searched, but not {purpose}.")
        return None
