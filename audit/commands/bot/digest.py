"""The daily digest, which is also the bot's heartbeat, and the cards that the gate held."""

from collections.abc import Iterator, Sequence

from audit.commands.bot.draft import GAP, Draft, Styled
from audit.commands.bot.memory import BotMemory
from audit.commands.bot.scene import Scene
from audit.commands.gate.held import Release
from audit.commands.watch.alarms import watched
from audit.commands.watch.tick import heartbeat_of
from audit.commands.watch.view import gap_warning, held_header, held_text, what_was_read
from audit.model.conditions import Condition
from audit.text.phrases import clip, listing

_LISTED = 6
_LONGEST_TITLE = 90


def digest(scene: Scene, memory: BotMemory, since: int, gate: Sequence[str], problem: str | None) -> Draft:
    audit = scene.audit
    beat, conditions = heartbeat_of(audit, scene.alarms, memory.watch.delivery, since), watched(audit)
    doubts = {it.condition.id for it in scene.alarms if it.in_doubt and it.active_at > since}
    doubts |= {it.id for it in beat.unsure}
    waiting = [it for it in conditions if any(j.grade == "watch" and j.card.at > since for j in it.cards)]
    on_cards = {it.condition.id for it in map(scene.standing, memory.posts.values()) if it and it.needs_owner}
    groups = {
        "Still open": [it for it in conditions if it.needs_owner or it.id in on_cards],
        "Over before it could be told": beat.missed,
        "In doubt": [it for it in conditions if it.id in doubts],
        "Can wait": waiting,
    }
    read = f"Read {what_was_read(audit, beat)}"
    gap = [f"⚠️ {gap_warning(problem)}"] if problem else []
    lines, listed = [Styled("Daily digest", "b"), *map(Styled, (read, *gap, *gate))], set[str]()
    for label, group in groups.items():
        lines += _listed(label, [it for it in group if it.id not in listed])
        listed |= {it.id for it in group}
    return Draft(lines if listed or problem else [*lines, Styled("Nothing needs you.")])


def _listed(label: str, conditions: Sequence[Condition]) -> Iterator[Styled]:
    if conditions:
        yield from (GAP, Styled(label, "b"))
    for condition in conditions[:_LISTED]:
        named = "" if condition.link else f" (id {condition.id})"
        yield Styled(f"• {clip(condition.title, _LONGEST_TITLE)}{named}", link=condition.link)
    if rest := conditions[_LISTED:]:
        yield Styled(f"For the rest, send an id: {listing([it.id for it in rest], 20)}.")


def released(releases: Sequence[Release], now: int) -> Draft:
    """Each gets an equal part of the message, so that a long one cannot push out another."""
    lines = []
    for release in releases:
        header = held_header(release, now)
        lines += [Styled(held_text(release, 1800 // len(releases) - len(header))), Styled(header, "i")]
    return Draft(lines)
