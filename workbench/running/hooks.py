"""A reviewer's on_start, on_finish and on_error. They only watch: a hook that fails loses no review."""

import asyncio
from collections.abc import Callable
from copy import deepcopy
from typing import Any

from workbench.reviewing import user_code
from workbench.reviewing.brief import Brief


async def fire(brief: Brief, hook: str, warn: Callable[[str], None], *arguments: Any) -> None:
    function = brief.code.get(getattr(brief.reviewer, hook) or "")
    if function is None:
        return
    copies = [argument if isinstance(argument, Exception) else deepcopy(argument) for argument in arguments]
    try:
        await asyncio.wait_for(user_code.call(function, *copies), brief.reviewer.timeout)
    except Exception as error:  # noqa: BLE001 - the user's own code
        warn(f'The {hook} hook of reviewer "{brief.reviewer.name}" raised {type(error).__name__}. No review was lost.')
