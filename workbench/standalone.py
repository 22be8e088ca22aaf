"""Reviewing plain strings. It is an ordinary run, in a project that is thrown away afterwards."""

import asyncio
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, overload

from workbench.errors import InputError
from workbench.project import Project, queries
from workbench.protocol import Criteria, Protocol, Reviewer, outputs, templates
from workbench.reviewing import answers, prompting
from workbench.running.transcripts import Turn

Images = Sequence[str | PathLike[str]]


@dataclass
class Result:
    """What became of one string. `answer` holds the outputs of the last reviewer that read it."""

    text: str
    answer: dict[str, Any] | None
    verdict: str
    error: str
    cost_usd: float
    unpriced_calls: int
    transcript: list[Turn]


@overload
def review(reviewer: Reviewer | Protocol, texts: str = "", **options: Any) -> Result: ...
@overload
def review(reviewer: Reviewer | Protocol, texts: list[str] | tuple[str, ...], **options: Any) -> list[Result]: ...
def review(reviewer: Reviewer | Protocol, texts: str | Sequence[str] = "", **options: Any) -> Result | list[Result]:
    """One Result for a string, or a list for a list. With no text, a reviewer is given its task alone.

    The options are `criteria`, `images` (a list for each text), `previous_responses`, and those of `Project.run`.
    """
    if not isinstance(texts, str):
        return _review(reviewer, list(texts), **options)
    if "images" in options:
        options["images"] = [options["images"]]
    return _review(reviewer, [texts], **options)[0]


async def areview(reviewer: Reviewer | Protocol, texts: Any = "", **options: Any) -> Any:
    """`review` for asyncio."""
    return await asyncio.to_thread(review, reviewer, texts, **options)


def _review(
    reviewer: Reviewer | Protocol,
    texts: list[str],
    *,
    criteria: Criteria | Mapping[str, Any] | None = None,
    images: Sequence[Images] = (),
    previous_responses: str = "",
    **options: Any,
) -> list[Result]:
    import pandas as pd

    if not all(isinstance(text, str) for text in texts) or (images and len(images) != len(texts)):
        raise InputError("Give a string or a list of strings, and with images one list of them for each string.")
    if not texts:
        return []
    protocol = reviewer if isinstance(reviewer, Protocol) else Protocol(reviewers=(reviewer,))
    shown: dict[str, Any] = {"inputs": ("text",) if any(texts) else ()} | ({"image_column": "images"} if images else {})
    protocol = protocol.replace(
        criteria=criteria or protocol.criteria,
        reviewers=[_for_strings(each, shown, previous_responses) for each in protocol.reviewers],
    )
    table = {"title": [f"Text {number}" for number in range(1, len(texts) + 1)], "abstract": texts, "text": texts}
    table |= {"images": ["\n".join(map(str, each)) for each in images]} if images else {}
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        project = Project(Path(folder, "strings.db"))
        project.import_records(
            pd.DataFrame(table), keep_duplicates=True, title_column="title", abstract_column="abstract"
        )
        options.setdefault("show_progress", len(texts) > 1)
        progress = project.run(protocol, **options)
        return [_result(project, number, text, " ".join(progress.messages)) for number, text in enumerate(texts, 1)]


def _for_strings(reviewer: Reviewer, shown: dict[str, Any], previous: str) -> Reviewer:
    if not reviewer.is_llm:
        return reviewer
    if previous:
        named = prompting.our_prompts().get(f"combination.{reviewer.combination or 'default'}", reviewer.combination)
        said = templates.fill(named, previous_responses=previous)
        reviewer = reviewer.replace(context="\n".join(filter(None, (reviewer.context, said))))
    return reviewer.replace(**shown)


def _result(project: Project, record_id: int, text: str, stopped_by: str) -> Result:
    dossier, turns = queries.dossier(project, record_id), project.transcript(record_id)
    errors = [turn.error or stopped_by or "The run ended before this text." for turn in turns if turn.answer is None]
    answer = None
    if dossier.answers and not errors:
        vote, body = dossier.answers[-1]
        reviewer, protocol = vote.seat.reviewer, dossier.panel.protocol
        flat = {"verdict": vote.verdict, "gate": vote.gate} | answers.flatten(reviewer, body, protocol.gates)
        answer = {key: flat.get(key) for key in outputs.keys(reviewer, protocol.criteria.numbered())}
    cost, unpriced = sum(turn.cost_usd for turn in turns), sum(turn.unpriced_calls for turn in turns)
    return Result(text, answer, dossier.state.verdict, " ".join(errors), cost, unpriced, turns)
