"""A script that checks several things may print one's recovery beside another's failure, and read as resolved."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from audit.adjudication.lines import ReadingOf
from audit.adjudication.regrade import reweigh
from audit.cards.framing import Framing
from audit.cards.wording import word
from audit.model.cards import Card
from audit.model.conditions import Judged
from audit.text.phrases import clip

_LONGEST_QUOTE = 120


def doubt_recoveries(cards: Sequence[Judged], framing: Framing, reading_of: ReadingOf) -> Iterator[Judged]:
    """The same cards, oldest first. A recovery with an alarm among its lines is in doubt, so it ends nothing."""
    latest: dict[object, str] = {}
    for judged in cards:
        card, wording = judged.card, judged.card.wording
        before, latest[wording.condition] = latest.get(wording.condition, ""), wording.template
        is_open_to_doubt = judged.grade == "resolved" and "act" not in judged.plausible and not wording.subject
        if not (is_open_to_doubt and card.reading and (alarm := _alarm_in(card, framing, reading_of))):
            yield judged
            continue
        index, danger = alarm
        line = card.body.splitlines()[index].strip()
        reason = f"It tells of a recovery, but “{clip(line, _LONGEST_QUOTE)}” may be a live fault."
        doubted = reweigh(judged, "resolved", {"act", *judged.plausible}, (judged.danger + danger) / 2, reason)
        quoting = card._replace(reading=replace(card.reading, line=index, plausible=doubted.plausible))
        yield doubted._replace(card=quoting, adds="" if word(line).template in before else line)


def _alarm_in(card: Card, framing: Framing, reading_of: ReadingOf) -> tuple[int, float] | None:
    """The line's index and its chance of `act`. Most recoveries retell their fault, so not every line counts.

    One that claims urgency for itself counts if it may be `act`. The last word counts if it surely is, and so does a
    first line under the card's banner.
    """
    lines = card.body.splitlines()
    for index, line in enumerate(lines if len(lines) > 1 else ()):
        banner, bare = framing.strip_banner(line)
        is_loud = banner != "routine" or framing.read_headline(bare)[0] != "routine"
        stands_out = index == len(lines) - 1 or (index == 0 and card.claimed != "routine")
        reading = reading_of(bare) if is_loud or stands_out else None
        if reading and "act" in reading.plausible and (is_loud or len(reading.plausible) == 1):
            return index, reading.danger
    return None
