"""What the owner reads when woken: a card, a reminder, or one message for many.

A card holds no time that counts from the present, so it needs an edit only when something happened.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from audit.adjudication.describe import MEANING, quote_from, title_of
from audit.cards.telling import readable
from audit.commands.bot.draft import Button, Draft, Styled
from audit.commands.bot.memory import Owed
from audit.commands.bot.scene import Standing, Status
from audit.commands.verify.outcome import verify
from audit.commands.verify.view import verify_page
from audit.commands.watch.alarms import last_added
from audit.commands.watch.view import other_faults
from audit.delivery.state import State
from audit.model.audit import Audit
from audit.model.thresholds import Thresholds
from audit.render.page import Entry
from audit.text.phrases import clip, count, moment, span

GONE = Draft([Styled("This alarm's cards were erased, edited or regrouped. /now shows what needs you.")])

_MARKS: dict[Status, str] = {
    "open": "🔴",
    "stopped": "🟠 Stopped:",
    "dismissed": "🔕 Dismissed:",
    "recovered": "✅ Recovered:",
    "lowered": "⚪ Graded down:",
    "past": "⚪ Earlier:",
}
_NEWS: dict[Owed | None, str] = {"first": "🆕", "another": "🔺 Another fault:", "worse": "🔺 Worse:"}
_RECENT = 10
_LONGEST_BODY = 1200
_ON_BOARD = 8


def card(standing: Standing, audit: Audit, state: State, limits: Thresholds) -> Draft:
    notes = [*_status_notes(standing, audit), *_fix_notes(standing, audit, limits), *_quiet(standing, audit, state)]
    lines = [
        *_happening(standing, _MARKS[standing.status]),
        Styled(_extent(standing, audit)),
        _link(standing, audit),
        *map(Styled, notes),
        Styled("\n".join(_occurrences(standing, audit)), "blockquote expandable"),
    ]
    return Draft(lines, [row] if (row := _buttons(standing)) else [])


def reminder(standing: Standing, audit: Audit, now: int) -> Draft:
    """It is sent as a reply to the card, which has the buttons."""
    post, lasted = standing.post, span(now - standing.post.since)
    state = f"Open for {lasted}{' with no answer' * (post.owed == 'reminder' and not post.fix)}."
    happening = _happening(standing, _NEWS["worse"] if post.owed == "worse" else _MARKS[standing.status])
    if post.owed == "another" and (added := last_added(standing.firings)):
        standing = replace(standing, lead=added)
        adds = readable(added.adds, added.card.body)
        happening = iter([Styled(f"{_NEWS['another']} {clip(adds, 300)}", "b"), *_also(standing, adds)])
    lines = [
        *happening,
        Styled(f"{state * (standing.status == 'open')} {_extent(standing, audit)}".strip()),
        _link(standing, audit),
    ]
    return Draft(lines)


def board(standings: Sequence[Standing], why: Mapping[str, Owed | None], audit: Audit) -> Draft:
    """`why` says what put each on it. It shows no counts, so a repeat does not edit it."""

    def entry(it: Standing) -> str:
        mark = _NEWS.get(why[it.post.key], "•") if it.status == "open" else _MARKS[it.status]
        return f"{mark} {clip(title(it), 100)} ({_room(it, audit)})"

    first, rest = standings[:_ON_BOARD], standings[_ON_BOARD:]
    pressing = [it for it in standings if it.needs_owner]
    head = f"🔴 {count(len(pressing), 'condition needs', 'conditions need')} you" if pressing else "None needs you now"
    lines = [Styled(head, "b")]
    for it in first:
        lines += [Styled(entry(it), link=_link(it, audit).link), *_also(it, clip(title(it), 100), 120)]
    if rest:
        lines.append(Styled(f"And {len(rest):,} more. Send an id to see one."))
        lines.append(Styled("\n".join(f"{it.condition.id} {entry(it)}" for it in rest), "blockquote expandable"))
    buttons = [[Button(clip(title(it), 40), f"show:{it.post.key}")] for it in first if it.post.is_latest]
    if pressing:
        buttons.append([Button("Dismiss all", "dismiss-all")])
    elif any(it.status == "dismissed" for it in standings):
        buttons.append([Button("Reopen all", "reopen-all")])
    return Draft(lines, buttons)


def title(standing: Standing) -> str:
    condition, lead = standing.condition, standing.lead
    return condition.title if lead is condition.lead and lead.grade == "act" else title_of(lead.card, "act")


def _happening(standing: Standing, mark: str) -> Iterator[Styled]:
    """A lock screen shows the first line or two."""
    condition, lead, headline = standing.condition, standing.lead, title(standing)
    yield Styled(f"{mark} {headline}", "b")
    quote = readable(condition.quote if lead is condition.lead else quote_from(lead.card, "act"), lead.card.body)
    if Entry(headline, quote=quote).further_quote:
        opening = headline.removeprefix(f"{lead.card.source.job}: ").removesuffix("…")
        yield Styled(f"“{clip('…' + quote.removeprefix(opening) if quote.startswith(opening) else quote, 300)}”")
    yield from _also(standing, f"{headline} {quote}")


def _also(standing: Standing, shown: str, length: int = 300) -> Iterator[Styled]:
    if standing.episode and (words := other_faults(standing.episode.firings, shown, length)):
        yield Styled(words)


def _extent(standing: Standing, audit: Audit) -> str:
    first, last = standing.firings[0].card.at, standing.firings[-1].card.at
    over = f" over {span(last - first)}, the last" if last > first else ""
    movement = standing.condition.movement if last > first and standing.needs_owner else None
    moved = f" {movement.start} → {movement.end}." if movement else ""
    return f"{count(len(standing.firings), 'card')}{over} on {moment(last, audit.window)}.{moved}"


def _room(standing: Standing, audit: Audit) -> str:
    room = audit.rooms.get(standing.lead.card.room)
    return clip(room.title, 40) if room else "another room"


def _link(standing: Standing, audit: Audit) -> Styled:
    card = standing.lead.card
    where = f"{clip(card.source.sender, 40)} in {_room(standing, audit)}"
    return Styled(where, link=audit.link(card) if card.room in audit.rooms else None)


def _status_notes(standing: Standing, audit: Audit) -> Iterator[str]:
    episode, lead = standing.episode, standing.lead
    ended = moment(episode.ended_at, audit.window) if episode and episode.ended_at else ""
    if standing.status == "recovered":
        yield f"{'You marked it fixed on' if episode and episode.ending == 'fixed' else 'Over since'} {ended}."
    elif standing.status == "stopped":
        yield "It no longer repeats, but nothing says that it recovered."
    elif standing.status == "past":
        yield f"It began again on {moment(standing.post.until, audit.window)}."
    elif standing.status == "lowered" and "accept" in standing.condition.marks:
        yield "You accepted the risk."
    elif standing.status == "lowered" and lead.grade:
        yield "The judge is in doubt." if lead.grade == "act" else f"Graded {lead.grade}: {MEANING[lead.grade]}."
    elif standing.post.reopened and standing.needs_owner:
        yield "You reopened it."
    elif episode and episode.answered:
        yield "You answered it in its room."


def _fix_notes(standing: Standing, audit: Audit, limits: Thresholds) -> Iterator[str]:
    fix, episode = standing.post.fix, standing.episode
    if not fix:
        if at := standing.post.failed_fix:
            yield f"It is back after the fix of {moment(at, audit.window)}."
        return
    if not fix.taken:
        yield f"The fix brief may not have reached {fix.agent or 'you'}. Press Fix it to try again."
        return
    yield f"Fix brief sent to {fix.agent or 'you'} on {moment(fix.at, audit.window)}."
    # A fix takes a while, so what the fault sent before it ended is no relapse.
    fixed_at = max(fix.at, episode.last_at) if episode and episode.ending else fix.at
    found = verify(audit, standing.condition, fixed_at, limits.missed_repeats)
    # Where `verify` counts days or cards, its words would have the card edited for ever.
    if found.relapse:
        yield f"The fix has not held: it relapsed on {moment(found.relapse.card.at, audit.window)}."
    elif found.answer == "held":
        yield "The fix held."
    elif found.why == "too-soon":
        yield "Too soon to tell whether the fix holds."
    else:
        yield verify_page(found).answer[0]


def _quiet(standing: Standing, audit: Audit, state: State) -> Iterator[str]:
    track = state.tracks.get(standing.post.condition)
    waiting = standing.status in ("open", "dismissed") and not (standing.episode and standing.episode.ending)
    if waiting and track and track.hush and track.hush.until > audit.as_of:
        yield f"No reminder before {moment(track.hush.until, audit.window)}, unless it gets worse."


def _occurrences(standing: Standing, audit: Audit) -> Iterator[str]:
    """Newest first, and that one in full."""
    newest, *earlier = (it.card for it in reversed(standing.firings[-_RECENT:]))
    yield f"{moment(newest.at, audit.window)}: {newest.body[:_LONGEST_BODY]}{'…' * (len(newest.body) > _LONGEST_BODY)}"
    for it in earlier:
        yield f"{moment(it.at, audit.window)}: {clip(readable(quote_from(it, 'act'), it.body), 160)}"
    if older := len(standing.firings) - 1 - len(earlier):
        yield f"… and {older:,} before"
    yield f"id {standing.condition.id}"


def _buttons(standing: Standing) -> list[Button]:
    post = standing.post
    if not post.is_latest:
        return []
    if not standing.needs_owner:
        return [Button("Reopen", f"reopen:{post.key}")]
    fix = [] if post.fix and post.fix.taken else [Button("Fix it", f"fix:{post.key}")]
    return [*fix, Button("Dismiss", f"dismiss:{post.key}")]
