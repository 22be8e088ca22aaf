"""Headings and scrolling boxes, for HTML that has several parts."""

from workbench.components import markup


def heading(title: str) -> str:
    return markup.paragraph(title, "rw-heading")


def scrolling(content: str) -> str:
    return f'<div class="rw-list" tabindex="0">{content}</div>'
