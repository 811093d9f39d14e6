"""What people said near an open fault. A remark that accepts it leads to a suggestion, never to a ruling."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from audit.archive import Archive
from audit.archive.answers import answers_of
from audit.conditions.lookup import find_condition
from audit.judge.llm.session import LlmSession
from audit.judge.llm.talk import Fault, Said, TalkRequest
from audit.model.audit import Gap
from audit.model.cards import Card
from audit.model.conditions import Condition
from audit.model.history import RoomKey
from audit.model.time import HOUR
from audit.text.phrases import clip
from audit.text.secrets import mask_secrets

_NEARBY = 12 * HOUR
_MOST_REMARKS = 40
_LONGEST_REMARK = 400


def with_suggestions(
    conditions: Sequence[Condition], archive: Archive, session: LlmSession
) -> tuple[list[Condition], list[Gap]]:
    store, judge = answers_of(archive), session.identity
    faults = {it.id: it for it in conditions if it.episodes and not it.episodes[-1].healed and "accept" not in it.marks}
    firings: dict[RoomKey, list[tuple[Card, str]]] = defaultdict(list)
    for fault in faults.values():
        for judged in fault.cards:
            firings[judged.card.room].append((judged.card, fault.id))
    said = {room: list(_said_near(archive, room, cards))[-_MOST_REMARKS:] for room, cards in firings.items()}

    requests = []
    for room, remarks in said.items():
        heard = store.heard(judge, room.chat_id)
        if new := [remark for remark in remarks if remark.id not in heard]:
            here = [faults[id] for id in dict.fromkeys(id for _, id in firings[room])]
            shown = [Fault(it.id, it.title, clip(it.quote, _LONGEST_REMARK)) for it in here]
            requests.append(TalkRequest(shown, new, partial(store.add_heard, judge, room.chat_id)))
    gaps = session.hear(requests)

    for room, remarks in said.items():
        heard = store.heard(judge, room.chat_id)
        for remark in remarks:
            if (accepts := heard.get(remark.id)) and (id := find_condition(archive, accepts)) in faults:
                faults[id] = replace(faults[id], next_step=_suggestion(id, remark))
    return [faults.get(it.id, it) for it in conditions], gaps


def _said_near(archive: Archive, room: RoomKey, firings: list[tuple[Card, str]]) -> Iterator[Said]:
    """People's replies to a fault's cards, and what they wrote in the room soon after one."""
    firings = sorted(firings, key=lambda it: it[0].at)
    by_message = {message_id: id for card, id in firings for message_id in card.message_ids}
    senders = archive.senders.all()
    for remark in archive.talk.remarks(room, firings[0][0].at):
        kind = senders[remark.sender_id].kind if remark.sender_id in senders else "unknown"
        card, latest = firings[bisect_right(firings, remark.at, key=lambda it: it[0].at) - 1]
        after = by_message.get(remark.reply_to or 0) or (latest if remark.at - card.at <= _NEARBY else None)
        if after and kind != "bot" and remark.text:
            by = "the owner" if kind == "owner" else "someone else"
            yield Said(remark.id, by, after, clip(mask_secrets(remark.text), _LONGEST_REMARK))


def _suggestion(condition: str, remark: Said) -> str:
    who = "You" if remark.by == "the owner" else "Someone else"
    words = clip(remark.text.replace("`", "'"), 160)
    return f"{who} wrote “{words}”. If you accept the risk: `forum-audit rule {condition} --accept`."
