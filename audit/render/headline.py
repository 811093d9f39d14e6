"""The answer, in a few sentences."""

from audit.model.audit import Audit, Unread
from audit.text.phrases import count, listing, share


def headline(audit: Audit) -> list[str]:
    sentences = [urgency_sentence(audit)]
    if audit.coverage.graded:
        sentences.append(needs_sentence(audit))
    sentences.append(unread_sentence(audit))
    if audit.coverage.gaps:
        sentences.append(f"The audit has {count(len(audit.coverage.gaps), 'gap')}: see Coverage.")
    return sentences


def urgency_sentence(audit: Audit) -> str:
    urgency, cards = audit.urgency, audit.coverage.cards
    if not cards:
        return f"{_no_cards(audit)}."
    if not urgency.critical:
        framed = f"None of {count(cards, 'card')} was framed critical"
    else:
        framed = f"{urgency.critical:,} of {count(cards, 'card')} {_was(urgency.critical)} framed critical"
    if audit.coverage.graded < cards:
        return f"{framed}, but {cards - audit.coverage.graded:,} could not be graded."
    if not urgency.critical:
        return f"{framed}."
    rest = {"did not": urgency.unearned, "repeated a real alarm": urgency.repeated, "unsure": urgency.unsure}
    others = listing([f"{number:,} {what}" for what, number in rest.items() if number])
    return f"{framed}; {urgency.earned:,} earned it" + (f" ({others})." if others else ".")


def needs_sentence(audit: Audit) -> str:
    needs, doubts = len(audit.needs), len(audit.doubts)
    if not audit.coverage.graded:
        why = "No card was graded" if audit.coverage.cards else _no_cards(audit)
        return f"{why}, so it is unknown whether anything needs you."
    if not needs:
        if doubts:
            return f"Nothing surely needs you now, but {count(doubts, 'condition')} may."
        return "Nothing that was graded needs you now."
    sentence = f"{count(needs, 'condition')} need{'s' * (needs == 1)} you now"
    if quiet := sum(condition.claimed != "critical" for condition in audit.needs):
        which = "it" if needs == 1 else "they" if quiet == needs else f"{quiet} of them"
        sentence += f", and {which} {_was(quiet)} not framed critical"
    return f"{sentence}; {doubts} more may." if doubts else f"{sentence}."


def unread_sentence(audit: Audit) -> str:
    if audit.unread is None:
        why = "an export has no read state" if audit.identity.source == "export" else "no pull saw the read state"
        return f"What is unread is unknown, because {why}."
    unknown = [room.messages for room in audit.rooms.values() if room.messages and room.unread is None]
    if not unknown:
        return f"{_where_unread(audit.unread)}."
    known = _where_unread(audit.unread) if audit.unread.total else "No message is known to be unread"
    return f"{known}; the read state is unknown for {count(sum(unknown), 'message')} in {count(len(unknown), 'room')}."


def _where_unread(unread: Unread) -> str:
    if not unread.total:
        return "Every message has been passed by its room's watermark"
    if len(unread.rooms) == 1:
        return f"{unread.total:,} of {count(unread.rooms[0].messages, 'message')} in the one active room are unread"
    top = unread.rooms[: unread.top]
    held = sum(room.unread or 0 for room in top)
    volume = share(sum(room.messages for room in top), sum(room.messages for room in unread.rooms))
    loudest = "loudest" if len(top) == 1 else f"{len(top)} loudest"
    rooms = f"the {loudest} of {len(unread.rooms)} rooms"
    return f"{held:,} of {unread.total:,} unread sit in {rooms} ({volume} of the messages)"


def volume_sentence(audit: Audit) -> str:
    """An owner who blames failing jobs for the volume is often wrong."""
    progress = sum(it.by_class.get("progress", 0) for room in audit.rooms.values() for it in room.senders)
    parts = {
        "successful reports": sum(driver.reports for driver in audit.drivers),
        "failures and recoveries": sum(driver.failures for driver in audit.drivers),
        "progress bubbles": progress,
    }
    ranked = [f"{number:,} {what}" for what, number in sorted(parts.items(), key=lambda part: -part[1])]
    return f"The machines' volume is {listing(ranked)}."


def _no_cards(audit: Audit) -> str:
    return f"No cards were found among {count(audit.coverage.messages, 'message')}"


def _was(number: int) -> str:
    return "was" if number == 1 else "were"
