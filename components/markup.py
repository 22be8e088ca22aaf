"""HTML for the app and the notebook. Whatever came from a file, a model or a person goes through `text`."""

import html
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Literal

STYLE = Path(__file__).with_name("style.css").read_text(encoding="utf-8")
Tone = Literal["info", "success", "warning", "error"]
# Colour is never the only signal.
SIGNS = {"include": "✓", "exclude": "✕", "unsure": "?", "pending": "…"}


def text(value: object) -> str:
    # Streamlit dedents its HTML, which would change text that has lines of its own.
    return html.escape(str(value)).replace("\n", "&#10;")


def paragraph(value: str, style: str = "") -> str:
    return f'<p class="rw-text {style}">{text(value)}</p>'


def notice(message: str, tone: Tone = "info") -> str:
    role = "alert" if tone == "error" else "status"
    return f'<div class="rw-notice rw-text rw-{tone}" role="{role}">{text(message)}</div>'


def badge(verdict: str) -> str:
    return f'<span class="rw-badge rw-{text(verdict)}">{SIGNS.get(verdict, "")} {text(verdict)}</span>'


def facts(values: Mapping[str, object]) -> str:
    cells = "".join(
        f"<div>{text(label)}<b>{f'{value:,}' if isinstance(value, int) else text(value)}</b></div>"
        for label, value in values.items()
    )
    return f'<div class="rw-facts">{cells}</div>'


def raw_table(header: Sequence[str], rows: Iterable[Iterable[str]]) -> str:
    """A table whose cells are HTML already."""
    head = "".join(f'<th scope="col">{text(name)}</th>' for name in header)
    body = "".join("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) + "</tr>" for row in rows)
    return f'<table class="rw-table"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>'


def table(header: Sequence[str], rows: Iterable[Iterable[object]]) -> str:
    return raw_table(header, ([text(f"{cell:,}" if type(cell) is int else cell) for cell in row] for row in rows))


def details(summary: str, content: str, name: str = "") -> str:
    return f'<details data-name="{name}"><summary>{text(summary)}</summary>{content}</details>'


def shorten(value: str, length: int) -> str:
    return value if len(value) <= length else value[: length - 1] + "…"
