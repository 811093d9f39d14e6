"""An LLM on loopback that speaks OpenAI's and Anthropic's protocols, and fails on request."""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Request:
    path: str
    headers: dict
    body: dict

    @property
    def dossier(self):
        content = next(message for message in self.body["messages"] if message["role"] == "user")["content"]
        return json.loads(content if isinstance(content, str) else content[0]["text"])

    @property
    def text(self):
        """The card that is to be graded."""
        return self.dossier["cards"][0]["text"]


@dataclass
class Raw:
    status: int
    body: str = "{}"
    headers: dict = field(default_factory=dict)


def answer(grade, **fields):
    """A sound answer, which quotes the last line of the card, unless `fields` spoil it."""

    def reply(request):
        quote = request.text.splitlines()[-1]
        said = {"quote": quote, "grade": grade, "headline": "The headline", "next_step": "Run `this`."}
        return completion(request, json.dumps(said | fields))

    return reply


def completion(request, arguments, finish="stop"):
    body = request.body
    if request.path.startswith("/v1/messages"):
        call = {"type": "tool_use", "id": "t", "name": body["tools"][0]["name"], "input": json.loads(arguments)}
        usage = {"input_tokens": 100, "output_tokens": 10}
        reply = {"type": "message", "role": "assistant", "content": [call], "stop_reason": "tool_use", "usage": usage}
    else:
        message = {"role": "assistant", "content": arguments}
        if "tools" in body:
            function = {"name": body["tools"][0]["function"]["name"], "arguments": arguments}
            message |= {"content": None, "tool_calls": [{"id": "t", "type": "function", "function": function}]}
        usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
        choices = [{"index": 0, "finish_reason": finish, "message": message}]
        reply = {"object": "chat.completion", "created": 1, "choices": choices, "usage": usage}
    return Raw(200, json.dumps(reply | {"id": "1", "model": body["model"]}))


class LlmServer(ThreadingHTTPServer):
    """`replies` come in turn, and the last repeats. Each is a Raw, a function of the request, or None to hang up."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests, self.replies = [], [answer("act")]
        self.closing = threading.Event()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = Request(self.path, {name.lower(): value for name, value in self.headers.items()}, body)
        self.server.requests.append(request)
        replies = self.server.replies
        reply = replies.pop(0) if len(replies) > 1 else replies[0]
        if reply := reply(request) if callable(reply) else reply:
            self.send_response(reply.status)
            for name, value in ({"Content-Type": "application/json"} | reply.headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(reply.body.encode())

    def log_message(self, *args):
        pass
