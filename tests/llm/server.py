"""An LLM on loopback that speaks OpenAI's and Anthropic's protocols, and fails on request."""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from audit.judge.exam import exam_cards

EXAM_KEY = {card.text: card.grades[0] for card in exam_cards()}


@dataclass
class Request:
    path: str
    headers: dict
    body: dict

    @property
    def data(self):
        """A program puts the instructions and the data into one prompt, whose last line is the data."""
        content = next(message for message in self.body["messages"] if message["role"] == "user")["content"]
        return json.loads((content if isinstance(content, str) else content[0]["text"]).strip().rpartition("\n")[2])

    @property
    def cards(self):
        return [card for source in self.data.get("sources", ()) for card in source["cards"]]

    @property
    def texts(self):
        return [card["text"] for card in self.cards]


@dataclass
class Raw:
    status: int
    body: str = "{}"
    headers: dict = field(default_factory=dict)


def answer(grade, together=lambda text: text, **fields):
    """A sound answer, which quotes each card's last line, unless `fields` spoil it.

    `grade` may be a function of the text, and None leaves a card out. Cards for which `together` is equal are one
    condition, and a known one if that is its headline.
    """

    def reply(request):
        if "remarks" in request.data:
            return completion(request, '{"accepted": []}')
        conditions = {}
        for place, source in enumerate(request.data["sources"]):
            for card in source["cards"]:
                headline = f"About {together(card['text'])}"
                known = next((it["id"] for it in source.get("known", ()) if it["headline"] == headline), None)
                words = {"known": known, "headline": headline, "reason": "Because.", "next_step": "Run `this`."}
                if graded := grade(card["text"]) if callable(grade) else grade:
                    said = {"id": card["id"], "quote": card["text"].splitlines()[-1], "grade": graded} | fields
                    conditions.setdefault((place, headline), {"cards": []} | words)["cards"].append(said)
        return completion(request, json.dumps({"conditions": list(conditions.values())}))

    return reply


def completion(request, arguments, finish="stop"):
    body = request.body
    if request.path.startswith("/v1/messages"):
        call = {"type": "text", "text": arguments}
        if "tools" in body:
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
    """`replies` come in turn, and the last repeats. Each is a Raw, a function of the request, or None to hang up.

    The exam is kept apart: its requests are in `exams`, and `exam_reply` answers them.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests, self.replies = [], [answer("act")]
        self.exams, self.exam_reply = [], answer(EXAM_KEY.get)
        self.models = Raw(200, '{"data": []}')
        self.closing = threading.Event()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._send(self.server.models)

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = Request(self.path, {name.lower(): value for name, value in self.headers.items()}, body)
        if request.texts and request.texts[0] in EXAM_KEY:
            self.server.exams.append(request)
            reply = self.server.exam_reply
        else:
            self.server.requests.append(request)
            replies = self.server.replies
            reply = replies.pop(0) if len(replies) > 1 else replies[0]
        self._send(reply(request) if callable(reply) else reply)

    def _send(self, reply):
        if reply:
            self.send_response(reply.status)
            for name, value in ({"Content-Type": "application/json"} | reply.headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(reply.body.encode())

    def log_message(self, *args):
        pass
