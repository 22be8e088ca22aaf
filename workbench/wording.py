"""Numbers and summaries as people read them."""

import math
from collections.abc import Iterable, Mapping
from html import escape


def money(known: float, unpriced_calls: int = 0) -> str:
    """Unknown cost is never shown as $0."""
    amount = "under $0.0001" if 0 < known < 0.0001 else f"${known:,.4f}" if 0 < known < 1 else f"${known:,.2f}"
    if not unpriced_calls:
        return amount
    calls = plural(unpriced_calls, "call")
    return f"{amount} plus {calls} of unknown cost" if known else f"unknown cost ({calls} without a price)"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    minutes = round(seconds / 60)
    return f"{minutes} min" if minutes < 90 else f"{minutes // 60} h {minutes % 60} min"


def span(ends: tuple[int, int]) -> str:
    return f"{ends[0]:,}" if ends[0] == ends[1] else f"{ends[0]:,} to {ends[1]:,}"


def html_summary(title: str, rows: Iterable[tuple[str, object]]) -> str:
    """An object as a notebook shows it."""
    cell = 'style="text-align: left; white-space: pre-wrap"'
    body = "".join(
        f"<tr><th {cell}>{escape(name)}</th><td {cell}>{escape(str(value))}</td></tr>" for name, value in rows
    )
    return f'<div class="tex2jax_ignore mathjax_ignore"><b>{escape(title)}</b><table>{body}</table></div>'


def listed(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.items())


def percent(share: float, down: bool = False) -> str:
    """A bound is rounded `down`, so that it is never overstated."""
    return f"{math.floor(share * 1000 + 1e-9) / 10 if down else round(share * 100, 2):g}%"


def printable(text: str) -> str:
    """Text from a file or a model, without the control codes that a terminal would obey."""
    return "".join(char for char in text if char in "\n\t" or not (char < " " or "\x7f" <= char <= "\x9f"))
