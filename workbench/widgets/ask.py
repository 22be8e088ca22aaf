"""A chat with one of the reviewers, while other cells stay usable."""

from os import PathLike

import ipywidgets as w

from workbench.components import conversation, full_text_lists, markup
from workbench.components.conversation import BY_NUMBER, SUBJECTS, WHOLE_PROJECT, Conversation, Conversations
from workbench.project import Project, queries
from workbench.widgets.base import ProjectWidget
from workbench.widgets.consent import ConsentStep
from workbench.widgets.guidance import Pointer
from workbench.widgets.keys import Keys
from workbench.widgets.parts import compact, html, offer, reveal, row


class Ask(ProjectWidget):
    """Ask about `record_id`, or about the whole project. Both it and the reviewer can be changed on screen."""

    def __init__(
        self, project: Project | str | PathLike[str], record_id: int | None = None, *, reviewer: str = ""
    ) -> None:
        super().__init__(project)
        if reviewer:
            self.project.protocol.reviewer(reviewer)
        self._held, self._shown = Conversations(self.project), object()
        self.chat: Conversation | None = None
        self.reviewer = compact(w.Dropdown, "Reviewer", "16em", options=[(reviewer, reviewer)] if reviewer else [])
        subjects = [(label, key) for key, label in SUBJECTS.items()]
        self.about = compact(
            w.Dropdown, "About", "36em", options=subjects, value=BY_NUMBER if record_id else WHOLE_PROJECT
        )
        self.record_id = compact(w.BoundedIntText, "Record number", "14em", value=record_id or 1, min=1, max=10**9)
        self.question = compact(w.Textarea, "Your question", "98%", rows=2)
        self.transcript, self.consent = html(), ConsentStep(self)
        self._asker = self.button("Ask", self._ask, primary=True)
        self._stop = self.button("Stop", lambda: self.chat.stop() if self.chat else None)
        self._reset = self.button("Start again", lambda: self.chat.reset() if self.chat else None)
        self._choices = row(self.reviewer, self.about, self.record_id)
        self._pointer, self._keys, self._title = Pointer(self), Keys(self), html()
        self._asking = w.VBox([self.question, w.HBox([self._asker, self._stop, self._reset]), self._keys])
        self.show(self.consent, self._choices, self._title, self.transcript, self._asking, self._pointer)
        self.follow(*self._choices.children)

    def _ask(self) -> None:
        if self.chat:
            self.chat.send(self.question.value)
            self.question.value = ""

    def refresh(self) -> None:
        self.consent.refresh()
        board = queries.board(self.project, stage="full_text")
        reviewers = conversation.reviewers(board.panel.protocol)
        if self._shown != board.stamp:
            self._shown = board.stamp
            offer(self.reviewer, {name: name for name in reviewers})
            offer(self.about, SUBJECTS | full_text_lists.labels(self.project, board.states))
        reveal(self._choices, reviewers)
        reveal(self._asking, reviewers and not self.consent.asked)
        reveal(self.record_id, self.about.value == BY_NUMBER)
        self.chat = None  # so that nothing is asked about the last record when this one does not exist
        self._pointer.point(*(() if reviewers else ("criteria", "Add a reviewer")))
        reveal(self._title, reviewers and self.about.value == BY_NUMBER)
        if self.reviewer.value not in reviewers:
            self.transcript.value = markup.notice(conversation.NO_REVIEWER)
            return
        self._keys.offer([reviewers[self.reviewer.value]])
        subject = self.record_id.value if self.about.value == BY_NUMBER else self.about.value
        self.chat = chat = self._held.about(reviewers[self.reviewer.value], subject or WHOLE_PROJECT)
        if self.about.value == BY_NUMBER:
            self._title.value = markup.paragraph(
                full_text_lists.label(queries.dossier(self.project, subject).record), "rw-quiet"
            )
        reveal(self._asker, not chat.busy)
        reveal(self._stop, chat.busy)
        reveal(self._reset, chat.exchanges)
        self.transcript.value = chat.render()
