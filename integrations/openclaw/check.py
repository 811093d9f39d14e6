"""Run the plugin, a gated script and the bot's hand-off in a real OpenClaw gateway, with a scripted model.

    npm install --global openclaw@2026.9.6
    unshare -rn sh -c 'ip link set lo up && python integrations/openclaw/check.py'

`unshare` leaves the gateway no network but loopback. `forum-audit` must be on the path, with its model fetched. Both
programs get a throwaway home, and the only channel is one that posts to this script.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

from audit.commands.bot.handoff import hand_over
from audit.delivery.ledger import gated_jobs
from audit.home.workspace import Workspace
from audit.model.time import END_OF_TIME

BROKEN = "The backup did not run. The last good snapshot is 9 days old."
HEALTHY = "The nightly backup finished successfully."
BRIEF = "Make the backup run again."
PORT = 18789
CHANNEL = """export default { id: "sink", register: (api) => api.registerChannel({ plugin: {
  id: "sink", meta: { id: "sink", label: "Sink" }, capabilities: { chatTypes: ["direct"] },
  config: { listAccountIds: () => ["default"], resolveAccount: () => ({ enabled: true }), isConfigured: () => true },
  messaging: { targetResolver: { looksLikeId: () => true } },
  outbound: { deliveryMode: "direct", sendText: async ({ text }) => {
    await fetch("URL/chat", { method: "POST", body: text });
    return { channel: "sink", messageId: String(Date.now()) };
  } },
} }) };"""

delivered: list[str] = []
prompts: list[str] = []


class ModelAndChat(BaseHTTPRequestHandler):
    reply = ""

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        (delivered if self.path == "/chat" else prompts).append(body)
        choice = {"index": 0, "delta": {"role": "assistant", "content": self.reply}, "finish_reason": "stop"}
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.wfile.write(f"data: {json.dumps({'choices': [choice]})}\n\ndata: [DONE]\n\n".encode())

    def log_message(self, *_: object) -> None:
        pass


def openclaw(*words: object) -> str:
    return subprocess.run(["openclaw", *map(str, words)], stdout=subprocess.PIPE, text=True).stdout


def wait_for(done: Callable[[], object]) -> None:
    if not any(done() or time.sleep(1) for _ in range(120)):
        sys.exit("OpenClaw did not get there in time.")


def install(home: Path) -> None:
    server = ThreadingHTTPServer(("127.0.0.1", 0), ModelAndChat)
    Thread(target=server.serve_forever, daemon=True).start()
    url, sink = f"http://127.0.0.1:{server.server_port}", home / "sink"
    os.environ.update(OPENCLAW_HOME=str(home), FORUM_AUDIT_HOME=str(home), HOOK_TOKEN="for-the-hook")
    model = {"baseUrl": url, "apiKey": "none", "api": "openai-completions", "models": [{"id": "m", "name": "m"}]}
    config = {
        "gateway": {"mode": "local", "bind": "loopback", "port": PORT, "auth": {"token": "for-the-gateway"}},
        "discovery": {"mdns": {"mode": "off"}},
        "update": {"checkOnStart": False},
        "models": {"mode": "replace", "catalogRefresh": {"enabled": False}, "providers": {"scripted": model}},
        "agents": {"defaults": {"model": "scripted/m"}},
        "hooks": {"enabled": True, "token": os.environ["HOOK_TOKEN"]},
        "channels": {"sink": {"enabled": True}},
        "plugins": {"allow": ["sink"], "load": {"paths": [str(sink)]}},
    }
    manifest = {"id": "sink", "channels": ["sink"], "configSchema": {}, "channelConfigs": {"sink": {"schema": {}}}}
    agent = f'openclaw = "http://127.0.0.1:{PORT}/hooks/agent"\nsecret_env = "HOOK_TOKEN"\nagent_id = "main"'
    for path, text in {
        home / ".openclaw" / "openclaw.json": json.dumps(config),
        home / "audit.toml": f"[bot.agents.ops]\n{agent}",
        sink / "index.js": CHANNEL.replace("URL", url),
        sink / "openclaw.plugin.json": json.dumps(manifest),
        sink / "package.json": json.dumps({"name": "sink", "type": "module", "openclaw": {"extensions": ["index.js"]}}),
    }.items():
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
    plugin = Path(__file__).with_name("forum-audit-gate")
    print(openclaw("plugins", "install", "--link", plugin, "--force", "--accept-capabilities"))
    print(openclaw("config", "set", "plugins.entries.forum-audit-gate.hooks.allowConversationAccess", "true"))


def check(home: Path) -> None:
    def create(name: str, *how: str) -> str:
        where = ("--announce", "--channel", "sink", "--to", "owner")
        return json.loads(openclaw("cron", "add", "--name", name, "--every", "1d", *how, *where, "--json"))["id"]

    def expect(what: str, got: object, wanted: object) -> None:
        print(f"{what}: {got}")
        if got != wanted:
            sys.exit(f"That should have been {wanted}.")

    script = f"{shutil.which('forum-audit')} gate --source script --quiet-token NO_REPLY < {home / 'card'}"
    for name, *how in (("agent", "--session", "isolated", "--message", "Check."), ("script", "--command", script)):
        job = create(name, *how)
        for says, speaks in ((HEALTHY, False), (BROKEN, True), (BROKEN, False), ("NO_REPLY", False)):
            ModelAndChat.reply = says
            (home / "card").write_text(says)
            delivered.clear()
            openclaw("cron", "run", job, "--wait")
            expect(f"{name}, {says}", delivered, [says] * speaks)
    calls = {job.name: len(job.calls) for job in gated_jobs(Workspace(home), 0, END_OF_TIME)}
    expect("calls of the gate", calls, {"agent": 4, "script": 4})

    for _ in range(2):
        hand_over(Workspace(home), "ops", BRIEF, "one press")
    wait_for(lambda: any(BRIEF in prompt for prompt in prompts))
    time.sleep(20)
    expect("runs for a brief that was sent twice", sum(BRIEF in prompt for prompt in prompts), 1)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        install(Path(folder))
        with subprocess.Popen(["openclaw", "gateway", "run"]) as gateway:
            try:
                wait_for(lambda: '"ok": true' in openclaw("health", "--json"))
                check(Path(folder))
            finally:
                gateway.terminate()
