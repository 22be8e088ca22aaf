"""The steps that have a prompt, and the placeholders that each prompt may hold."""

import re
from collections.abc import Collection
from typing import NamedTuple

_PLACEHOLDER = re.compile(r"\$\{([^{}\n]*)\}")


class Step(NamedTuple):
    needs: tuple[str, ...] = ()
    takes: tuple[str, ...] = ()


_EVERY_KIND = ("task", "reasoning", "input_description")
STEPS = {
    "screening.system": Step(takes=(*_EVERY_KIND, "inclusion", "exclusion", "evidence")),
    "screening.evidence": Step(),
    "scoring.system": Step(takes=(*_EVERY_KIND, "scale", "rules")),
    "abstraction.system": Step(takes=(*_EVERY_KIND, "fields", "evidence")),
    "abstraction.evidence": Step(),
    "classifier.system": Step(takes=(*_EVERY_KIND, "labels", "choice", "rules")),
    "judge.system": Step(takes=(*_EVERY_KIND, "rubric", "rules")),
    "questions.system": Step(takes=(*_EVERY_KIND, "questions")),
    "text.system": Step(takes=_EVERY_KIND),
    "custom.system": Step(takes=_EVERY_KIND),
    "evidence.system": Step(takes=_EVERY_KIND),
    "evidence.questions": Step(needs=("questions",)),
    "evidence.summary": Step(),
    "evidence.plan": Step(needs=("questions",)),
    "evidence.gather": Step(needs=("claim",)),
    "evidence.judge": Step(needs=("evidence",)),
    "evidence.verify": Step(needs=("answers",)),
    "documents": Step(needs=("documents",)),
    "closing": Step(),
    "compact": Step(needs=("notes",)),
    "chat.system": Step(),
    "reasoning.brief": Step(),
    "reasoning.step_by_step": Step(),
    "reasoning.prose.brief": Step(),
    "reasoning.prose.step_by_step": Step(),
    "examples": Step(needs=("examples",)),
    "context": Step(needs=("context",)),
    "user": Step(takes=("record",)),  # and each input column
    "repair": Step(takes=("problem",)),
}
# A user's folder may add more of these, under names of their own.
FAMILIES = {
    "persona": Step(needs=("persona",)),
    "combination": Step(needs=("previous_responses",)),
    "character": Step(),
}
PERSONAS = ("clinician", "methodologist", "statistician", "patient")
PERSONA_TEMPLATES = ("default", "survey", "empathetic", "critical")
COMBINATIONS = ("default", "chain", "debate", "moderator")


def placeholders(template: str) -> list[str]:
    return _PLACEHOLDER.findall(template)


def fill(template: str, /, **values: str) -> str:
    """One pass over the template, so that braces and dollar signs in the values stay text."""
    return _PLACEHOLDER.sub(lambda found: values.get(found[1], found[0]), template)


def is_name(setting: str) -> bool:
    """Whether a setting names a template, or is one."""
    return bool(re.fullmatch(r"[\w-]+", setting))


def step_of(name: str) -> Step | None:
    family, _, member = name.partition(".")
    return STEPS.get(name) or (FAMILIES.get(family) if member else None)


def check(where: str, template: str, step: Step, also: Collection[str] = ()) -> None:
    found, allowed = placeholders(template), (*step.needs, *step.takes, *also)
    for name in found:
        if name not in allowed:
            cure = f"Use only: {', '.join(f'${{{each}}}' for each in allowed)}" if allowed else "It takes none"
            raise ValueError(f"{where} holds an unknown placeholder, ${{{name}}}. {cure}")
    for name in step.needs:
        if name not in found:
            raise ValueError(f"{where} must hold the placeholder ${{{name}}}. Add it where that text belongs")
