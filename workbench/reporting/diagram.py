"""Laying the flow out as boxes, arrows and lines of text, from which both the SVG and the PNG are drawn."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from workbench.reporting.flow import (
    AT_FULL_TEXT,
    NOT_SCREENED,
    PASSED_READ,
    PASSED_UNREAD,
    REMOVED,
    SCREENED,
    Arm,
    Flow,
)

FONT_SIZE = 13
_LINE, _PAD, _INDENT, _GAP, _MARGIN, _BAND = 17, 9, 10, 26, 10, 28
_MOST_LISTED, _LONGEST_NAME = 8, 90  # the report's tables have them all, and whole
_KINDS = {"database": "Databases", "register": "Registers", "other": "Other methods"}
_INCLUDED = ("Studies included in the review", "Reports of included studies")
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f\ufffe\uffff]")

Point = tuple[float, float]


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    fill: str = "#ffffff"
    outlined: bool = True


class Text(NamedTuple):
    x: float
    y: float  # of the baseline
    words: str
    room: float
    bold: bool = False
    upright: bool = False  # reads upwards, centred on the point


@dataclass
class Drawing:
    width: float = 0
    height: float = 0
    boxes: list[Box] = field(default_factory=list)
    texts: list[Text] = field(default_factory=list)
    arrows: list[list[Point]] = field(default_factory=list)


class _Item(NamedTuple):
    words: str
    level: int = 0  # 0 is a heading


_Cell = list[_Item]
_Row = tuple[_Cell, _Cell]  # on the way down, and leaving it


def _item(label: str, count: int, level: int = 0) -> _Item:
    return _Item(f"{label} (n\xa0=\xa0{count:,})", level)


def _fates(arm: Arm, labels: Mapping[str, str], always: Iterable[str] = ()) -> _Cell:
    return [_item(label, arm.fates[fate], 1) for fate, label in labels.items() if arm.fates[fate] or fate in always]


def _named(counts: Counter[str], level: int) -> _Cell:
    listed = counts.most_common(None if len(counts) <= _MOST_LISTED else _MOST_LISTED - 1)
    cell = [_item(name[:_LONGEST_NAME] + "…" * (len(name) > _LONGEST_NAME), count, level) for name, count in listed]
    if rest := len(counts) - len(listed):
        cell.append(_item(f"{rest} others", counts.total() - sum(count for _, count in listed), level))
    return cell


def _identified(arm: Arm) -> _Cell:
    cell = [_item("Records identified", arm.identified)]
    for kind, label in _KINDS.items():
        if sources := Counter({name: count for (of, name), count in arm.sources.items() if of == kind}):
            cell += [_item(label, sources.total(), 1), *_named(sources, 2)]
    return cell


def _removed(arm: Arm) -> _Cell:
    heading = _item("Records removed before screening", arm.removed)
    return [heading, _item("Duplicates", arm.duplicates, 1), *_fates(arm, REMOVED, ["automation_excluded"])]


def _unsettled(arm: Arm) -> _Cell:
    cell = _fates(arm, {fate: SCREENED[fate] for fate in ("unsure", "conflict")})
    return [_item("Not yet settled", arm.fates["unsure"] + arm.fates["conflict"]), *cell] if cell else []


def _sought(arm: Arm) -> _Cell:
    cell = [_item("Reports sought for retrieval", arm.sought)]
    if arm.sought != arm.fates["included"]:
        cell += _fates(arm, PASSED_READ, ["included"])
    if unread := sum(arm.fates[fate] for fate in PASSED_UNREAD):
        cell += [_item("From those not screened", unread, 1)]
        cell += [item._replace(level=2) for item in _fates(arm, PASSED_UNREAD)]
    return cell


def _reports(arm: Arm, fates: Iterable[str], always: Iterable[str] = ()) -> _Cell:
    labels = {fate: f"Reports {label.lower()}" for fate, label in AT_FULL_TEXT.items()}
    labels["ongoing"] = "Reports of ongoing studies"
    return [_item(labels[fate], arm.full_text[fate]) for fate in fates if arm.full_text[fate] or fate in always]


def _not_included(arm: Arm) -> _Cell:
    excluded = [*_reports(arm, ["exclude"], ["exclude"]), *_named(arm.full_text_reasons, 1)]
    return excluded + _reports(arm, ("awaiting_classification", "ongoing", "unsure"))


def _included(labels: tuple[str, str], studies: int, arm: Arm, recorded: bool) -> _Cell:
    if not recorded:
        return [_Item(labels[0]), _Item("Not recorded here", 1)]
    return [_item(labels[0], studies), _item(labels[1], arm.full_text["include"])]


def _rows(arm: Arm, recorded: bool) -> list[_Row]:
    not_screened = [_item("Records not screened", arm.not_screened), *_fates(arm, NOT_SCREENED)]
    excluded = [_item("Records excluded by people", arm.fates["excluded"]), *_unsettled(arm)]
    rows = [
        (_identified(arm), _removed(arm)),
        ([_item("Records left to screen", arm.identified - arm.removed)], not_screened),
        ([_item("Records screened by people", arm.screened)], excluded),
    ]
    if not recorded:
        unknown = _Item("Not recorded here", 1)
        rows.append((_sought(arm), [_Item("Reports not retrieved"), unknown]))
        return [*rows, ([_Item("Reports assessed for eligibility"), unknown], [_Item("Reports excluded"), unknown])]
    rows.append((_sought(arm), _reports(arm, ("not_retrieved", "pending"), ["not_retrieved"])))
    return [*rows, ([_item("Reports assessed for eligibility", arm.assessed)], _not_included(arm))]


def _previous(arm: Arm, recorded: bool) -> _Cell:
    """Earlier rounds in one box, which still says who excluded what."""
    cell = [_item("Records identified earlier", arm.identified), *_removed(arm)]
    cell += [_item("Records not screened", arm.not_screened)] if arm.not_screened else []
    cell += [_item("Records screened by people", arm.screened), *_fates(arm, SCREENED), *_sought(arm)]
    if recorded:
        cell += _reports(arm, ("not_retrieved", "pending"))
        cell += [_item("Reports assessed for eligibility", arm.assessed), *_not_included(arm)]
    return cell + _included(("Studies included earlier", "Reports of those studies"), arm.studies, arm, recorded)


def _width(words: str) -> float:
    """A little more than Arial needs: an SVG cannot measure its text."""

    def em(letter: str) -> float:
        if unicodedata.east_asian_width(letter) in "WF" or letter in "MWmw@%…":
            return 1.0
        return 0.31 if letter in " \xa0ijltfr.,:;()I'" else 0.74 if letter.isupper() else 0.58

    return FONT_SIZE * sum(map(em, words))


def _wrap(words: str, room: float) -> list[str]:
    lines = [""]
    for word in filter(None, _UNPRINTABLE.sub(" ", words).split(" ")):
        if lines[-1] and _width(f"{lines[-1]} {word}") > room:
            lines.append("")
        lines[-1] += " " * bool(lines[-1])
        for letter in word:
            if _width(lines[-1] + letter) > room:
                lines.append("")
            lines[-1] += letter
    return lines


def _typeset(cell: _Cell, x: float, y: float, width: float) -> tuple[list[Text], float]:
    """A cell's lines, and the height of a box that holds them."""
    texts: list[Text] = []
    bottom = y + _PAD
    for words, level in cell:
        bottom += 3 if texts else 0
        room = width - 2 * _PAD - level * _INDENT
        for line in _wrap(words, room if level else room / 1.05):
            bottom += _LINE
            texts.append(Text(x + _PAD + level * _INDENT, bottom - 4, line, room, not level))
    return texts, bottom + _PAD - y


def _place(
    drawing: Drawing, cells: Sequence[tuple[_Cell, float, float]], y: float, fill: str = "", least: float = 0
) -> float:
    """Put cells, each with its x and width, side by side in boxes of one height. Gives their lower edge."""
    set_ = [_typeset(cell, x, y, width) for cell, x, width in cells]
    height = max(least, *(height for _, height in set_))
    drawing.texts += [text for texts, _ in set_ for text in texts]
    drawing.boxes += [Box(x, y, width, height, fill or "#ffffff", not fill) for _, x, width in cells]
    return y + height


def _band(drawing: Drawing, label: str, top: float, bottom: float) -> None:
    drawing.boxes.append(Box(_MARGIN, top, _BAND, bottom - top, "#cfe0f3", False))
    drawing.texts.append(Text(_MARGIN + _BAND / 2 + 4, (top + bottom) / 2, label, bottom - top, True, True))


def lay_out(flow: Flow) -> Drawing:
    updated, recorded = bool(flow.previous.identified), flow.full_text_begun
    routes = {"databases and registers": flow.databases, "other methods": flow.other}
    routes = {name: arm for name, arm in routes.items() if arm.identified} or {"databases and registers": Arm()}
    width = 300 if len(routes) == 1 and not updated else 230
    step, left = width + _GAP, _MARGIN + _BAND + 12
    xs = [left + step * (updated + 2 * number) for number in range(len(routes))]
    drawing = Drawing(xs[-1] + step + width + _MARGIN)
    y: float = _MARGIN
    if flow.draft:
        banner = [_Item(f"Draft: {'; '.join(flow.unfinished)}")]
        y = _place(drawing, [(banner, _MARGIN, drawing.width - 2 * _MARGIN)], y, "#fbdcd9") + 10
    subject = "new studies" if updated else "studies"
    headings: list[tuple[_Cell, float, float]] = [([_Item("Previous searches")], left, width)] if updated else []
    headings += [
        ([_Item(f"Identification of {subject} via {name}")], x, step + width)
        for name, x in zip(routes, xs, strict=True)
    ]
    top = _place(drawing, headings, y, "#fbe3a6") + 12

    edges: list[tuple[float, float]] = []
    for row in zip(*(_rows(arm, recorded) for arm in routes.values()), strict=True):
        y = edges[-1][1] + _GAP if edges else top
        cells = [(pair[side], x + side * step, width) for pair, x in zip(row, xs, strict=True) for side in (0, 1)]
        bottom = _place(drawing, cells, y, least=0 if edges else 100)  # room for the band's label
        for x in xs:
            drawing.arrows.append([(x + width, (y + bottom) / 2), (x + step, (y + bottom) / 2)])
            drawing.arrows += [[(x + width / 2, y - _GAP), (x + width / 2, y)]] if edges else []
        edges.append((y, bottom))

    above = edges[-1][1]
    new = flow.databases + flow.other
    labels = ("New studies included in the review", "New reports included") if updated else _INCLUDED
    cell = _included(labels, flow.new_studies, new, recorded)
    if earlier_studies := sum(count for study, count in new.included.items() if study in flow.previous.included):
        cell.append(_item("Of studies included earlier", earlier_studies, 1))
    start, centre = above + _GAP, xs[0] + width / 2
    end = _place(drawing, [(cell, xs[0], width)], start, least=70)
    drawing.arrows.append([(centre, above), (centre, start)])
    for x in xs[1:]:
        middle = (start + end) / 2
        drawing.arrows.append([(x + width / 2, above), (x + width / 2, middle), (xs[0] + width, middle)])
    if updated:
        earlier = _place(drawing, [(_previous(flow.previous, recorded), left, width)], top)
        y = max(end, earlier) + _GAP
        drawing.arrows.append([(centre, end), (centre, y)])
        labels = ("Total studies included in the review", "Reports of total included studies")
        end = _place(drawing, [(_included(labels, flow.total.studies, flow.total, recorded), xs[0], width)], y)
        middle = (y + end) / 2
        drawing.arrows.append([(left + width / 2, earlier), (left + width / 2, middle), (xs[0], middle)])
    _band(drawing, "Identification", *edges[0])
    _band(drawing, "Screening", edges[1][0], above)
    _band(drawing, "Included", start, end)
    drawing.height = end + _MARGIN
    return drawing
