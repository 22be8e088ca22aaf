"""What changed after an edit to the criteria, for the app and the notebook."""

from workbench.components import layout, markup
from workbench.project import Project

TITLE = "Since the criteria changed"
_LISTED = 500
_STILL_STAND = "They still stand. To look at them again, choose this queue under Adjudicate."


def render(project: Project, viewer: str | None) -> str:
    found = project.changes(viewer)
    verdicts = [(entry.record_id, entry.before, entry.after) for entry in found.verdicts[:_LISTED]]
    decisions = [(entry.record_id, entry.verdict, entry.person) for entry in found.decisions[:_LISTED]]
    titles = {record.id: record.title for record in project.records({row[0] for row in verdicts + decisions})}

    def table(rows: list[tuple[int, str, str]], *header: str) -> str:
        cells = [(str(key), titles[key], *rest) for key, *rest in rows]
        return layout.scrolling(markup.table(("Record", "Title", *header), cells)) if rows else ""

    return (
        layout.heading(f"Panel verdicts that changed: {len(found.verdicts):,}")
        + table(verdicts, "Before", "Now")
        + layout.heading(f"Decisions made under older criteria: {len(found.decisions):,}")
        + (markup.paragraph(_STILL_STAND) if decisions else "")
        + table(decisions, "Decision", "By")
    )
