"""Calling a user's Python function, plain or async, without holding up the calls in flight."""

import asyncio
import inspect
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

_THREADS = ThreadPoolExecutor(8, thread_name_prefix="workbench-code")


async def call(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    result = await asyncio.get_running_loop().run_in_executor(_THREADS, partial(_guarded, function, *args, **kwargs))
    return await result if inspect.isawaitable(result) else result


def _guarded(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    try:
        return function(*args, **kwargs)
    except (SystemExit, StopIteration) as error:  # one would end the event loop, and the other never arrive
        raise RuntimeError(repr(error)) from error
