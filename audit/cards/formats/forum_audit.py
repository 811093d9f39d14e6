"""This tool's own `watch`. As a source of its own, it cannot pass for the alarms that it quotes."""

from audit.model.cards import Notice

SIGNATURE = "[forum-audit watch]"


def parse(text: str) -> list[Notice]:
    if not text.endswith(SIGNATURE):
        return []
    return [Notice(text, text.removesuffix(SIGNATURE).strip() or text, format="forum-audit", job="forum-audit watch")]
