"""Sparing LiteLLM work whose result we never read. It is most of the CPU time of a run.

These reach below LiteLLM's documented surface, so each is skipped if a release no longer has what it needs.
"""

import datetime
import uuid
from contextlib import suppress
from typing import Any

from workbench.models.runtime import litellm, prepares_inline

_NO_NETWORK_TO_PREPARE = ("openai", "anthropic", "openrouter", "hosted_vllm", "litellm_proxy")


def lighten(provider: str, arguments: dict[str, Any], priced_by_us: bool) -> dict[str, Any]:
    """The arguments for one call. Use them in the same task."""
    prepares_inline.set(provider in _NO_NETWORK_TO_PREPARE)
    with suppress(AttributeError):
        litellm.utils.is_internal_call.set(True)  # no payload is built for logging callbacks
    if priced_by_us:
        with suppress(AttributeError, TypeError):
            rules, now = litellm.utils.Rules(), datetime.datetime.now()
            call = arguments | {"litellm_call_id": str(uuid.uuid4())}
            logger, call = litellm.utils.function_setup("acompletion", rules, now, **call)
            logger.response_cost_calculator = lambda *args, **kwargs: None
            return dict(call, litellm_logging_obj=logger)
    return arguments
