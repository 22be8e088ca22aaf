"""One record beside the criteria and what each reviewer said, for the app and the notebook."""

from urllib.parse import quote

from workbench.analysis.dossier import Dossier
from workbench.components import markup, record_table
from workbench.records import Record, bare_doi


def citation(record: Record) -> str:
    authors = ", ".join(record.authors[:3]) + (" et al." if len(record.authors) > 3 else "")
    facts = [f"Record {record.id}", authors, record.journal, record.year, record.language, record.publication_type]
    parts = [markup.text(fact) for fact in facts if fact]
    if doi := bare_doi(record.doi):
        parts.append(f'<a href="https://doi.org/{quote(doi)}" target="_blank" rel="noreferrer">{markup.text(doi)}</a>')
    return f'<p class="rw-quiet">{" · ".join(parts)}</p>'


def history(dossier: Dossier) -> str:
    rows = [
        (
            decision.created_at[:16].replace("T", " "),
            decision.person,
            "undo" if decision.undoes else decision.verdict or "cleared",
            " ".join(filter(None, (decision.reason, decision.note))),
            decision.panel_verdict,
        )
        for decision in dossier.history
    ]
    return markup.table(("When (UTC)", "Who", "Decision", "Why", "The panel said"), rows)


def render(dossier: Dossier) -> str:
    record, panel = dossier.record, dossier.panel
    left = f'<h3 class="rw-title rw-text">{markup.text(record.title or "(no title)")}</h3>{citation(record)}'
    left += markup.paragraph(record.abstract or "This record has no abstract.")
    criteria = panel.protocol.criteria.numbered()
    right = f"<p>Verdict: {markup.badge(dossier.state.verdict)}</p>"
    right += markup.table(("Criterion", ""), [(entry.label, entry.text) for entry in criteria])
    rows = [
        (panel.label(vote.seat), record_table.score(vote), body.get("reasoning", "")) for vote, body in dossier.answers
    ]
    right += markup.table(("Reviewer", "Score", "Reasoning"), rows)
    if dossier.history:
        right += markup.details("History", history(dossier), shown=True)
    return f'<div class="rw-card" data-record="{record.id}"><div>{left}</div><div>{right}</div></div>'
