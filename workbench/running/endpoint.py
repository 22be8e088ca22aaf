"""The limits of one server, shared by the reviewers that use it."""

import asyncio
import time
from collections.abc import Callable, Sequence

from workbench.protocol import Reviewer
from workbench.running.control import Control, Deferred

_LONGEST_HOLD = 5.0  # seconds between tries while rate limited, unless the server asks for more


class Endpoint:
    """Lets requests start, first come first served, within the strictest of its reviewers' limits."""

    def __init__(self, reviewers: Sequence[Reviewer], control: Control) -> None:
        self._control = control
        self.ceiling = min(reviewer.max_concurrent_requests for reviewer in reviewers)
        self.limit = float(self.ceiling)  # halved by a rate limit, and raised again by each answer
        self._per_request = max(60 / (reviewer.requests_per_minute or float("inf")) for reviewer in reviewers)
        self._per_token = max(60 / (reviewer.tokens_per_minute or float("inf")) for reviewer in reviewers)
        self._open = 0
        self._turn = asyncio.Lock()
        self._freed = asyncio.Event()
        self._next_start = 0.0
        self._held_until = 0.0
        self._slowed_at = 0.0
        self._refusals = 0
        self.answers = 0
        self.answered_at = time.monotonic()

    async def enter(self, tokens: float, give_up: Callable[[], bool]) -> None:
        async with self._turn:
            while True:
                if give_up() or self._control.stopping.is_set():
                    raise Deferred
                if (wait := max(self._next_start, self._held_until) - time.monotonic()) > 0:
                    await self._control.sleep(min(wait, 0.5))
                elif self._open >= int(self.limit):
                    self._freed.clear()
                    await self._freed.wait()
                else:
                    break
            self._open += 1
            self._next_start = time.monotonic() + max(self._per_request, tokens * self._per_token)

    def leave(self) -> None:
        self._open -= 1
        self._freed.set()

    def answered(self, extra_tokens: float) -> None:
        """`extra_tokens` is how many more the call used than was expected when it started."""
        self.answers += 1
        self.answered_at = time.monotonic()
        self._refusals = 0
        self._next_start += max(0.0, extra_tokens) * self._per_token
        self.limit = min(self.ceiling, self.limit + 0.25)

    def rate_limited(self, sent_at: float, retry_after: float | None) -> None:
        now = time.monotonic()
        # Requests that were already in flight when we slowed down are the same news, not more of it.
        if sent_at >= self._slowed_at:
            self._slowed_at = now
            self.limit = max(1.0, self.limit / 2)
            self._refusals += 1
        backoff = min(_LONGEST_HOLD, 0.1 * 1.3 ** min(self._refusals, 20))
        self._held_until = max(self._held_until, now + (retry_after or backoff))
