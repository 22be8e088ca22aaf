"""Making LiteLLM, which is most of the CPU time of a run, do less, and do the rest ahead of time.

These reach below LiteLLM's documented surface, so each is skipped if a release no longer has what it needs.
"""

import datetime
import os
import uuid
from collections.abc import Awaitable, Callable
from contextlib import suppress
from contextvars import ContextVar
from typing import Any

from workbench.models.runtime import litellm, prepares_inline

_NO_NETWORK_TO_PREPARE = ("openai", "anthropic", "openrouter", "hosted_vllm", "litellm_proxy")
_SKIP_SDK = "EXPERIMENTAL_OPENAI_BASE_LLM_HTTP_HANDLER"
_NEED_SDK = ("OPENAI_ORGANIZATION", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID")  # only it sends these as headers

Hook = Callable[[], Awaitable[None]]
_skips_sdk = ContextVar("skips_sdk", default=False)
_before_post: ContextVar[Hook | None] = ContextVar("before_post", default=None)


def _install() -> None:
    """Both changes act on our own calls only: the program around us may use LiteLLM too."""
    handler = litellm.llms.custom_httpx.http_handler.AsyncHTTPHandler
    post, setting = handler.post, litellm.main.get_secret_bool

    async def hooked_post(*args: Any, **kwargs: Any) -> Any:
        if hook := _before_post.get():
            await hook()
        return await post(*args, **kwargs)

    def our_setting(name: str, *args: Any, **kwargs: Any) -> Any:
        return (name == _SKIP_SDK and _skips_sdk.get()) or setting(name, *args, **kwargs)

    handler.post, litellm.main.get_secret_bool = hooked_post, our_setting


with suppress(AttributeError):
    _install()


def lighten(provider: str, arguments: dict[str, Any], priced_by_us: bool, before_post: Hook) -> dict[str, Any]:
    """The arguments for one call. Use them in the same task.

    Some routes await `before_post` between preparing the request and sending it. The others never call it.
    """
    plain = provider in _NO_NETWORK_TO_PREPARE
    prepares_inline.set(plain)
    _before_post.set(before_post if plain else None)  # elsewhere, a signature could expire during the wait
    # The OpenAI SDK adds a third to the CPU time of a call. LiteLLM's own client sends the same body.
    _skips_sdk.set(provider == "openai" and not ("organization" in arguments or any(map(os.getenv, _NEED_SDK))))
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
