"""Prompts: from text files and a reviewer's settings to a reviewer version."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from workbench.errors import ProtocolError
from workbench.protocol import Criteria, Reviewer, Round, templates
from workbench.protocol.reviewer import HOOKS
from workbench.protocol.templates import fill
from workbench.records import digest
from workbench.reviewing import decision, kinds

# Changing these buys nothing again: they do not change what a request says, or are in the prompt's text already.
_NOT_IN_VERSION = {
    *("api_base", "api_key_env", "price", "max_concurrent_requests", "requests_per_minute", "tokens_per_minute"),
    *("max_retries", "timeout", "vote", "prompts", "prompt_folder", "survey", "combination", *HOOKS),
}
_WITH_TOOLS = ("documents", "closing", "compact")
LIMIT_ARGUMENTS = ("max_tokens", "max_completion_tokens", "timeout")


def our_prompts() -> dict[str, str]:
    folder = Path(__file__).with_name("prompts")
    return {path.stem: path.read_text(encoding="utf-8").strip() for path in folder.glob("*.txt")}


def draw_name(reviewer: Reviewer) -> str:
    """What a project keeps this reviewer's drawn persona under, among its prompts."""
    assert reviewer.survey
    seeded = reviewer.survey.settings() | {"file": Path(reviewer.survey.file).name}
    return f"drawn.{digest([seeded, reviewer.name if reviewer.survey.seed is None else ''])}"


def version_spec(reviewer: Reviewer, round_: Round, criteria: Criteria, prompts: Mapping[str, str]) -> dict[str, Any]:
    """All that shapes a reviewer's requests. Reviews are reused for as long as this stays the same."""
    settings = {name: value for name, value in reviewer.settings().items() if name not in _NOT_IN_VERSION}
    settings["model_args"] = {name: value for name, value in reviewer.model_args.items() if name not in LIMIT_ARGUMENTS}
    if reviewer.kind == "column":
        return {"reviewer": settings}
    if not reviewer.agent.use_notes:
        for question in settings.get("questions", {}).values():
            question.pop("notes", None)
    if reviewer.is_embedded:
        return {"reviewer": settings, "criteria": {"include": list(criteria.include)}}
    spec = {"reviewer": settings, "criteria": criteria.settings() if reviewer.reads_criteria else {}}
    if reviewer.api == "decision":
        return spec | {"questions": decision.questions(reviewer, criteria)}
    texts = {**prompts, **_from_folder(reviewer), **reviewer.overrides}
    steps = _opening(reviewer, criteria, texts) | {"repair": texts["repair"]}
    if reviewer.context or reviewer.context_column or reviewer.context_function:
        steps["context"] = texts["context"]
    if round_.sees:
        steps["combination"] = _template(reviewer, "combination", reviewer.combination or "default", texts)
    if reviewer.tools or reviewer.reads_documents:
        steps |= {step: texts[step] for step in _WITH_TOOLS}
    if reviewer.kind == "evidence":
        steps |= {step: texts[f"evidence.{step}"] for step in _evidence_steps(reviewer)}
    return spec | {"prompts": steps}


def _evidence_steps(reviewer: Reviewer) -> list[str]:
    agent, answers = reviewer.agent, not reviewer.summary
    used = {"summary": reviewer.summary, "questions": answers, "plan": answers and agent.split, "verify": agent.verify}
    return [step for step, on in (used | dict.fromkeys(("gather", "judge"), answers and agent.gatherers)).items() if on]


def chat_spec(reviewer: Reviewer, prompts: Mapping[str, str]) -> dict[str, Any]:
    """A chat keeps the reviewer's model, voice and tools, but not its job. Its cost is listed under its own name."""
    texts = {**prompts, **_from_folder(reviewer), **reviewer.overrides}
    voice = _persona(reviewer, texts) if reviewer.system is None else reviewer.system
    system = "\n\n".join(filter(None, (voice, texts["chat.system"], reviewer.instructions)))
    steps = {"system": system} | {step: texts[step] for step in ("repair", *_WITH_TOOLS)}
    return {"reviewer": {"name": f"{reviewer.name} (Ask)", "model": reviewer.model}, "criteria": {}, "prompts": steps}


def _opening(reviewer: Reviewer, criteria: Criteria, texts: Mapping[str, str]) -> dict[str, str]:
    """The system message, the template of the user message, and what goes before it when the system is the user's."""
    task_is_template = bool(templates.placeholders(reviewer.task))
    prose = "prose." if reviewer.kind in ("text", "custom") else ""
    reasoning = texts.get(f"reasoning.{prose}{reviewer.reasons}", "")
    usual = "full text" if reviewer.reads_documents else "title and abstract"
    described = usual if reviewer.inputs is None else ", ".join(reviewer.inputs) or "there may be none"
    task = "" if task_is_template or not reviewer.task else f"\n{reviewer.task}\n"
    briefing = fill(
        texts[f"{reviewer.kind}.system"],
        **kinds.wording(reviewer, criteria),
        task=task,
        input_description=reviewer.input_description or described,
        evidence=texts[f"{reviewer.kind}.evidence"] + "\n" if reviewer.quotes else "",
        reasoning=reasoning and reasoning + "\n",
    )
    user = reviewer.task if task_is_template else texts["user"]
    if reviewer.inputs == () and not task_is_template:  # nothing is shown but the task
        user, briefing = reviewer.task or "Give your answer.", reasoning if reviewer.kind == "text" else briefing
    shown = (
        f"<example>\n{each.text}\n</example>" + (each.answer and f"\nAnswer: {each.answer}")
        for each in reviewer.examples
    )
    examples = fill(texts["examples"], examples="\n\n".join(shown)) if reviewer.examples else ""
    body = (briefing.strip(), examples, reviewer.instructions)
    if reviewer.system is not None:
        return {"system": reviewer.system, "preamble": "\n\n".join(filter(None, body)), "user": user}
    return {"system": "\n\n".join(filter(None, (_persona(reviewer, texts), *body))), "user": user}


def _persona(reviewer: Reviewer, texts: Mapping[str, str]) -> str:
    if reviewer.survey:
        persona, usual = texts[draw_name(reviewer)], "survey"
    else:
        persona, usual = texts.get(f"character.{reviewer.persona.lower()}", reviewer.persona), "default"
    return persona and fill(_template(reviewer, "persona", reviewer.persona_template or usual, texts), persona=persona)


def _template(reviewer: Reviewer, family: str, setting: str, texts: Mapping[str, str]) -> str:
    if not templates.is_name(setting):
        return setting
    if f"{family}.{setting}" not in texts:
        known = ", ".join(sorted(name.partition(".")[2] for name in texts if name.startswith(f"{family}.")))
        field = "persona_template" if family == "persona" else family
        raise ProtocolError(
            f'"{field}" of reviewer "{reviewer.name}" is "{setting}", which is no template. Use one of: {known}; '
            f"or write your own, with ${{{templates.FAMILIES[family].needs[0]}}} in it."
        )
    return texts[f"{family}.{setting}"]


def _from_folder(reviewer: Reviewer) -> dict[str, str]:
    if not reviewer.prompt_folder:
        return {}
    where, found = f'"prompt_folder" of reviewer "{reviewer.name}"', {}
    try:
        for path in Path(reviewer.prompt_folder).expanduser().iterdir():
            if path.suffix not in (".txt", ".md") or path.stem.upper() == "README" or path.name.startswith("."):
                continue
            if not (step := templates.step_of(path.stem)):
                raise ValueError(f"{path.name} is named after no step. Use one of: {', '.join(templates.STEPS)}")
            found[path.stem] = text = path.read_text(encoding="utf-8-sig").strip()
            templates.check(path.name, text, step, reviewer.shown_columns if path.stem == "user" else ())
    except OSError as error:
        raise ProtocolError(f"{where}: {error.filename} cannot be read ({error.strerror}). Check the path.") from None
    except UnicodeDecodeError:
        raise ProtocolError(f"{where}: {path.name} is not UTF-8 text. Save it as UTF-8.") from None
    except ValueError as error:
        raise ProtocolError(f"{where}: {error}.") from None
    return found
