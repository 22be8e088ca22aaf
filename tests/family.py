"""A panel with a reviewer of every kind, and a script that answers for all of them."""

from scripted import agreeable, decided, fill, screening
from support import llm, protocol

from workbench import Round

HOSTILE = "<img src=x onerror=alert(1)> HLA-B*57 $5"
FIELDS = {
    "sample_size": {"type": "int", "description": "How many were randomised"},
    "design": {"type": "choice", "options": ["trial", "cohort"]},
    "outcomes": "list",
    "blinded": "yes_no",
    "dose": "number",
}


def extractor(server, name="extractor", **settings):
    return llm(server, name, **{"kind": "abstraction", "fields": FIELDS} | settings)


def extracted(call):
    """Record 2 gets an invented quote, and record 3 no usable answer."""
    size = call.number + 20
    if call.number == 3:
        return "No JSON here."
    fields = {
        "sample_size": {"value": size, "quote": f"We randomised {size} adults"},
        "design": {"value": "trial", "quote": "adults after a stroke"},
        "outcomes": {"value": ["speed", HOSTILE], "quote": "Walking speed improved"},
        "blinded": {"value": None, "quote": ""},
        "dose": {"value": None, "quote": ""},
    }
    if call.number == 2:
        fields["sample_size"] = {"value": 999, "quote": "Nine hundred zebras joined in Zanzibar"}
    return fields


def script(call):
    if call.questions:
        return decided(call, {1: 0.97, 6: 0.02}.get(call.number, 0.5))
    if call.model.endswith("extractor"):
        return extracted(call)
    if call.model == "alice":
        return screening(call, {2: 5, 3: 1}.get(call.number, 3))
    if call.model == "writer":
        return HOSTILE
    if call.model == "scorer":
        return fill(call.schema, call.title) | {"score": 7 if call.number == 4 else 1 + call.number % 3}
    return agreeable(call)


def decider(server, name="cheap", **settings):
    return llm(server, name, model="typesafe/jev-latest", api="decision", **settings)


def non_voters(server):
    rubric = {"clarity": {"scale": [1, 2, 3]}, "sound": {"type": "binary"}, "fit": {"type": "continuous"}}
    questions = {
        "adults": "Are they adults?",
        "design": {"text": "Which design?", "type": "choice", "options": ["trial", "other"]},
        "size": {"text": "How large?", "type": "scale", "options": ["small", "medium", "large"]},
    }
    return [
        extractor(server),
        llm(server, "scorer", kind="scoring", task="Rate the relevance.", scale=[1, 2, 3]),
        llm(server, "sorter", kind="classifier", labels=["gait", "speech"], multiple=True),
        llm(server, "judge", kind="judge", rubric=rubric),
        llm(server, "writer", kind="text", task="Summarise it."),
        decider(server, "asker", kind="questions", questions=questions),
    ]


def everyone(server):
    """A decision model reads all, an LLM the uncertain band, and the other kinds all but the excluded."""
    others = non_voters(server)
    cheap = decider(server, vote={"output": "include_probability", "include_from": 0.9, "exclude_below": 0.1})
    rounds = [
        Round(name="A", reviewers=["cheap"]),
        Round(name="B", reviewers=["alice"], when="unsure", sees=["A"]),
        Round(name="C", reviewers=others, when="cheap.include_probability > 0.1"),
    ]
    return protocol(cheap, llm(server), *others, rounds=rounds)
