"""A hard cap on what one run spends."""

import asyncio
import string

from workbench.models.exchange import Request
from workbench.running.control import Deferred

_LETTERS = string.ascii_letters.encode()
_PER_IMAGE = 50_000  # the dearest providers count about this many tokens for a large one
_PER_QUESTION = 200  # what a decision service adds of its own


def most_tokens(text: str) -> int:
    """More tokens than a tokenizer makes of this text: about twice the usual count for English."""
    raw = text.encode()
    other = len(raw.translate(None, _LETTERS + b" "))
    # Digits, signs and other scripts can cost a token a byte. The constant is for the chat template.
    return other + (len(raw) - other) // 3 + 100


def most_input(request: Request, text: str) -> int:
    if images := request.images:
        return most_tokens(request._replace(messages=request.readable()).text()) + images * _PER_IMAGE
    return most_tokens(text) + (_PER_QUESTION * len(request.decision["questions"]) if request.decision else 0)


class Budget:
    """Each call reserves the most that it could cost, and settles for what it did cost."""

    def __init__(self, cap: float | None) -> None:
        self.cap = cap
        self.spent = 0.0
        self.exhausted = False
        self._reserved = 0.0
        self._in_flight = 0
        self._turn = asyncio.Lock()
        self._settled = asyncio.Event()

    async def reserve(self, amount: float) -> None:
        if self.cap is None or not amount:
            return
        async with self._turn:
            while self.spent + self._reserved + amount > self.cap:
                if not self._in_flight:
                    self.exhausted = True
                    raise Deferred
                self._settled.clear()
                await self._settled.wait()
            self._reserved += amount
            self._in_flight += 1

    def settle(self, amount: float, cost: float | None) -> None:
        """A call whose cost is unknown may have been charged in full."""
        if self.cap is None or not amount:
            return
        self._in_flight -= 1
        self._reserved = self._reserved - amount if self._in_flight else 0.0
        self.spent += amount if cost is None else cost
        self._settled.set()
