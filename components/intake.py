"""Many files at once: sure matches are attached, and doubtful ones wait for a person."""

from collections.abc import Callable, Sequence
from itertools import count
from typing import TYPE_CHECKING

from workbench.components import full_text_lists, markup
from workbench.errors import InputError
from workbench.wording import plural

if TYPE_CHECKING:
    from workbench.documents.matching import Match
    from workbench.project import Project

AT_ONCE = 10  # doubtful files on screen


class Intake:
    def __init__(self, project: "Project") -> None:
        self.project = project
        self.waiting: dict[int, Match] = {}
        self._numbers = count()

    def take(
        self, files: Sequence[tuple[str, bytes]], progress: Callable[[str, float | None], None]
    ) -> tuple[str, markup.Tone]:
        matches = self.project.match_documents(files, progress=progress)
        sure = [(match, match.record_id) for match in matches if match.sure and match.record_id]
        message, tone = full_text_lists.attached(self.project.attach_matches(sure, progress=progress) if sure else [])
        if doubtful := [match for match in matches if not (match.sure and match.record_id)]:
            self.waiting |= {next(self._numbers): match for match in doubtful}
            return f"{message}\nWaiting for you to choose a record: {plural(len(doubtful), 'file')}.", "warning"
        return message, tone

    def describe(self, number: int) -> str:
        match = self.waiting[number]
        said = " ".join(filter(None, (match.reason, match.problem)))
        return f'<b class="rw-text">{markup.text(match.name)}</b>{markup.paragraph(said, "rw-quiet")}'

    def choices(self, number: int, sought: dict[int, str]) -> dict[int, str]:
        """The likely records first."""
        match = self.waiting[number]
        likely = list(dict.fromkeys(filter(None, (match.record_id, *match.candidates))))
        named = full_text_lists.labels(self.project, likely)
        return {key: named[key] for key in likely if key in named} | sought

    def attach(self, number: int, record_id: int | None) -> tuple[str, markup.Tone]:
        if record_id is None:
            raise InputError("Choose the record that this file belongs to, or leave the file out.")
        documents = self.project.attach_matches([(self.waiting[number], record_id)])
        del self.waiting[number]
        return full_text_lists.attached(documents)
