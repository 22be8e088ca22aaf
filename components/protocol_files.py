"""A protocol from a file or from earlier, shown before it is adopted, and what an edit leaves out of date."""

from contextlib import suppress

from workbench.components import markup, summaries
from workbench.errors import ProtocolError
from workbench.project import Project
from workbench.protocol import Protocol

TITLE = "Save, load or go back to a protocol"
INCLUDE = "Inclusion criteria, one a line (a record must meet all)"
EXCLUDE = "Exclusion criteria, one a line (a record must meet none)"
INCLUDE_EXAMPLE = "Participants are adults after a stroke\nIt is a randomised trial"
EXCLUDE_EXAMPLE = "It is a protocol without results"


def embedded_note(protocol: Protocol) -> str:
    if not any(reviewer.is_embedded for reviewer in protocol.panel):
        return ""
    default = "" if protocol.reviewers else " The first reviewer of abstracts that you add takes their place."
    return summaries.EMBEDDED_NOTE + default


def earlier(project: Project, current: Protocol) -> dict[str, Protocol]:
    return {when: entry for when, entry in project.earlier_protocols() if entry != current}


def as_it_was(protocol: Protocol) -> str:
    rows = [(entry.label, entry.text) for entry in protocol.criteria.numbered()]
    rows += [(entry.name, summaries.describe(entry)) for entry in protocol.panel]
    return markup.table(("Part", "As it was"), rows)


def destinations(protocol: Protocol) -> str:
    rows = [(entry.name, summaries.describe(entry), entry.api_key_env or "") for entry in protocol.panel]
    return markup.table(("Reviewer", "Records will be sent to", "With the key in"), rows)


def out_of_date(project: Project) -> list[str]:
    with suppress(ProtocolError):  # the Run step says why there is no estimate
        stale = [entry for entry in (project.estimate() if project.progress() else ()) if entry.out_of_date]
        return [f"The next run, for {entry} Going back to the earlier criteria costs nothing." for entry in stale]
    return []


def lacks_criteria(protocol: Protocol) -> bool:
    return any(
        protocol.reviewer(name).reads_criteria and not protocol.criteria_for(round_.stage).numbered()
        for round_ in protocol.schedule
        for name in round_.reviewers
    )
