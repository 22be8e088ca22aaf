"""How a run is told to stop, and why a review is left for later."""

import asyncio
import threading
import time


class Deferred(Exception):
    """This review stays pending: the run is stopping, its reviewer is paused, or the budget is spent."""


class Control:
    """Set from any thread. After `stopping` no call starts; after `abandoning` none is waited for."""

    def __init__(self) -> None:
        self.stopping = threading.Event()
        self.abandoning = threading.Event()

    async def sleep(self, seconds: float) -> None:
        """Wait, unless the run stops meanwhile."""
        end = time.monotonic() + seconds
        while not self.stopping.is_set() and (left := end - time.monotonic()) > 0:
            await asyncio.sleep(min(left, 0.1))
        if self.stopping.is_set():
            raise Deferred
