"""An OpenAI-compatible server that answers any schema after a fixed delay, and times what it sees."""

import asyncio
import json
import re
import subprocess
import sys
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager

import common  # noqa: F401
from scripted import fill


@contextmanager
def serving(delay: float) -> Iterator[str]:
    """Start the server in its own process, and give its address."""
    process = subprocess.Popen([sys.executable, __file__, str(delay)], stdout=subprocess.PIPE, text=True)
    try:
        yield process.stdout.readline().strip()
    finally:
        process.kill()
        process.wait()


def seen(address: str) -> dict:
    """Calls, the most open at once, and the clock at the first request and the last answer."""
    with urllib.request.urlopen(f"{address}/seen") as reply:
        return json.load(reply)


async def main(delay: float) -> None:
    from aiohttp import web

    state = {"calls": 0, "open": 0, "most_open": 0, "first": None, "last": None}

    async def answer(request: web.Request) -> web.Response:
        due = time.monotonic() + delay
        state["first"] = state["first"] or time.time()
        state["open"] += 1
        state["most_open"] = max(state["most_open"], state["open"])
        body = await request.json()
        title = re.search(r"Title: (.*)", body["messages"][-1]["content"])
        quote = " ".join(title[1].split()[:8]) if title else ""  # word for word, as a model is asked to
        content = fill(body["response_format"]["json_schema"]["schema"], quote)
        content["evaluation"] = 1 + state["calls"] % 5
        choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": json.dumps(content)}}
        usage = {"prompt_tokens": 700, "completion_tokens": 100, "total_tokens": 800}
        reply = {"id": "1", "object": "chat.completion", "created": 1, "model": body["model"], "choices": [choice]}
        await asyncio.sleep(due - time.monotonic())
        state.update(calls=state["calls"] + 1, open=state["open"] - 1, last=time.time())
        return web.json_response(reply | {"usage": usage})

    async def report(request: web.Request) -> web.Response:
        return web.json_response(state)

    app = web.Application()
    app.add_routes([web.post("/v1/chat/completions", answer), web.get("/v1/seen", report)])
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0, backlog=1024).start()
    print(f"http://127.0.0.1:{runner.addresses[0][1]}/v1", flush=True)
    await asyncio.Event().wait()


if __name__ == "__main__":
    asyncio.run(main(float(sys.argv[1])))
