"""This tool's own `watch` and `bot`. As sources of their own, they cannot pass for the alarms that they quote."""

from audit.model.cards import Notice

SIGNATURE = "[forum-audit watch]"
BOT_SIGNATURE = "[forum-audit bot]"


def parse(text: str) -> list[Notice]:
    for signature in (SIGNATURE, BOT_SIGNATURE):
        if text.endswith(signature):
            body = text.removesuffix(signature).strip() or text
            return [Notice(text, body, format="forum-audit", job=signature.strip("[]"))]
    return []
