"""Telling from a provider's error what went wrong, whichever exception LiteLLM chose for it."""

import re
import time
from collections.abc import Collection, Iterator
from email.utils import parsedate_to_datetime

from workbench.errors import ProtocolError
from workbench.models.exchange import CallFailed

_QUOTA = re.compile(r"insufficient[_ ](quota|credits?|funds|balance)|credit balance|budget has been exceeded", re.I)
_BILLING = re.compile(r"exceeded your current quota|billing_hard_limit", re.I)
_TOO_LONG = re.compile(
    r"context[_ ](length|window|size)|ContextWindowExceeded|prompt is too long|too many tokens|request too large", re.I
)
_FILTERED = re.compile(r"content[_ ]?(filter|policy|management)|requires moderation|input was flagged", re.I)
_BAD_KEY = re.compile(r"(invalid|incorrect)[_ ](x-)?api[_ -]?key|api[_ ]key[_ ](not valid|invalid)", re.I)
_NO_MODEL = re.compile(
    r"model_not_found|(invalid|unknown|no such) model|not a valid model|model\W.{0,80}(not found|does not exist)", re.I
)
_NEVER_CONNECTED = ("ClientConnectorError", "ClientConnectorDNSError", "ConnectionRefusedError", "gaierror")
_DROPPED = ("ServerDisconnectedError", "ClientPayloadError", "ClientOSError", "ReadError", "RemoteProtocolError")
_SYNONYMS = {"response_format": ("json_schema", "structured output", "response format", "output_format")}


def classify(error: Exception, parameters: Collection[str], secrets: Collection[str]) -> CallFailed:
    """`parameters` are those of the request that could be left out."""
    chain = list(_chain(error))
    kinds = {kind.__name__ for link in chain for kind in type(link).__mro__}
    status = getattr(error, "status_code", None)
    full = f"{getattr(error, 'message', '') or error} {getattr(error, 'body', '') or ''}"
    message = redact(_plain(str(getattr(error, "message", "") or error)), secrets)[:400]
    wait = _retry_after(error)

    if kinds.intersection(_NEVER_CONNECTED):
        reason = next(link for link in chain if type(link).__name__ in _NEVER_CONNECTED or link is chain[-1])
        return CallFailed("unreachable", redact(str(reason), secrets)[:200])
    if status == 408 or "TimeoutError" in kinds or "Timeout" in kinds:
        return CallFailed("timeout", message, wait)
    if kinds.intersection(_DROPPED):
        return CallFailed("dropped", message)
    # Gemini words a passing rate limit as an exceeded quota, but then says when to retry.
    if status == 402 or _QUOTA.search(full) or (_BILLING.search(full) and "retry" not in full.lower()):
        return CallFailed("quota", message)
    if status == 413 or (_TOO_LONG.search(full) and (status != 429 or "too large" in full.lower())):
        return CallFailed("too_long", message)
    if status == 429:
        return CallFailed("rate_limit", message, wait)
    if _FILTERED.search(full):
        return CallFailed("content_filter", message)
    if status in (401, 403) or _BAD_KEY.search(full):
        return CallFailed("bad_key", message)
    if status in (400, 404, 422) or "UnsupportedParamsError" in kinds:
        if _NO_MODEL.search(full) and "param" not in message.lower():
            return CallFailed("unknown_model", message)
        for name in parameters:
            if any(re.search(rf"\b{re.escape(word)}", full, re.I) for word in (name, *_SYNONYMS.get(name, ()))):
                return CallFailed("bad_request", message, parameter=name)
    if status in (404, 405):
        return CallFailed("unknown_model", message)
    if isinstance(status, int) and 400 <= status < 500 and status != 409:
        return CallFailed("bad_request", message)
    return CallFailed("server_error", message, wait)


def no_key(reviewer: str, variables: Collection[str]) -> ProtocolError:
    return ProtocolError(
        f'Reviewer "{reviewer}" has no API key. Set the environment variable {" or ".join(variables)}, '
        "or type the key into the app."
    )


def redact(text: str, secrets: Collection[str]) -> str:
    """Providers echo keys in their errors, whole or half masked."""
    for secret in secrets:
        text = text.replace(secret, "[key]")
    return re.sub(r"\b(sk-|AIza)[\w*.-]{8,}|(?<=[?&]key=)\S+|(?<=Bearer )\S+", "[key]", text)


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    for _ in range(12):
        if error is None:
            return
        yield error
        error = error.__cause__ or error.__context__


def _plain(message: str) -> str:
    message = message.partition("Traceback (most recent call last)")[0]
    return " ".join(re.sub(r"^(\s*(litellm\.)?\w+(Error|Exception|Timeout)\b\s*[:-]?)+", "", message).split())


def _retry_after(error: Exception) -> float | None:
    # Where the headers are depends on the route: on LiteLLM's error, or on the one that it was made from.
    found = [getattr(error, "litellm_response_headers", None)]
    found += [getattr(getattr(link, "response", None), "headers", None) for link in _chain(error)]
    pairs = (pair for headers in found if headers for pair in headers.items())
    value = next((str(value) for name, value in pairs if name.lower() == "retry-after"), None)
    if value is None:
        return None
    try:
        seconds = float(value)
    except ValueError:
        try:
            seconds = parsedate_to_datetime(value).timestamp() - time.time()
        except ValueError:
            return None
    return seconds if seconds >= 0 else None
