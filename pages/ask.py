"""Ask: a chat with one of the reviewers, about one record or the whole project."""

import streamlit as st

from workbench.components import conversation, full_text_lists, markup, screen
from workbench.components.conversation import BY_NUMBER, SUBJECTS, Conversation, Conversations
from workbench.pages import access, consent, session
from workbench.project import Project, queries


def render(project: Project) -> None:
    screen.step("ask")
    reviewers = conversation.reviewers(project.protocol)
    if not queries.counts(project)[0]:
        screen.notice("There are no records to ask about yet.")
        session.link("data", "Upload records")
        return
    if not reviewers:
        screen.notice(conversation.NO_REVIEWER)
        session.link("criteria", "Add a reviewer")
        return
    if consent.pending(project):
        return
    subjects = SUBJECTS | full_text_lists.labels(project, queries.board(project, stage="full_text").states)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        reviewer = reviewers[st.selectbox("Reviewer", list(reviewers), width=200)]
        subject = st.selectbox("About", list(subjects), format_func=subjects.__getitem__, key="ask_about")
        if by_number := subject == BY_NUMBER:
            subject = st.number_input("Record number", 1, width=140)
        with st.popover("API key"):
            hint = "Kept in memory only. Blank uses the one given before, or the environment's."
            project.remember_key(reviewer, st.text_input(hint, type="password", key=f"ask_key_{reviewer.name}"))
    held: Conversations = st.session_state.setdefault(f"chats_{project.path}", Conversations(project, access.explain))
    chat = held.about(reviewer, subject)
    if by_number:
        st.html(markup.paragraph(full_text_lists.label(queries.dossier(project, subject).record), "rw-quiet"))
    if question := st.chat_input("Your question"):
        with screen.explained():
            chat.send(question)
    if chat.busy:
        _live(project, chat)
        return
    st.html(chat.render())
    if chat.exchanges:
        st.button("Start again", on_click=chat.reset, help="The reviewer forgets this conversation.")


@st.fragment(run_every=0.3)
def _live(project: Project, chat: Conversation) -> None:
    session.require("ask", project)  # a fragment runs without the page's own check
    if not chat.busy:
        st.rerun()
    st.html(chat.render())
    st.button("Stop", on_click=chat.stop)
