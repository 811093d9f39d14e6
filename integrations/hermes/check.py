"""Run the plugin and a gated script in the real Hermes Agent, with a scripted model on 127.0.0.1.

    python -m venv /tmp/hermes && /tmp/hermes/bin/pip install hermes-agent==0.19.0
    /tmp/hermes/bin/python integrations/hermes/check.py

`forum-audit` must be on the path, with its model fetched. Both programs get a throwaway home.
"""

import json
import os
import shutil
import sys
import tempfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

BROKEN = "The backup did not run. The last good snapshot is 9 days old."
HEALTHY = "The nightly backup finished successfully."
SCRIPT = "set -o pipefail\n{} | forum-audit gate --source script --quiet-token ''\n"


class Model(BaseHTTPRequestHandler):
    reply = ""

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        choice = {"index": 0, "message": {"role": "assistant", "content": self.reply}, "finish_reason": "stop"}
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [choice]}).encode())

    def log_message(self, *_: object) -> None:
        pass


def stay_on_loopback(event: str, args: tuple[object, ...]) -> None:
    """Hermes looks up model prices and updates by itself, and carries on if it cannot."""
    address = args[1] if event == "socket.connect" else args if event == "socket.getaddrinfo" else None
    if isinstance(address, tuple) and address[0] != "127.0.0.1":
        raise OSError("This check stays on 127.0.0.1.")


def install(home: Path) -> None:
    server = ThreadingHTTPServer(("127.0.0.1", 0), Model)
    Thread(target=server.serve_forever, daemon=True).start()
    os.environ.update(HERMES_HOME=str(home), FORUM_AUDIT_HOME=str(home / "audit"), NO_PROXY="127.0.0.1")
    url = f"http://127.0.0.1:{server.server_port}/v1"
    model = {"provider": "custom", "default": "scripted", "base_url": url, "api_key": "none", "context_length": 128_000}
    config = {"model": model, "security": {"tirith_enabled": False}, "plugins": {"enabled": ["forum-audit-gate"]}}
    (home / "config.yaml").write_text(json.dumps(config))
    shutil.copytree(Path(__file__).with_name("forum-audit-gate"), home / "plugins" / "forum-audit-gate")


def check(home: Path) -> None:
    from cron import jobs, scheduler  # reads HERMES_HOME

    delivered: list[str] = []
    scheduler._deliver_result = lambda _, text, **__: delivered.append(text)
    agent = jobs.create_job("Check the backups.", "every 1h", name="backups", enabled_toolsets=["todo"])
    script = jobs.create_job(None, "every 1h", name="script", script="job.sh", no_agent=True)
    (home / "scripts").mkdir(exist_ok=True)

    def expect(what: str, job: dict[str, object], says: str, *, speaks: bool) -> None:
        Model.reply = says
        (home / "scripts" / "job.sh").write_text(SCRIPT.format(f"echo '{says}'" if says else "false"))
        delivered.clear()
        scheduler.run_one_job(job)
        print(f"{job['name']}, {what}: {delivered}")
        if len(delivered) != speaks or (speaks and says and delivered != [says]):
            sys.exit("That is not what the gate should have done.")

    expect("dropped by Hermes", agent, f"{BROKEN}\n[SILENT]", speaks=False)
    for job in (agent, script):
        expect("healthy", job, HEALTHY, speaks=False)
        expect("broken", job, BROKEN, speaks=True)
        expect("repeated", job, BROKEN, speaks=False)
    expect("crashed", script, "", speaks=True)
    os.environ["FORUM_AUDIT_COMMAND"] = str(home / "missing")
    expect("with no gate installed", agent, HEALTHY, speaks=True)


if __name__ == "__main__":
    sys.addaudithook(stay_on_loopback)
    with tempfile.TemporaryDirectory() as folder:
        install(Path(folder))
        check(Path(folder))
