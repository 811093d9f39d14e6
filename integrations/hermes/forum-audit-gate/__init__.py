"""A Hermes Agent plugin: each cron job's reply passes through `forum-audit gate`. Chats are left alone."""

import json
import os
import subprocess

from cron.jobs import get_job

SILENT = "[SILENT]"


def gate(response_text, session_id, platform, **_):
    """Hermes delivers the reply unchanged if this returns None or raises."""
    if platform != "cron" or not session_id.startswith("cron_"):
        return None
    job_id = session_id.removeprefix("cron_").rsplit("_", 2)[0]
    source = (get_job(job_id) or {}).get("name") or job_id
    command = [os.environ.get("FORUM_AUDIT_COMMAND", "forum-audit"), "gate", f"--source={source}", "--json"]
    # Hermes drops a reply that has the token at either end, and the gate must not count its other words as told.
    reply = response_text.strip().upper()
    dropped = reply.startswith(SILENT) or reply.rpartition("\n")[2].strip() == SILENT
    card = SILENT if dropped else response_text
    done = subprocess.run(command, input=card.encode(), capture_output=True, timeout=60, check=True)
    return None if json.loads(done.stdout)["send"] else SILENT


def register(ctx):
    ctx.register_hook("transform_llm_output", gate)
