"""A condition in words: what happened, why it got its verdict, and what to do next."""

import re
from collections.abc import Sequence

from audit.delivery.ladder import ladder_words
from audit.model.cards import FITTING_CLAIM, GRADES, Card, Claim, Grade, Verdict
from audit.model.conditions import Episode, Judged
from audit.model.thresholds import Thresholds
from audit.text.phrases import clip, count

MEANING: dict[Grade, str] = {
    "act": "broken and not healing by itself",
    "watch": "able to wait for working hours",
    "fyi": "needing no decision",
    "resolved": "already over",
}
_LIST_MARK = re.compile(r"^[-•*\s]*(?:(?:summary|description) = )?")
_TITLE_LENGTH = 100


def title_of(card: Card, grade: Grade | None, length: int = _TITLE_LENGTH) -> str:
    """A fault leads with its deciding line, a report with its first."""
    line = card.quote if grade in ("act", "watch") else card.body.partition("\n")[0]
    if card.body[:1].islower() and card.body.startswith(line):  # the banner was the subject: "SEV-2 resolved"
        line = next((whole for whole in card.text.splitlines() if line in whole), line)
    line = _LIST_MARK.sub("", line).rstrip(":") or card.body
    line = line if len(line) <= length else re.split(r"(?<=\w{3})\. ", line)[0]
    job = card.source.job
    return clip(f"{job}: {line}" if job and job.casefold() not in line.casefold() else line, length)


def reason_for(lead: Judged, claimed: Claim, plausible: frozenset[Grade], verdict: Verdict | None) -> str:
    if lead.grade is None:
        return "No judge could read it."
    if lead.reason:
        return f"Framed {claimed}. {lead.reason}"
    if verdict == "unsure":
        return f"Framed {claimed}; the judge cannot tell {' from '.join(g for g in GRADES if g in plausible)}."
    return f"Framed {claimed}, {'and' if verdict == 'right' else 'but'} it reads as {MEANING[lead.grade]}."


def next_step_for(
    condition_id: str,
    lead: Judged,
    verdict: Verdict | None,
    cards: Sequence[Judged],
    episodes: Sequence[Episode],
    limits: Thresholds,
) -> str:
    source = lead.card.source.name
    if lead.grade is None:
        return "Run `forum-audit doctor` to set up the judge."
    if lead.pattern == "loop" and not episodes[-1].healed:
        return f"Stop {source} or clear what it is stuck on, then `forum-audit rule {condition_id} --fixed`."
    if lead.pattern == "loop":
        return "Find what it was stuck on, and have it give up after a few tries."
    if verdict == "unsure":
        return f"Read it and decide: `forum-audit rule {condition_id} act` (or watch, or fyi)."
    if lead.grade != "act":
        if verdict == "overstated":
            return f"Have {source} frame this as {FITTING_CLAIM[lead.grade]}."
        return "Look at it in working hours." if lead.grade == "watch" and not episodes[-1].healed else "None needed."
    steps = []
    if not episodes[-1].healed:
        verb = "Check that it really recovered" if episodes[-1].ending else "Fix it"
        steps.append(f"{verb}, then `forum-audit rule {condition_id} --fixed`.")
    if verdict == "understated":
        steps.append(f"Have {source} frame this as critical.")
    repeats = sum(judged.grade == "act" and not judged.deserved for judged in cards)
    if repeats > 2:
        steps.append(f"Drop {count(repeats, 'repeat')} by reminding only {ladder_words(limits)}.")
    return " ".join(steps) or "None needed: it was real, it said so, and it is over."
