"""Bots that answer one another with no person taking part."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator

from audit.archive.talk import Talk
from audit.findings.case import Case, Harm, finding
from audit.model.audit import Finding
from audit.model.cards import Card
from audit.model.conditions import Judged
from audit.model.history import RoomKey
from audit.model.time import MINUTE
from audit.text.phrases import listing, moment

_REPLY_WITHIN = 30 * MINUTE


def find(case: Case) -> Iterator[Finding]:
    chains: dict[RoomKey, list[list[Judged]]] = defaultdict(list)
    for judged in case.audit.cards:
        card = judged.card
        if card.source.job:
            continue  # a job's output answers nobody, and does not interrupt those who do
        in_room = chains[card.room]
        if in_room and _answers(card, in_room[-1][-1].card, case.talk):
            in_room[-1].append(judged)
        elif in_room and len(in_room[-1]) == 1:
            in_room[-1][0] = judged
        else:
            in_room.append([judged])
    for in_room in chains.values():
        if loops := [chain for chain in in_room if len(chain) >= max(case.limits.bot_loop_turns, 2)]:
            longest = max(loops, key=len)
            first = longest[0].card
            yield finding(
                "bot-loop",
                [judged for loop in loops for judged in loop],
                Harm.DISTRUST,
                f"{listing(sorted({judged.card.source.sender for judged in longest}))} answered one another for "
                f"{len(longest):,} turns in {case.audit.rooms[first.room].title} on "
                f"{moment(first.at, case.audit.window)}, with no person taking part.",
                "Set each agent to ignore messages from other bots, or to answer only when a person mentions it.",
            )


def _answers(card: Card, previous: Card, talk: Talk) -> bool:
    if card.source.sender_id == previous.source.sender_id or card.at - previous.at > _REPLY_WITHIN:
        return False
    # With no reply to go by, only quick, plain talk counts: two monitors that take turns are not a loop.
    plain = not (card.figures or card.wording.status) and card.claimed == "routine"
    if not (plain and card.at - previous.at < MINUTE // 2) and card.place[:2] not in talk.bot_replies:
        return False
    people = talk.people_spoke.get(card.room, ())
    return bisect_right(people, card.at) == bisect_right(people, previous.at)
