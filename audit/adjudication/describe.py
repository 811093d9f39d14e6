"""A condition in words: what happened, why it got its verdict, and what to do next."""

import re
from collections.abc import Sequence

from audit.cards.formats import hermes
from audit.cards.telling import heading_of, in_context, quote_of, telling_line
from audit.delivery.episodes import is_firing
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
_TITLE_LENGTH, _NAME_LENGTH, _SHORT_LINE, _LEAD_IN = 140, 40, 60, 25
_SENTENCE_END = re.compile(r"(?<=\w[\w)”\"%])[.!?] |[。！？]")


def title_of(card: Card, grade: Grade | None, length: int = _TITLE_LENGTH) -> str:
    """What happened, after the name of the job. Where no job is known, a report or a short line takes the heading."""
    at = telling_line(card.body, card.reading, grade)
    line = _with_subject(card, in_context(card.body, at)) or card.body
    name = card.source.job or (heading_of(card.body) if at and (len(line) < _SHORT_LINE or grade == "fyi") else "")
    title = (
        line if name.casefold() in line[: len(name) + _LEAD_IN].casefold() else f"{clip(name, _NAME_LENGTH)}: {line}"
    )
    whole = [end.start() for end in _SENTENCE_END.finditer(title, length // 2, length)]
    return title[: whole[-1] + 1] if whole and len(title) > length else clip(title, length)


def quote_from(card: Card, grade: Grade | None) -> str:
    return _with_subject(card, quote_of(card.body, card.reading, grade))


def _with_subject(card: Card, line: str) -> str:
    """The banner that a body lacks may have been its subject: "SEV-2 resolved"."""
    if line[:1].islower() and card.body.startswith(line) and (start := card.text.find(line)) > 0:
        return re.split(r"[\n:：]", card.text[:start])[-1].lstrip() + line
    return line


def can_be_reframed(card: Card) -> bool:
    """An agent's runtime words its own failure notices, and no prompt changes them."""
    return not (card.source.format in ("hermes", "openclaw") and card.wording.status)


def reason_for(lead: Judged, claimed: Claim, plausible: frozenset[Grade], verdict: Verdict | None) -> str:
    if lead.grade is None:
        return "No judge could read it."
    if lead.reason:
        return f"Framed {claimed}. {lead.reason}"
    if verdict == "unsure":
        *others, last = (grade for grade in GRADES if grade in plausible)
        return f"Framed {claimed}; the judge cannot tell if it is {', '.join(others)} or {last}."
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
    if hermes.HALT.match(lead.card.body) and is_firing(lead):
        budget = f"give {source} a budget of tries. Leave the guardrail on"
        return f"Fix the tool call that keeps failing, and {budget}. Then `forum-audit rule {condition_id} --fixed`."
    if verdict == "unsure":
        return f"Read it and decide: `forum-audit rule {condition_id} act` (or watch, or fyi)."
    if lead.grade != "act":
        if verdict == "overstated" and can_be_reframed(lead.card):
            return f"Have {source} frame this as {FITTING_CLAIM[lead.grade]}."
        return "Look at it in working hours." if lead.grade == "watch" and not episodes[-1].healed else "None needed."
    steps = []
    if not episodes[-1].healed:
        verb = "Check that it really recovered" if episodes[-1].ending else "Fix it"
        steps.append(f"{verb}, then `forum-audit rule {condition_id} --fixed`.")
    if verdict == "understated" and can_be_reframed(lead.card):
        steps.append(f"Have {source} frame this as critical.")
    repeats = sum(judged.grade == "act" and not judged.deserved for judged in cards)
    if repeats > 2:
        steps.append(f"Drop {count(repeats, 'repeat')} by reminding only {ladder_words(limits)}.")
    return " ".join(steps) or "None needed: it was real, and it is over."
