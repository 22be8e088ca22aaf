"""Doubtful pairs side by side, and links to undo."""

from functools import partial

import ipywidgets as w

from workbench.components import import_forms, import_tables, markup
from workbench.components.layout import heading
from workbench.project import Project, queries
from workbench.widgets.base import ProjectWidget
from workbench.widgets.parts import compact, folded, html, reveal, row, words

_SIDE_BY_SIDE = 6


class Duplicates(ProjectWidget):
    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self._skipped = 0
        self._question, self._pair, self._group, self._answers, self._unlink = html(), html(), html(), row(), row()
        hint = "Words of the title, or #12 for record 12"
        self._query = compact(w.Text, "Find a group", "32em", placeholder=hint, continuous_update=False)
        self._place = compact(w.BoundedIntText, "Group", "14em", min=1, max=1)
        title = [html(heading("Linked records")), words(import_forms.LINKED)]
        self._linked = w.VBox([*title, row(self._query, self._place, self._unlink), self._group])
        self._ids = [compact(w.IntText, label, "14em", value=1) for label in ("Record", "Its duplicate")]
        by_hand = folded("Link two records yourself", row(*self._ids, self.button("Link them", self._link)))
        self.show(self._question, self._answers, self._pair, self._linked, by_hand)
        self.follow(self._query, self._place)

    def _link(self) -> None:
        first, second = (box.value for box in self._ids)
        self.project.link(first, second)
        self.say(f"Records {first} and {second} are linked.")

    def _skip(self) -> None:
        self._skipped += 1

    def refresh(self) -> None:
        pairs = self.project.doubtful_pairs()
        if not self.outdated(queries.revision(self.project), pairs):
            return
        self._groups()
        if not pairs:
            self._question.value = markup.notice("No possible duplicates are waiting.", "success")
            self._pair.value, self._answers.children = "", []
            return
        first, second, _, reason = pairs[self._skipped % len(pairs)]
        self._question.value = import_forms.same_report(reason, len(pairs))
        self._pair.value = import_tables.side_by_side(queries.compare(self.project, [first, second]))
        # Each pair has buttons of its own, so that a double click cannot settle the next one unseen.
        self._answers.children = [
            self.button("Same: link them", partial(self.project.link, first, second)),
            self.button("Different: keep both", partial(self.project.unlink, first, second)),
            self.button("Skip", self._skip),
        ]

    def _groups(self) -> None:
        groups = self.project.duplicate_groups()
        reveal(self._linked, groups)
        if query := self._query.value.strip():
            found = self.project.search(query)
            groups = [group for group in groups if group[0] in found]
        self._place.max, self._place.description = max(1, len(groups)), f"Group, of {len(groups):,}"
        group = groups[self._place.value - 1][:_SIDE_BY_SIDE] if groups else []
        self._unlink.children = [
            self.button(f"Unlink record {record_id}", partial(self.project.unlink, record_id))
            for record_id in (group[1:] if len(group) == 2 else group)
        ]
        compared = queries.compare(self.project, group)
        self._group.value = import_tables.side_by_side(compared) if group else markup.paragraph("No group matches.")
