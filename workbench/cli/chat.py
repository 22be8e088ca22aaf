"""Asking questions in the terminal."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from workbench.cli.common import WORK_LEFT, ProjectPath, Trust, agree, cli, open_project
from workbench.errors import InputError
from workbench.wording import money, printable

if TYPE_CHECKING:
    from workbench.protocol import Protocol
    from workbench.running.chat import Chat


@cli.command()
def chat(
    project: ProjectPath,
    reviewer: Annotated[str | None, Argument(metavar="[REVIEWER]", help="Default: choose from a list.")] = None,
    record: Annotated[int | None, Option(metavar="ID", help="Ask about one record, not the whole project.")] = None,
    budget: Annotated[float | None, Option(metavar="USD", help="A hard cap on what this chat spends.")] = None,
    trust: Trust = False,
) -> None:
    """Ask a reviewer about the records and their documents. /reset forgets the conversation, and /quit ends it."""
    opened = open_project(project)
    agree(opened, opened.protocol, trust)
    talk = opened.chat(reviewer or _choose(opened.protocol), record, budget=budget)
    print("Type a question. /reset forgets the conversation, and /quit ends it.", file=sys.stderr)
    failed = False
    while (question := _read("> ")) not in (None, "/quit", "/exit"):
        if question == "/reset":
            talk.reset()
            print("The conversation is forgotten.", file=sys.stderr)
        elif question:
            failed = not _answer(talk, question)
    raise typer.Exit(WORK_LEFT if failed else 0)


def _read(prompt: str) -> str | None:
    print(prompt, end="", file=sys.stderr, flush=True)
    line = sys.stdin.readline()
    return line.strip() if line else None


def _choose(protocol: "Protocol") -> str:
    able = [reviewer for reviewer in protocol.panel if reviewer.is_llm and reviewer.api == "chat"]
    if not able:
        raise InputError("The protocol has no LLM reviewer to ask. Add one in the app, or in a protocol file.")
    for number, reviewer in enumerate(able, 1):
        print(f"{number}. {reviewer.name} ({printable(reviewer.model)})")
    names = {str(number): reviewer.name for number, reviewer in enumerate(able, 1)}
    chosen = "1" if len(able) == 1 else _read("Which one? ")
    if chosen is None:
        raise typer.Exit
    return names.get(chosen, chosen)


def _answer(talk: "Chat", question: str) -> bool:
    from workbench.reviewing import events

    shown = ""
    try:
        for event in talk.stream(question):
            if isinstance(event, events.Text):
                shown += event.text
                print(printable(event.text), end="", flush=True)
            elif isinstance(event, events.ToolCall):
                print(printable(f"[{event.name} {event.arguments[:100]}]"), file=sys.stderr)
    except KeyboardInterrupt:
        print("\nStopped.", file=sys.stderr)
        return True
    said = talk.history[-1]
    print("" if said.text in (shown, "") else f"\n{printable(said.text)}")  # a retry can change what had begun
    for citation in said.citations:
        where = f"{citation['document']}, page {citation['page']}" if citation["verified"] else "NOT FOUND"
        words = " ".join(citation["source" if citation["verified"] else "quote"].split())
        print(printable(f'  [{where}] "{words}"'))
    if not said.error and not any(citation["verified"] for citation in said.citations):
        print("  No checked quote supports this answer.")
    print(printable(said.error), f"Cost: {money(said.cost_usd, said.unpriced_calls)}", file=sys.stderr)
    return not said.error
