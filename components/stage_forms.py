"""The forms for the gates, and for the full-text stage's criteria and calendar."""

from datetime import date
from functools import cache
from zoneinfo import available_timezones

from workbench.components import forms, protocol_edits
from workbench.components.forms import Field, Form, Values, holds
from workbench.errors import ProtocolError
from workbench.protocol import Protocol
from workbench.protocol.protocol import LOWEST_QUOTE_THRESHOLD
from workbench.reviewing import advice, evidence

_WHICH = {"same": "The same as for titles and abstracts", "own": "Criteria of their own"}
_ADVICE_GATES = ("unread", "low_confidence", "unsupported")


def _advised(protocol: Protocol) -> bool:
    return any(reviewer.kind == "evidence" for reviewer in protocol.panel)


def gated(protocol: Protocol) -> bool:
    return _advised(protocol) or any(reviewer.quotes for reviewer in protocol.panel)


def _gates(protocol: Protocol) -> dict[str, str]:
    return evidence.GATES | {name: advice.GATES[name] for name in _ADVICE_GATES if _advised(protocol)}


def describe_gates(protocol: Protocol) -> str:
    on = [name for name in _gates(protocol) if getattr(protocol.gates, name)]
    return f"The checks that send a model's verdict to a person: {len(on)} of {len(_gates(protocol))} are on."


def gates_form(protocol: Protocol) -> Form:
    closeness = f"From {LOWEST_QUOTE_THRESHOLD} to 1, which is exact."
    fields = [Field(name, label, "switch") for name, label in _gates(protocol).items()]
    if _advised(protocol):
        fields += [
            Field("confidence_threshold", "Confidence that an evidence reviewer needs", "number", "From 0 to 1."),
            Field("drop_unverified", "Hide an evidence reviewer's quotes that are not found", "switch"),
        ]
    fields.append(Field("quote_threshold", "How closely a quote must match the text", "number", closeness))

    def applied(current: Protocol, values: Values) -> Protocol:
        return current.replace(gates=current.gates.replace(**forms.given(fields, values)))

    start = {field.key: getattr(protocol.gates, field.key) for field in fields}
    title = "Gates: a verdict goes to a person in each case that is ticked"
    note = {"quote_threshold": "Changing a gate asks no model again."}
    return Form(title, "gates", tuple(fields), start, applied, notes=lambda values: note)


def describe_full_text(protocol: Protocol) -> str:
    own = protocol.full_text_criteria
    criteria = f"Criteria of its own ({len(own.numbered())})" if own else "The same criteria as for abstracts"
    today = f", as of {protocol.as_of}" if protocol.as_of else ""
    dated = _advised(protocol) or protocol.time_zone != "UTC" or today
    return f"{criteria}. Dates are in {protocol.time_zone}{today}." if dated else f"{criteria}."


@cache
def _zones() -> list[str]:
    return ["UTC", *sorted(available_timezones() - {"UTC", "localtime"})]


def full_text_form(protocol: Protocol) -> Form:
    own, saved = holds("which", "own"), protocol.criteria_for("full_text")
    fields = (
        Field("which", "Criteria for full texts", "choice", options=_WHICH),
        Field("include", "Inclusion criteria, one a line", "lines", applies=own),
        Field("exclude", "Exclusion criteria, one a line", "lines", applies=own),
        Field("time_zone", "Time zone of the dates in documents", "choice", options=_zones()),
        Field(
            "as_of",
            "The “today” of questions",
            help="For questions such as “in the last five years”. Blank is the day the project first asked any.",
            example="2024-03-31",
        ),
    )

    def applied(current: Protocol, values: Values) -> Protocol:
        criteria = protocol_edits.criteria_of(values["include"], values["exclude"], saved) if own(values) else None
        if criteria and not criteria.numbered():
            raise ProtocolError("Write at least one criterion, or use the same as for titles and abstracts.")
        try:
            as_of = date.fromisoformat(values["as_of"].strip()) if values["as_of"].strip() else None
        except ValueError:
            raise ProtocolError("Write the day as year-month-day, such as 2024-03-31, or leave it blank.") from None
        return current.replace(full_text_criteria=criteria, time_zone=values["time_zone"], as_of=as_of)

    start = {
        "which": "own" if protocol.full_text_criteria else "same",
        "include": protocol_edits.numbered_lines(saved.include),
        "exclude": protocol_edits.numbered_lines(saved.exclude),
        "time_zone": protocol.time_zone,
        "as_of": str(protocol.as_of or ""),
    }
    return Form("The full-text stage", "full-text settings", fields, start, applied)
