"""A Bot API server on loopback, with Telegram's limits and the words of its errors, and the owner's side of it."""

import json
import math
import re
import socket
import sys
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.parser import BytesParser
from email.policy import HTTP
from html.parser import HTMLParser
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from threading import RLock, Thread
from urllib.parse import parse_qsl

BOT_ID = 7_000_000_001
TOKEN = f"{BOT_ID}:{'made-up' * 5}"
WRITES = ("sendMessage", "sendDocument", "editMessageText")
NOT_MODIFIED = (
    "message is not modified: specified new message content and reply markup are exactly the same as a current "
    "content and reply markup of the message"
)


class Refusal(Exception):
    def __init__(self, code, description, **parameters):
        self.code = code
        self.body = {"ok": False, "error_code": code, "description": description}
        self.body |= {"parameters": parameters} if parameters else {}


class ProxyPage(Refusal):
    """The answer of something in front of the Bot API."""

    def __init__(self, code, body=b"<html><body><h1>Not here</h1></body></html>"):
        self.code, self.body = code, body


class Drop(Exception):
    """Close the connection without an answer."""


def bad_request(why):
    return Refusal(400, f"Bad Request: {why}")


def flood(seconds):
    return Refusal(429, f"Too Many Requests: retry after {seconds}", retry_after=seconds)


@dataclass
class Sent:
    id: int
    chat: int
    at: float
    sound: bool
    reply_to: int | None
    text: str = ""
    """As the owner sees it."""
    tags: list = field(default_factory=list)
    links: list = field(default_factory=list)
    buttons: dict = field(default_factory=dict)
    file: tuple | None = None
    earlier: list = field(default_factory=list)
    """Its text and links before each edit."""
    deleted: bool = False

    @property
    def versions(self):
        return [*self.earlier, (self.text, self.links)]

    def __str__(self):
        when = datetime.fromtimestamp(self.at, UTC)
        head = f"{when:%d %b %H:%M} UTC, {'with' if self.sound else 'no'} sound"
        return "\n".join([head, self.text, " ".join(f"[{label}]" for label in self.buttons)]).strip()


class Loopback:
    """Serves `self.serve(path, headers, body)`, which returns a status, and JSON or bytes."""

    def __enter__(self):
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.app, self._http.handle_error = self, self._crashed
        self.url, self._crashes = f"http://127.0.0.1:{self._http.server_port}", []
        Thread(target=self._http.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._http.shutdown()
        self._http.server_close()
        assert not self._crashes

    def _crashed(self, *_):
        if not isinstance(error := sys.exception(), ConnectionError):
            self._crashes.append(error)


class _Handler(BaseHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

    def do_POST(self):
        try:
            status, answer = self.server.app.serve(
                self.path, self.headers, self.rfile.read(int(self.headers["Content-Length"] or 0))
            )
        except Drop:
            self.close_connection = True
            self.connection.shutdown(socket.SHUT_RDWR)
            return
        body = answer if isinstance(answer, bytes) else json.dumps(answer).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class BotServer(Loopback):
    """`before` and `after` are called with a method's name around its effect, and may raise a Refusal or a Drop."""

    def __init__(self, clock, owner):
        self.clock, self.owner = clock, owner
        self.sent, self.toasts, self.calls = [], [], []
        self.floods = 0
        """Writes that came too fast, or during a wait that had been asked for."""
        self.started, self.webhook, self.rival = {owner}, "", False
        self.before = self.after = lambda method: None
        self._updates, self._presses, self._lock = [], {}, RLock()
        self._update_ids, self._message_ids, self._own = count(500), count(1), set()
        self._free_at = 0

    # The owner's side

    def say(self, text, *, user=None, chat=None, **fields):
        user = user or self.owner
        self.started.add(user)
        self._own.add(id := next(self._message_ids))
        self._queue("message", self._message(id, chat or user, user) | {"text": text} | fields)

    def forward(self, text, sender, at):
        self.say(text, forward_origin={"type": "user", "date": at, "sender_user": _user(sender)})

    def press(self, message, label, *, user=None, data=None):
        id = str(len(self._presses))
        self._presses[id] = self.clock()
        press = {"id": id, "from": _user(user or self.owner), "chat_instance": "1"}
        shown = self._message(message.id, message.chat, BOT_ID)
        self._queue("callback_query", press | {"data": data or message.buttons[label], "message": shown})

    @property
    def sounds(self):
        return [it for it in self.sent if it.sound]

    def _queue(self, kind, content):
        lifetime = 150 if kind == "callback_query" else 24 * 3600
        self._updates.append((self.clock() + lifetime, {"update_id": next(self._update_ids), kind: content}))

    def _message(self, id, chat, sender):
        kind = "private" if chat > 0 else "supergroup"
        return {"message_id": id, "date": int(self.clock()), "chat": {"id": chat, "type": kind}, "from": _user(sender)}

    # The bot's side

    def serve(self, path, headers, body):
        token, _, method = path.removeprefix("/bot").rpartition("/")
        with self._lock:
            try:
                if token != TOKEN:
                    raise Refusal(401, "Unauthorized")
                self.calls.append(method)
                if not hasattr(self, f"_{method}"):
                    raise Refusal(404, "Not Found")
                if method in WRITES and (early := self._free_at - self.clock()) > 0:
                    self.floods += 1
                    raise flood(math.ceil(early))
                self.before(method)
                result = getattr(self, f"_{method}")(**_parameters(headers["Content-Type"], body))
                if method in WRITES:
                    self._free_at = self.clock() + 1
                self.after(method)
            except Refusal as refusal:
                if refusal.code == 429 and method in WRITES:
                    self._free_at = self.clock() + refusal.body["parameters"]["retry_after"]
                return refusal.code, refusal.body
        return 200, {"ok": True, "result": result}

    def _getMe(self):
        return _user(BOT_ID) | {"username": "audit_test_bot"}

    def _getWebhookInfo(self):
        return {"url": self.webhook, "has_custom_certificate": False, "pending_update_count": len(self._updates)}

    def _getUpdates(self, offset="0", timeout="0", allowed_updates=None):
        if self.webhook:
            why = "can't use getUpdates method while webhook is active; use deleteWebhook to delete the webhook first"
            raise Refusal(409, f"Conflict: {why}")
        if self.rival:
            why = "terminated by other getUpdates request; make sure that only one bot instance is running"
            raise Refusal(409, f"Conflict: {why}")
        self._updates = [it for it in self._updates if it[0] >= self.clock() and it[1]["update_id"] >= int(offset)]
        if not self._updates:
            self.clock.sleep(int(timeout))
        return [update for _, update in self._updates[:100]]

    def _answerCallbackQuery(self, callback_query_id, text=""):
        if self.clock() - self._presses[callback_query_id] > 10:
            raise bad_request("query is too old and response timeout expired or query ID is invalid")
        if len(text) > 200:
            raise bad_request("MESSAGE_TOO_LONG")
        self._presses[callback_query_id] = 0
        self.toasts.append(text)
        return True

    def _sendMessage(self, text, parse_mode, link_preview_options, reply_markup=None, **options):
        return self._send(_content(text, 4096, "message is too long", reply_markup), **options)

    def _sendDocument(self, document, caption, parse_mode, **options):
        return self._send(_content(caption, 1024, "message caption is too long") | {"file": document}, **options)

    def _send(self, content, chat_id, disable_notification="false", reply_parameters=None):
        chat, reply_to = int(chat_id), reply_parameters and json.loads(reply_parameters)["message_id"]
        if chat not in self.started:
            raise Refusal(403, "Forbidden: bot can't initiate conversation with a user")
        if reply_to and reply_to not in self._own and not self._find(chat, reply_to):
            raise bad_request("message to be replied not found")
        sound = not json.loads(disable_notification)
        self.sent.append(Sent(next(self._message_ids), chat, self.clock(), sound, reply_to, **content))
        return self._message(self.sent[-1].id, chat, BOT_ID)

    def _editMessageText(self, chat_id, message_id, text, parse_mode, link_preview_options, reply_markup=None):
        content = _content(text, 4096, "message is too long", reply_markup)
        if not (message := self._find(int(chat_id), int(message_id))):
            raise bad_request("message to edit not found")
        if content.items() <= vars(message).items():
            raise bad_request(NOT_MODIFIED)
        message.earlier.append((message.text, message.links))
        vars(message).update(content)
        return self._message(message.id, message.chat, BOT_ID)

    def _find(self, chat, id):
        return next((it for it in self.sent if (it.chat, it.id) == (chat, id) and not it.deleted), None)


def _user(id):
    return {"id": id, "is_bot": id == BOT_ID, "first_name": f"User {id}"}


def _parameters(kind, body):
    if not (kind or "").startswith("multipart/"):
        return dict(parse_qsl(body.decode()))
    parts = BytesParser(policy=HTTP).parsebytes(f"Content-Type: {kind}\r\n\r\n".encode() + body).iter_parts()
    texts = ((it, it.get_payload(decode=True).decode()) for it in parts)
    return {
        part.get_param("name", header="content-disposition"): (name, text) if (name := part.get_filename()) else text
        for part, text in texts
    }


def _content(html, longest, too_long, markup=None):
    if len(html.encode()) > 32_768:
        raise bad_request("text is too long")
    parsed = _Markup(html)
    if not parsed.text.strip():
        raise bad_request("message text is empty")
    if len(parsed.text) > longest:
        raise bad_request(too_long)
    buttons = [it for row in json.loads(markup)["inline_keyboard"] for it in row] if markup else []
    if not all(1 <= len(it["callback_data"].encode()) <= 64 for it in buttons):
        raise bad_request("BUTTON_DATA_INVALID")
    pressable = {it["text"]: it["callback_data"] for it in buttons}
    return {"text": parsed.text.strip(), "tags": parsed.tags, "links": parsed.links, "buttons": pressable}


class _Markup(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.text, self.tags, self.links, self._open = "", [], [], []
        for tag in re.findall(r"</?(\w*)", html):
            if tag not in ("b", "i", "u", "s", "a", "code", "pre", "blockquote"):
                raise bad_request(f'can\'t parse entities: Unsupported start tag "{tag}"')
        self.feed(html)
        self.close()
        if self._open:
            raise bad_request(
                f"can't parse entities: Can't find end tag corresponding to start tag \"{self._open[0]}\""
            )

    def handle_starttag(self, tag, attrs):
        self._open.append(tag)
        self.tags.append(f"{tag} expandable" if "expandable" in dict(attrs) else tag)
        self.links += [value for name, value in attrs if name == "href"]

    def handle_endtag(self, tag):
        if self._open[-1:] != [tag]:
            raise bad_request("can't parse entities: Unmatched end tag")
        self._open.pop()

    def handle_data(self, data):
        self.text += data


def failing(method, error, times=1):
    left = [error] * times

    def hook(called):
        if called == method and left:
            raise left.pop()

    return hook
