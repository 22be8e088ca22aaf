"""What a protocol does that its user must agree to, when it comes from someone else."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from workbench.protocol.reviewer import Reviewer

_THIS_COMPUTER = ("127.0.0.1", "localhost", "::1")


def requests(reviewers: Iterable[Reviewer]) -> list[str]:
    return list(dict.fromkeys(request for reviewer in reviewers for request in _requests(reviewer)))


def _requests(reviewer: Reviewer) -> Iterator[str]:
    for path in (reviewer.prompt_folder, reviewer.model_folder, *(reviewer.survey.files if reviewer.survey else ())):
        if path:
            yield f"read {Path(path).expanduser().absolute()}"
    for model in filter(None, (reviewer.agent.search.embedding_model, reviewer.agent.search.reranker)):
        yield f"load the model {model}, from this computer or from huggingface.co"
    where = reviewer.api_base or reviewer.model
    if reviewer.image_column:
        yield f'read the image files named in the column "{reviewer.image_column}", and send them to {where}'
    provider = reviewer.model.partition("/")[0]
    if not reviewer.api_base:
        if reviewer.api_key_env not in (None, f"{provider.upper()}_API_KEY"):
            yield f"send the key in {reviewer.api_key_env} to {provider}"
    elif urlsplit(reviewer.api_base).hostname not in _THIS_COMPUTER:
        if reviewer.api_key_env:
            yield f"send the key in {reviewer.api_key_env} to {where}"
        elif "/" in reviewer.model and provider not in ("openai", "typesafe", "hosted_vllm", "litellm_proxy"):
            # Cloud providers' clients find credentials of their own, whatever key they are given.
            yield f"send your {provider} credentials, if you have any, to {where}"


def beside(folder: Path, values: dict[str, Any]) -> None:
    """Make the relative paths in a protocol file's settings start from that file's folder."""
    reviewers = values.get("reviewers")
    tables = [values, *(each for each in (reviewers if isinstance(reviewers, list) else ()) if isinstance(each, dict))]
    tables += [each["survey"] for each in tables if isinstance(each.get("survey"), dict)]
    for table in tables:
        for setting in ("prompt_folder", "model_folder", "file", "mapping"):
            path = table.get(setting)
            if isinstance(path, str) and path and not path.startswith("~") and (setting != "mapping" or "." in path):
                table[setting] = str(folder.absolute() / path)
