"""Ask: a streaming chat with checked citations."""

import asyncio

import pytest
from scripted import error, honest
from support import column, command, llm, protocol

from workbench import InputError, events

KEYWORDS = {"search": {"semantic": False}}


@pytest.fixture
def asked(project, server):
    project.attach(2, [("paper.txt", b"Title page.\fThe unusual harness was made of woven silk.")])
    project.set_protocol(protocol(llm(server, agent=KEYWORDS), llm(server, "bob", agent=KEYWORDS), column("title")))
    return project


def test_it_streams_remembers_and_resets(asked, server):
    chat = asked.chat("alice", 1)
    pieces = [event.text for event in chat.stream("How many?") if isinstance(event, events.Text)]
    [said] = chat.history
    assert len(pieces) > 1 and "".join(pieces) == said.text == "Scripted reasoning."
    assert [(each["document"], each["verified"]) for each in said.citations] == [("record 1", True)]
    assert said.cost_usd == pytest.approx(asked.status()["cost_usd"]) and said.cost_usd > 0
    assert asked.spending()[0].reviewer == "alice (Ask)" and "silk" not in server.calls[-1].text
    chat.ask("And then?")
    assert "How many?" in server.calls[-1].text
    chat.reset()

    async def listen():
        return [event async for event in chat.astream("Afresh?")]

    assert isinstance(asyncio.run(listen())[0], events.Step)
    assert "How many?" not in server.calls[-1].text and len(chat.history) == 1


def test_the_whole_project_with_an_invented_citation(asked, server):
    def script(call):
        reply = honest(call, "harness 23")
        if call.results:
            reply["quotes"] += [
                {"document": "record 3", "quote": text}
                for text in ("We randomised 23 adults", "It cured everyone there")
            ]
        return reply

    server.script = script
    asked.decide(3, "exclude", by="Someone", note="PRIVATE")
    said = asked.chat("alice").invoke([{"role": "user", "content": "Which used a harness?"}])
    found = [(each["document"], each["page"], each["verified"]) for each in said.citations]
    assert found == [("paper.txt (record 2)", 2, True), ("record 3", 1, True), ("record 3", None, False)]
    assert "PRIVATE" not in server.calls[-1].text


def test_errors_budgets_and_guardrails_end_an_answer_plainly(asked, server):
    assert "budget" in asked.chat("alice", budget=0).ask("Anything?").error and not server.calls
    guarded = asked.chat(llm(server, agent=KEYWORDS | {"blocked_output": ["scripted"]}), 1)
    kinds = {type(event) for event in guarded.stream("Anything?")}
    assert events.Error in kinds and events.Text not in kinds and not guarded.history[0].text
    server.script = lambda call: error(401)
    assert "key was refused" in asked.chat("alice").ask("Anything?").error
    with pytest.raises(InputError, match="writes no text"):
        asked.chat("title")


def test_in_the_terminal(asked, server):
    server.script = lambda call: honest(call, "silk")
    done = command("chat", asked.path, "--record", 2, input="2\nWhat was it made of?\n/reset\nAgain?\n")
    assert done.stdout.startswith("1. alice (openai/alice)\n2. bob (openai/bob)\nScripted reasoning.\n")
    assert '[paper.txt, page 2] "The unusual harness was made of woven silk"' in done.stdout
    assert server.calls[-1].model == "bob" and "made of?" not in server.calls[-1].text
