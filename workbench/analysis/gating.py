"""What the gates make of screening answers, worked out once for all that they cannot tell apart."""

import re
from functools import lru_cache
from typing import NamedTuple

from workbench.protocol import Gates
from workbench.reviewing import evidence

_INEXACT = re.compile(r":(0\.\d+)(?!\S)")  # a quote's similarity, as `evidence.pack` writes it


class Reading(NamedTuple):
    alike: str  # the packed evidence, the same for all that read alike
    gates: dict[str, str | None]  # the gate that stops each verdict, if one does
    failed: frozenset[str]  # criteria
    proven: frozenset[str]  # those of them that have a checked quote


class Gatekeeper:
    def __init__(self, gates: Gates) -> None:
        self._gates = gates
        self._alike = lru_cache(maxsize=8192)(self._read)
        self.read = lru_cache(maxsize=8192)(self._read_as_alike)

    def _read_as_alike(self, packed: str) -> Reading:
        # Similarities all differ, but only their side of the threshold counts.
        return self._alike(_INEXACT.sub(self._side, packed))

    def _side(self, similarity: re.Match[str]) -> str:
        return ":1.0" if float(similarity[1]) >= self._gates.quote_threshold else ":0.0"

    def _read(self, packed: str) -> Reading:
        failed = [finding for finding in evidence.findings(packed) if finding.fails]
        return Reading(
            packed,
            {verdict: evidence.gate(verdict, packed, self._gates) for verdict in ("include", "unsure", "exclude")},
            frozenset(finding.key for finding in failed),
            frozenset(finding.key for finding in failed if finding.verified(self._gates)),
        )
