"""A scripted OpenAI-compatible server on loopback. Tests reach it over real HTTP, through LiteLLM."""

import json
import re
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Call:
    path: str
    body: dict
    headers: dict
    at: float = field(default_factory=time.monotonic)
    usage: dict | None = None  # set once it is answered
    attempt: int = 1  # for this model and record

    @property
    def model(self):
        return self.body.get("model")

    @property
    def text(self):
        state = self.body.get("state") or self.body.get("input")
        if state:
            return state if isinstance(state, str) else "\n".join(state.values())
        return "\n".join(str(message.get("content")) for message in self.body.get("messages", []))

    @property
    def questions(self):
        """Set on a request to a decision model."""
        return self.body.get("questions")

    @property
    def title(self):
        found = re.search(r"^Title: (.*)$", self.text, re.M)
        return found[1] if found else ""

    @property
    def number(self):
        return int(re.search(r"\d+", self.title)[0])

    @property
    def tools(self):
        return {tool["function"]["name"]: tool["function"] for tool in self.body.get("tools", [])}

    @property
    def results(self):
        """What the tools have returned so far."""
        return [message["content"] for message in self.body.get("messages", []) if message["role"] == "tool"]

    @property
    def schema(self):
        return self.body.get("response_format", {}).get("json_schema", {}).get("schema")


@dataclass
class Http:
    """A reply other than a plain answer."""

    status: int = 200
    body: dict | None = None
    headers: dict = field(default_factory=dict)


DROP = object()


def error(status, message="scripted error", code=None, headers=None):
    return Http(status, {"error": {"message": message, "type": code, "code": code}}, headers or {})


def completion(content, finish_reason="stop", usage=None, **message):
    choice = {
        "index": 0,
        "finish_reason": finish_reason,
        "message": {"role": "assistant", "content": content, **message},
    }
    return Http(body={"id": "1", "object": "chat.completion", "created": 1, "choices": [choice], "usage": usage})


def fill(schema, quote, name=""):
    """The most favourable answer that fits a schema."""
    if "anyOf" in schema:
        return fill(schema["anyOf"][0], quote, name)
    if "enum" in schema or "const" in schema:
        return schema.get("enum", [schema.get("const")])[0]
    kind = schema.get("type")
    if kind == "object":
        return {key: fill(inner, quote, key) for key, inner in schema.get("properties", {}).items()}
    if kind == "array":
        return [fill(schema["items"], quote, name)]
    if kind in ("integer", "number"):
        return schema.get("maximum", 1)
    return True if kind == "boolean" else quote if name == "quote" else "Scripted reasoning."


def screening(call, score, quote=None):
    """A consistent answer: a low score fails the first criterion, and quotes the title for it."""
    answer = fill(call.schema, call.title if quote is None else quote) if call.schema else {"reasoning": "Scripted."}
    if score <= 2 and "criteria" in answer:
        answer["criteria"]["inclusion_1"]["status"] = "not_met"
    return answer | {"evaluation": score}


def decided(call, p=0.9, **changed):
    """A decision model's reply in the request's dialect: `p` for each yes and last option, but not for an exclusion."""
    listed = isinstance(call.questions, list)
    answers = {}
    for name, question in ({each["name"]: each for each in call.questions} if listed else call.questions).items():
        kind = question["type"]
        if kind in ("noul", "predicate"):
            answer = {"probability" if listed else "noul": 0.02 if name.startswith("exclusion") else p}
        else:
            options = question.get("criteria") or question.get("levels") or [c["value"] for c in question["choices"]]
            keys = list(options) if kind == "choice" else list(range(len(options)))
            shares = {keys[0]: round(1 - p, 4), keys[-1]: p}
            shares = [{"value": key, "probability": share} for key, share in shares.items()] if listed else shares
            answer = {"confidence": 0.8, "probabilities": shares}
        answers[name] = changed.get(name, {"type": kind} | answer)
    given = [{"name": name} | answer for name, answer in answers.items()] if listed else answers
    return Http(body={"model": "decider-1", "answers": given, "usage": {"input_tokens": 400, "output_tokens": 0}})


def use(tool, arguments=None, **named):
    """A reply that calls a tool. `arguments` is sent as it is, so it can be broken."""
    called = {"name": tool, "arguments": json.dumps(named) if arguments is None else arguments}
    return completion(None, "tool_calls", tool_calls=[{"id": "call_1", "type": "function", "function": called}])


def honest(call, query="randomised adults after a stroke"):
    """Searches once, then passes everything and quotes the first long sentence that it was given."""
    if "search_documents" in call.tools and not call.results:
        return use("search_documents", query=query)
    text = " ".join(re.sub(r"</?document.*?>", ".", "".join(call.results)).split())
    sentence = next((each.strip() for each in text.split(".") if len(each.split()) > 4), "")
    return fill(call.schema, sentence) if call.schema else "A scripted answer in prose."


def _events(body):
    """A completion as a stream, a few characters a chunk."""
    [choice] = body["choices"]
    text, calls = choice["message"]["content"] or "", choice["message"].get("tool_calls", [])
    deltas = [{"role": "assistant", "content": text[at : at + 8]} for at in range(0, len(text), 8)]
    deltas += [{"role": "assistant", "tool_calls": [call | {"index": n}]} for n, call in enumerate(calls)]
    chunks = [{"choices": [{"index": 0, "delta": delta}]} for delta in deltas]
    chunks += [{"choices": [{"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]}]}]
    chunks += [{"choices": [], "usage": body["usage"]}]
    shared = {"id": "1", "object": "chat.completion.chunk", "created": 1, "model": body["model"]}
    return "".join(f"data: {json.dumps(shared | chunk)}\n\n" for chunk in chunks) + "data: [DONE]\n\n"


def agreeable(call):
    if call.questions:
        return decided(call)
    if call.tools:
        return honest(call)
    if not call.schema:
        return "A scripted answer in prose."
    return screening(call, 5) if "evaluation" in call.schema["properties"] else fill(call.schema, call.title)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    wbufsize = -1

    def log_message(self, *args):
        pass

    def do_POST(self):
        server = self.server
        raw = self.rfile.read(int(self.headers["Content-Length"]))
        call = Call(self.path, json.loads(raw), {name.lower(): value for name, value in self.headers.items()})
        with server.lock:
            key = (call.model, call.title)
            call.attempt = server.attempts[key] = server.attempts.get(key, 0) + 1
            server.calls.append(call)
            server.open += 1
            server.most_open = max(server.most_open, server.open)
        try:
            time.sleep(server.delay)
            reply = server.script(call)
        finally:
            with server.lock:
                server.open -= 1
        if reply is DROP or server.stopped:
            self.close_connection = True
            return
        if not isinstance(reply, Http):
            reply = completion(reply if isinstance(reply, str) else json.dumps(reply))
        body = reply.body
        if "choices" in body:
            counted = {"prompt_tokens": len(call.text) // 4, "completion_tokens": len(str(body["choices"])) // 4}
            call.usage = body["usage"] or counted | {"total_tokens": sum(counted.values())}
            body = body | {"model": call.model, "usage": call.usage}
        streams = call.body.get("stream") and "choices" in body
        content = (_events(body) if streams else json.dumps(body)).encode()
        self.send_response(reply.status)
        for name, value in {
            "Content-Type": "text/event-stream" if streams else "application/json",
            "Content-Length": len(content),
            **reply.headers,
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        with suppress(OSError):
            self.wfile.write(content)


class ScriptedServer(ThreadingHTTPServer):
    """`script(call)` gives each reply: a dict or text as the model's answer, an Http, or DROP."""

    request_queue_size = 256

    def __init__(self, script=agreeable, delay=0.0):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script, self.delay = script, delay
        self.calls, self.attempts = [], {}
        self.open = self.most_open = 0
        self.stopped = False
        self.lock = threading.Lock()
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), OSError | json.JSONDecodeError):  # a killed client is expected
            super().handle_error(request, client_address)

    def stop(self):
        self.stopped = True
        self.shutdown()
        self.server_close()
