"""freqtrade. Trades are one running report, whatever the pair; its warnings are read like any other card."""

import re

from audit.model.cards import Notice

_TRADE = re.compile(
    r"\W{0,4}\w+(?: \(dry\))?: (?:(?P<entry>New Trade|Increasing position|Position increase)|(?:Partially )?[Ee]xit)"
    r"[^\n]{0,60}\(#\d+\)"
)


def parse(text: str) -> list[Notice]:
    trade = _TRADE.match(text)
    if not trade:
        return []
    return [Notice(text, text, format="freqtrade", job="trades", subject="entry" if trade["entry"] else "exit")]
