"""LiteLLM, set up once, and the one event loop that all its calls run on. Importing this takes seconds."""

import asyncio
import atexit
import gc
import logging
import os
import threading
import warnings
from collections.abc import Callable, Coroutine
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import ContextVar
from functools import cache, partial
from typing import Any, TypeVar

# Read at import: without them LiteLLM downloads its price list and loads any .env file that it finds.
os.environ.setdefault("LITELLM_LOCAL_MODEL_COST_MAP", "True")
os.environ.setdefault("LITELLM_MODE", "PRODUCTION")

import litellm as _litellm

litellm: Any = _litellm
litellm.suppress_debug_info = True
litellm.telemetry = False
# Its log lines can hold keys and records. Every error reaches the ledger anyway.
logging.getLogger("LiteLLM").setLevel(logging.CRITICAL + 1)
warnings.filterwarnings("ignore", message="Pydantic serializer warnings")

T = TypeVar("T")
_lock = threading.Lock()
# Set by a call whose route prepares its request without touching the network.
prepares_inline = ContextVar("prepares_inline", default=False)


class _Executor(ThreadPoolExecutor):
    """LiteLLM prepares each request on another thread, where it can only fight the loop for the interpreter."""

    def submit(self, work: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        if not (prepares_inline.get() and isinstance(work, partial)):  # name look-ups come this way too
            return super().submit(work, *args, **kwargs)
        done: Future[T] = Future()
        try:
            done.set_result(work(*args, **kwargs))
        except Exception as error:  # noqa: BLE001 - handed to whoever awaits the future
            done.set_exception(error)
        return done


@cache
def _loop() -> asyncio.AbstractEventLoop:
    # A loop per run leaks sockets, and two at once break LiteLLM's logging worker.
    loop = asyncio.new_event_loop()
    loop.set_default_executor(_Executor(thread_name_prefix="workbench-models"))
    gc.freeze()  # or each full collection walks LiteLLM's million objects
    threading.Thread(target=loop.run_forever, name="workbench-models", daemon=True).start()
    atexit.register(_close, loop)
    return loop


def _close(loop: asyncio.AbstractEventLoop) -> None:
    async def wind_up() -> None:
        await litellm.close_litellm_async_clients()
        others = asyncio.all_tasks() - {asyncio.current_task()}
        for task in others:
            task.cancel()
        await asyncio.gather(*others, return_exceptions=True)

    logging.getLogger("asyncio").setLevel(logging.CRITICAL)
    closing = asyncio.run_coroutine_threadsafe(wind_up(), loop)
    try:
        closing.exception(timeout=2)
    except TimeoutError:
        closing.cancel()


def submit(work: Coroutine[Any, Any, T]) -> Future[T]:
    with _lock:
        loop = _loop()
    return asyncio.run_coroutine_threadsafe(work, loop)
