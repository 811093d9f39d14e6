"""Rulings in words and as JSON."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from audit.adjudication.extent import severity
from audit.adjudication.rulings import OBJECTIONS
from audit.cards.telling import readable
from audit.commands.rule.standing import HeldBack, ListedRuling
from audit.home.workspace import Workspace
from audit.model.conditions import OWNER, Mark, Ruling
from audit.render.page import Entry, Page, Section
from audit.text.phrases import clip, count, listing

_MOST_HELD_BACK = 5
_MARKED: dict[Mark, str] = {
    "accept": "accepted risk",
    "wanted": "wanted report",
    "fixed": "fixed",
    "expect-silence": "quietened on purpose",
}


def ruling_json(listed: ListedRuling, zone: ZoneInfo) -> dict[str, Any]:
    ruling = listed.ruling
    return {
        "id": f"r{ruling.id}",
        "condition": listed.conditions[0] if listed.conditions else None,
        "conditions": listed.conditions,
        "title": ruling.title,
        "grade": ruling.grade,
        "mark": ruling.mark,
        "note": ruling.note,
        "by": ruling.by,
        "at": datetime.fromtimestamp(ruling.at, zone).isoformat(),
        "state": listed.state,
        "one_card": ruling.covers == "card",
        "covered": listed.covered,
        "held_back": [
            {
                "chat_id": it.card.chat_id,
                "message_ids": it.card.message_ids,
                "link": it.link,
                "quote": it.card.quote,
                "why": it.objection,
            }
            for it in listed.held_back
        ],
    }


def ruling_line(listed: ListedRuling) -> str:
    ruling = listed.ruling
    return f"r{ruling.id} {ruling_word(ruling)}, by {_who(ruling)}: {ruling.title}"


def confirmation(listed: ListedRuling, workspace: Workspace) -> str:
    ruling = listed.ruling
    if ruling.mark == "fixed":
        lasts = "The episode is closed until it fires again."
    elif ruling.covers == "card":
        lasts = "It covers that card alone."
    elif ruling.grade == "act" and not ruling.mark:
        lasts = f"It covers {count(listed.covered, 'card')}, and stands until you undo it."
    else:
        lasts = f"It covers {count(listed.covered, 'card')} and later ones like them, but none that is worse."
    return "\n".join(
        [
            f"Ruled {ruling_word(ruling)}: {ruling.title} (id {listed.conditions[0]})",
            f"{lasts} To undo: {workspace.command('rule', '--undo', f'r{ruling.id}')}",
            *_held_back(listed.held_back),
        ]
    )


def _held_back(cards: Sequence[HeldBack]) -> Iterator[str]:
    if not cards:
        return
    yield f"Held back {count(len(cards), 'card')}:"
    worst_first = sorted(cards, key=lambda it: (-severity(it.card), -it.card.at))
    quotes: dict[str, HeldBack] = {}
    for it in worst_first:
        quotes.setdefault(readable(it.card.quote, it.card.body), it)
    for quote, it in list(quotes.items())[:_MOST_HELD_BACK]:
        yield f"  “{clip(quote, 100)}” {OBJECTIONS[it.objection]} what you saw. {it.link or ''}".rstrip()
    if len(quotes) > _MOST_HELD_BACK:
        yield f"  … and {len(quotes) - _MOST_HELD_BACK:,} more; --json lists them."
    yield "Rule on one by its link. If you have read them all, give the same ruling again with --all."


def intake_summary(added: Sequence[ListedRuling], known: int, blank: int, regrouped: int) -> str:
    givers = Counter(_who(it.ruling) for it in added)
    by = f": {listing([f'{number:,} by {who}' for who, number in givers.items()])}" if added else ""
    sentences = [f"Took {count(len(added), 'new ruling')}{by}."]
    if regrouped:
        sentences.append(f"Took the merges and splits of {count(regrouped, 'condition')}.")
    if known:
        sentences.append(f"Already known: {known:,}.")
    if blank:
        sentences.append(f"Skipped {count(blank, 'line')} with no grade.")
    if held_back := sum(len(it.held_back) for it in added):
        sentences.append(f"Held back {count(held_back, 'card')}, as worse or other than those that were shown.")
    if waiting := sum(it.state == "waiting" for it in added):
        sentences.append(f"{waiting:,} will apply once a report has read their cards.")
    return " ".join(sentences)


def rulings_page(listed: Sequence[ListedRuling], zone: ZoneInfo) -> Page:
    if not listed:
        return Page("Rulings", ["There are none yet. Make one with `forum-audit rule CONDITION GRADE`."])
    states = listing([f"{number:,} {state}" for state, number in Counter(it.state for it in listed).most_common()])
    entries = [_entry(it, zone) for it in reversed(listed)]
    return Page("Rulings", [f"{count(len(listed), 'ruling')}: {states}."], [Section("Newest first", entries)])


def _entry(listed: ListedRuling, zone: ZoneInfo) -> Entry:
    ruling, local = listed.ruling, datetime.fromtimestamp(listed.ruling.at, zone)
    state = "waiting for its cards" if listed.state == "waiting" else listed.state
    facts = [f"r{ruling.id}", state, f"by {_who(ruling)}", f"{local.day} {local:%b %Y %H:%M}"]
    if listed.covered:
        facts.append(f"covers {count(listed.covered, 'card')}")
    if listed.held_back:
        facts.append(f"{len(listed.held_back):,} held back")
    return Entry(
        title=ruling.title,
        tag=ruling_word(ruling),
        tone="doubt" if listed.state == "reopened" else "plain",
        facts=" · ".join([*facts, *(f"id {condition}" for condition in listed.conditions)]),
        lines=[ruling.note] if ruling.note else [],
    )


def ruling_word(ruling: Ruling) -> str:
    return ", ".join(filter(None, (ruling.grade, ruling.mark and _MARKED[ruling.mark])))


def _who(ruling: Ruling) -> str:
    return "you" if ruling.by == OWNER else ruling.by
