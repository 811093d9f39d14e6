"""Cards that only say that there is nothing to say."""

from collections.abc import Iterator

from audit.cards.formats.silence import holds_token
from audit.conditions.sides import FAULTS
from audit.findings.case import Case, Harm, finding
from audit.model.audit import Finding
from audit.model.cards import Source
from audit.model.conditions import Judged
from audit.text.phrases import clip, count

_REAL_TOKEN = {"hermes": "exactly [SILENT]", "openclaw": "exactly NO_REPLY"}
_SWALLOWED = {"hermes": {"[SILENT]", "SILENT", "NO_REPLY", "NO REPLY"}, "openclaw": {"NO_REPLY", "HEARTBEAT_OK"}}
RUNTIMES_FAULT = (
    "The agent replied with a real silence token, and its runtime delivered it, so leave the prompt alone. Update the "
    "runtime, and look for a send tool or script that posts the reply without checking for the token."
)


def is_leak(judged: Judged) -> bool:
    """Known tokens are found by pattern, and the rest by the model. A card that reports a fault is never a leak."""
    card = judged.card
    if judged.pattern == "narration":
        return True
    if card.reading and card.reading.trait == "silence":
        return judged.grade not in FAULTS
    is_fault = judged.grade in FAULTS and judged.sure
    return not is_fault and holds_token(card.wording.template)


def is_runtimes_fault(judged: Judged, runtime: str | None) -> bool:
    """Whether the card is nothing but a token that its runtime, or any if that is unknown, should have swallowed."""
    tokens = _SWALLOWED.get(runtime or "") or _SWALLOWED["hermes"] | _SWALLOWED["openclaw"]
    return judged.card.body.strip().upper() in tokens


def silence_token(source: Source) -> str:
    """What the source's runtime swallows, as the end of "have it reply with"."""
    return _REAL_TOKEN.get(source.format or "", "nothing but its runtime's silence token")


def find(case: Case) -> Iterator[Finding]:
    wanted = {judged.card.wording.id for it in case.audit.conditions if "wanted" in it.marks for judged in it.cards}
    for source, cards in case.noise_by_source.items():
        if leaks := [judged for judged in cards if is_leak(judged) and judged.card.wording.id not in wanted]:
            worded = [it for it in leaks if it.pattern != "narration" and not is_runtimes_fault(it, source.format)]
            say, example = "says" if len(leaks) == 1 else "say", (worded or leaks)[-1].card.body
            yield finding(
                "silence-leak",
                leaks,
                Harm.NOISE,
                f"{len(leaks):,} of {count(len(cards), 'card')} from {source.name} only {say} that there is "
                f"nothing to say, such as “{clip(example, 60)}”.",
                f"When there is no news, have it reply with {silence_token(source)}." if worded else RUNTIMES_FAULT,
            )
