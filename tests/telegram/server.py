"""The server itself: its socket, its log of requests, and the faults that a test can plan."""

import os
import socketserver
import threading
from contextlib import suppress
from dataclasses import dataclass

from telethon import functions, types, utils
from telethon.crypto import AuthKey
from telethon.sessions import SQLiteSession

from tests.telegram.reading import Reading, Refusal
from tests.telegram.signing_in import API_HASH, API_ID, SigningIn
from tests.telegram.wire import Wire
from tests.telegram.world import World


class _Unanswered(Exception):
    pass


@dataclass
class _Plan:
    name: str
    action: object
    after: int = 0
    times: float = 1
    chat: object = None


class Server:
    """Requests go by names such as "messages.GetHistory". Use it as a context manager."""

    def __init__(self, world=None):
        self.world = world or World()
        self.user = self.world.owner
        """Whom the auth key is logged in as: the owner, a bot, or None."""
        self.password = None
        self.sent_code = types.auth.SentCode(types.auth.SentCodeTypeApp(5), "code-hash")
        self.tells_of_scan = True
        self.page_size = 100
        self.odd_dialogs = []
        """Entries of the chat list that are not chats."""
        self.updates = []
        self.log = []
        """The name of every request so far."""
        self.key = AuthKey(os.urandom(256))
        self._reading, self._signing_in = Reading(self), SigningIn(self)
        self._plans = []
        self._crashes = []

    def __enter__(self):
        server = self

        class Handler(socketserver.StreamRequestHandler):
            disable_nagle_algorithm = True

            def handle(self):
                with suppress(ConnectionError):
                    server._serve(Wire(self.rfile, self.wfile, server.key))

        self._listener = socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler)
        self._listener.daemon_threads = True
        self.port = self._listener.server_address[1]
        threading.Thread(target=self._listener.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.stop()
        if self._crashes:
            raise self._crashes[0]

    def stop(self):
        self._listener.shutdown()
        self._listener.server_close()

    def log_in(self, home, account="owner"):
        """Give a home a session file that points here, and the API id and hash in its `.env`."""
        path = home / "sessions" / f"{account}.session"
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.touch(mode=0o600)
        session = SQLiteSession(str(path))
        session.set_dc(2, "127.0.0.1", self.port)
        session.auth_key = self.key
        session.close()
        (home / ".env").touch(mode=0o600)
        (home / ".env").write_text(f"TELEGRAM_API_ID={API_ID}\nTELEGRAM_API_HASH={API_HASH}\n")

    def revoke(self):
        self.user = None

    @property
    def writes(self):
        """The requests so far that were anything but a known read."""
        return [name for name in self.log if not hasattr(self._reading, name.replace(".", "_"))]

    def before(self, name, action, **when):
        """Call `action` ahead of a request: once `after` of them have passed, `times` times, for one `chat` or any."""
        self._plans.append(_Plan(name, action, **when))

    def fail(self, name, error, **when):
        self.before(name, _raiser(Refusal(error)), **when)

    def drop(self, name, **when):
        """Close the connection in place of answering."""
        self.before(name, _raiser(ConnectionResetError()), **when)

    def ignore(self, name, **when):
        self.before(name, _raiser(_Unanswered()), **when)

    def _serve(self, wire):
        for message_id, request in wire.requests():
            if isinstance(request, functions.PingRequest):
                wire.send(bytes(types.Pong(message_id, request.ping_id)))
                continue
            try:
                wire.answer(message_id, self._answer(request))
            except _Unanswered:
                continue
            except Refusal as refusal:
                wire.answer(message_id, types.RpcError(refusal.code, str(refusal)))
            except ConnectionError:
                raise
            except Exception as crash:
                self._crashes.append(crash)
                wire.answer(message_id, types.RpcError(400, "TEST_SERVER_CRASHED"))
            while self.updates:
                wire.send(bytes(self.updates.pop()))

    def _answer(self, request):
        name = f"{type(request).__module__.rpartition('.')[2]}.{type(request).__name__.removesuffix('Request')}"
        self.log.append(name)
        self._follow_plans(name, request)
        method = name.replace(".", "_")
        if hasattr(self._signing_in, method):
            return getattr(self._signing_in, method)(request)
        if not self.user and name != "help.GetConfig":
            raise Refusal("AUTH_KEY_UNREGISTERED")
        if not hasattr(self._reading, method):
            raise Refusal("METHOD_INVALID")
        if name.startswith("messages.") and self.user.bot:
            raise Refusal("BOT_METHOD_INVALID")
        return getattr(self._reading, method)(request)

    def _follow_plans(self, name, request):
        for plan in self._plans:
            if plan.name != name or (plan.chat and plan.chat.id != utils.get_peer_id(request.peer)):
                continue
            if plan.after:
                plan.after -= 1
            elif plan.times:
                plan.times -= 1
                plan.action()


def _raiser(error):
    def action():
        raise error

    return action
