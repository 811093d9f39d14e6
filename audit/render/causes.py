"""The lists of what is open. Conditions that quote the same error stand together, in the place of the first."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from audit.cards.telling import in_context, telling_line
from audit.cards.wording import word, written_figure
from audit.model.audit import Audit
from audit.model.conditions import Condition
from audit.render.entries import listed_cards, room_name, short_entry, standing_phrases, tone_of, when_phrase
from audit.render.page import Block, Entry
from audit.text.phrases import clip, listing

_ERROR_LENGTH = 140
_Cause = Sequence[Condition]
_Tag = Callable[[Condition], str]


def short_entries(conditions: Iterable[Condition], audit: Audit, tag_of: _Tag = lambda _: "") -> list[Entry]:
    return [_short_entry(cause, audit, tag_of) for cause in by_cause(conditions)]


def doubt_blocks(audit: Audit, most: int) -> list[Block]:
    """The most dangerous as entries. The others are named, since a doubt is never dropped."""
    causes = by_cause(audit.doubts)
    blocks: list[Block] = [_short_entry(cause, audit, lambda _: "") for cause in causes[:most]]
    if rest := [condition for cause in causes[most:] for condition in cause]:
        names = listing(list(dict.fromkeys(clip(it.source.job or it.source.sender, 30) for it in rest)), 4)
        blocks.append(f"And {len(rest):,} less likely, from {names}: `forum-audit triage` goes through all.")
    return blocks


def whole_blocks(conditions: Iterable[Condition], entry_of: Callable[[Condition], Entry]) -> list[Block]:
    """For a file, which has room for each condition's whole entry below a shared error."""
    blocks: list[Block] = []
    for cause in by_cause(conditions):
        if len(cause) == 1:
            blocks.append(entry_of(cause[0]))
        else:
            blocks += _heading(cause), *(replace(entry_of(it), title=it.source.job, nested=True) for it in cause)
    return blocks


def _short_entry(cause: _Cause, audit: Audit, tag_of: _Tag) -> Entry:
    """What holds for every job is said once, and the rest beside the job's name."""
    tag = tag_of(cause[0]) if len(set(map(tag_of, cause))) == 1 else ""
    if len(cause) == 1:
        return short_entry(cause[0], audit, tag)
    newest, standings = _newest(cause), [standing_phrases(it, audit.window) for it in cause]
    shared = [phrase for phrase in standings[0] if all(phrase in it for it in standings)]
    jobs = []
    for it, standing in zip(cause, standings, strict=True):
        own = ["" if tag else tag_of(it), *_own_figures(it, newest), *(p for p in standing if p not in shared)]
        jobs.append(f"{it.source.job} ({', '.join(filter(None, (f'id {it.id}', *own)))})")
    cards = sorted((judged for it in cause for judged in listed_cards(it)), key=lambda it: it.card.at)
    rooms = listing(list(dict.fromkeys(room_name(it.card.room, audit) for it in reversed(cards))))
    facts = " · ".join((rooms, when_phrase(cards, audit.window), *shared))
    still_open = " ".join(it.id for it in cause if it.needs_owner)
    step = still_open and f"Once all are fixed: `forum-audit rule {still_open} --fixed`"
    return replace(_heading(cause), tag=tag, facts=facts, lines=[", ".join(jobs)], step=step, link=newest.link)


def by_cause(conditions: Iterable[Condition]) -> list[_Cause]:
    """The conditions of each entry."""
    causes: dict[object, list[Condition]] = {}
    for condition in conditions:
        causes.setdefault(_key(condition), []).append(condition)
    return list(causes.values())


def _key(condition: Condition) -> object:
    """Equal for faults whose words differ only in the job's name, figures, times and ids."""
    card, ruling = condition.lead.card, condition.ruling
    if not card.source.job or condition.lead.grade not in ("act", "watch") or (ruling and ruling.headline):
        return condition.id  # its title says more than its line does
    # Below a runtime's "script failed", what the script printed tells one fault from another.
    below = card.body.partition("\n")[2] if card.wording.status else ""
    return word(_error(condition)).template, word(_without_job(below, condition)).template


def _error(condition: Condition) -> str:
    card, grade = condition.lead.card, condition.lead.grade
    return _without_job(in_context(card.body, telling_line(card.body, card.reading, grade)), condition)


def _without_job(text: str, condition: Condition) -> str:
    return re.sub(rf"(?<!\w){re.escape(condition.source.job)}(?!\w)", "…", text, count=1)


def _newest(cause: _Cause) -> Condition:
    return max(cause, key=lambda it: it.lead.card.at)


def shared_error(cause: _Cause) -> str:
    return clip(_error(_newest(cause)), _ERROR_LENGTH)


def _heading(cause: _Cause) -> Entry:
    return Entry(f"Same error in {len(cause):,} conditions: {shared_error(cause)}", tone=tone_of(cause[0]))


def _own_figures(condition: Condition, shown: Condition) -> list[str]:
    """Those that differ from the heading's."""
    error = _error(condition)
    pairs = zip(word(error).figures, word(_error(shown)).figures, strict=True)
    return [written_figure(error, at) for at, (own, other) in enumerate(pairs) if own != other]
