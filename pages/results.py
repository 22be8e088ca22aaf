"""Results: what the reviewers said, how far they agree, and what it cost."""

from collections import Counter

import streamlit as st

from workbench.analysis import agreement, extraction, queues
from workbench.analysis.verdicts import VERDICTS, Board, tally_of
from workbench.components import (
    changes,
    charts,
    full_text_results,
    markup,
    panel_flow,
    record_table,
    screen,
    summaries,
    transcript,
)
from workbench.pages import desk, extracted, session, viewer
from workbench.project import Project, queries
from workbench.wording import plural

_PAGE = 25
_EDITED = (
    "The criteria have changed, and no record has been reviewed under the new ones. The earlier reviews are kept: "
    "they come back if you go back to the earlier criteria."
)


def render(project: Project) -> None:
    screen.step("results")
    person = viewer.blind_viewer(project)
    board = queries.board(project, person)
    counts = tally_of(board)
    if full_text_results.offered(project):
        stages = list(full_text_results.STAGES)
        first = stages[0 if board.panel.seats else 1]
        if (
            st.segmented_control("Stage", stages, default=first, required=True, label_visibility="collapsed")
            == stages[1]
        ):
            _full_text(project, person)
            return
    if not counts.reviews["done"] and not counts.by_people and not counts.failures:
        if not queries.counts(project)[0]:
            screen.notice("There are no results yet.")
            session.link("data", "Upload records")
            return
        edited = not person and queries.outdated_protocols(project) and project.progress()
        screen.notice(_EDITED if edited else "There are no results yet.")
        session.link(*(("adjudicate", "Decide some records") if person else ("run", "Run the reviewers")))
        if board.panel.rounds and not person:
            st.html(panel_flow.render(board))
        return
    spending = project.spending()
    votes, extracts = summaries.voting(board), bool(extraction.extractors(board.panel))
    st.html(summaries.totals(counts, spending, votes))
    session.link(*summaries.next_step(counts, votes))
    # Only the chosen view is built.
    charted = votes or bool(charts.chartable(board))
    offered = {"Charts": charted, "Disagreements": votes, "Records": True, "Extracted data": extracts, "Rounds": True}
    offered |= {"Evidence": votes, "People": votes or counts.by_people > 0, "Cost": True}
    views = [name for name, useful in offered.items() if useful]
    first = "Extracted data" if extracts and not votes else views[0]
    if queries.outdated_protocols(project):
        views.append(changes.TITLE)
    view = st.segmented_control("View", views, default=first, required=True, label_visibility="collapsed")
    if view == "Charts":
        if votes:
            _charts(board, counts.verdicts)
        _distribution(project, board)
    elif view == "Extracted data":
        extracted.render(project, board, person)
    elif view == "Rounds":
        st.html(panel_flow.render(board))
        st.write("To read what each reviewer was sent and answered, choose a record under Records.")
    elif view == "Evidence":
        st.html(summaries.evidence(board))
    elif view == "People":
        _people(board)
    elif view == changes.TITLE:
        st.html(changes.render(project, person))
    elif view != "Cost":
        _records(project, board, "disagreements" if view == "Disagreements" else "everything")
    else:
        _cost(project)


def _full_text(project: Project, person: str | None) -> None:
    board = queries.full_text_board(project, person, session.name())
    if not person and (note := full_text_results.withheld(project, session.name())):
        st.html(note)
    if not board.states:
        screen.notice("You have decided no full text yet." if person else "No record has been included yet.")
        session.link("full_text" if person else "adjudicate", "Go to the desk")
        return
    st.html(full_text_results.totals(project, board))
    session.link("full_text", "Next: retrieve and decide the full texts")
    offered = {"Advice": full_text_results.advisers(board), "Extracted data": extraction.extractors(board.panel)}
    views = [name for name, useful in offered.items() if useful] + ["Records", "People", "Reasons"]
    views += ["Charts"] * bool(charts.chartable(board)) + ["Rounds", "Cost"] * bool(board.panel.seats)
    view = st.segmented_control("Full-text view", views, default=views[0], required=True, label_visibility="collapsed")
    if view == "Extracted data":
        extracted.render(project, board, person)
    elif view == "Records":
        _records(project, board, "everything")
    elif view == "People":
        _people(board)
    elif view == "Charts":
        _distribution(project, board)
    elif view == "Cost":
        _cost(project)
    else:
        tables = {"Advice": full_text_results.advised, "Reasons": full_text_results.reasons}
        st.html(tables.get(view, panel_flow.render)(board))


def _people(board: Board) -> None:
    if pairs := agreement.with_people(board):
        st.html(summaries.agreement(pairs, scored=False))
    else:
        screen.notice("Nobody has decided a record that another person or a model has too.")


def _cost(project: Project) -> None:
    if not (spending := project.spending()):
        st.write("No paid model has been called, so nothing was spent.")
    else:
        left, right = st.columns(2)
        left.plotly_chart(charts.cost(spending))
        right.plotly_chart(charts.tokens(spending))
        st.html(summaries.spending(spending))


def _charts(board: Board, verdicts: Counter[str]) -> None:
    left, right = st.columns(2)
    left.plotly_chart(charts.scores(board))
    right.plotly_chart(charts.verdicts(verdicts))
    if any(seat.is_embedded for seat in board.panel.seats):
        st.html(markup.paragraph(summaries.EMBEDDED_NOTE, "rw-quiet"))
    st.subheader("Agreement", anchor=False)
    pairs = agreement.between_reviewers(board)
    if not pairs:
        st.write("Agreement needs two reviewers who have scored the same records.")
        return
    st.html(summaries.agreement(pairs))
    named = {f"{pair.first} and {pair.second}": pair for pair in pairs}
    chosen = st.selectbox("Compare", list(named)) if len(pairs) > 1 else next(iter(named))
    st.plotly_chart(charts.heatmap(named[chosen]), width=560)


def _distribution(project: Project, board: Board) -> None:
    if offered := charts.chartable(board):
        st.subheader("Each reviewer's answers", anchor=False)
        seat, output = offered[st.selectbox("Answer to chart", list(offered), width=420)]
        st.plotly_chart(charts.distribution(seat.reviewer, output, queries.distribution(project, board, seat, output)))


def _open(board: Board, record_id: int) -> None:
    desk.open_at(board.panel.stage, "search", f"#{record_id}")
    if board.panel.before:
        st.session_state["full_text_part"] = "Assess"
    session.go("full_text" if board.panel.before else "adjudicate")


def _records(project: Project, board: Board, queue: str) -> None:
    left, middle, right = st.columns([3, 2, 2])
    query = left.text_input("Search", placeholder="Words, a DOI, or #12 for record 12")
    verdicts = middle.multiselect("Verdict", VERDICTS, placeholder="Any")
    by = "Anyone" if board.panel.before else right.selectbox("Decided by", ["Anyone", "A person", "The panel"])
    deciders = {"A person": ("human",), "The panel": ("panel",)}.get(by, ("human", "panel", ""))
    states = [
        state
        for state in queues.ordered(board, queue, project.search(query) if query.strip() else None)
        if (not verdicts or state.verdict in verdicts) and state.decided_by in deciders
    ]
    if not states:
        st.write("No record matches.")
        return
    pages = -(-len(states) // _PAGE)
    st.write(plural(len(states), "record") + (", widest gap first." if queue == "disagreements" else "."))
    table = st.container()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        page = st.number_input(f"Page, of {pages}", 1, pages, width=160) if pages > 1 else 1
        shown = states[(page - 1) * _PAGE : page * _PAGE]
        chosen = st.selectbox("Record", [state.id for state in shown], width=160)
        if st.button("Open it at the desk"):
            _open(board, chosen)
        opened = st.toggle("Show its transcript", help="What each reviewer was sent, what it answered, and the cost.")
    table.html(record_table.render(project, board, shown))
    if opened:
        st.subheader(f"Transcript of record {chosen}", anchor=False)
        st.html(transcript.render(project.transcript(chosen, board.panel.stage), board.panel.protocol.gates))
