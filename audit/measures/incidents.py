"""The faults in each room, and how long each waited for an answer."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from audit.adjudication.describe import title_of
from audit.adjudication.need import is_bet
from audit.archive import Archive
from audit.model.audit import Audit
from audit.model.cards import SEVERITY
from audit.model.conditions import Condition, Episode, Judged
from audit.model.history import RoomKey
from audit.model.volume import Incident

_WHOLE_SENTENCE = 240


def measure_incidents(archive: Archive, audit: Audit, operator: int | None) -> Mapping[RoomKey, list[Incident]]:
    """Oldest first. A fault that was posted in several rooms is an incident in each, in that room's own words."""
    incidents = defaultdict(list)
    for condition in audit.conditions:
        for episode, listed in _episodes(condition):
            for room in audit.rooms.keys() & {judged.card.room for judged in episode.firings}:
                firings = [judged for judged in episode.firings if judged.card.room == room]
                acts = [judged for judged in firings if judged.grade == "act"]
                sure = bool(acts) and (condition.needs_owner if listed else any(map(is_bet, acts)))
                if not (sure or listed):
                    continue
                first = (acts or firings)[0].card
                answered, answered_at = _answer(archive, audit, episode, firings, operator)
                incident = Incident(
                    condition=condition.id,
                    title=title_among(firings),
                    sure=sure,
                    is_open=listed and sure,
                    accepted="accept" in condition.marks,
                    started_at=first.at,
                    ending=episode.ending,
                    ended_at=episode.ended_at,
                    answered=answered,
                    answered_at=answered_at and max(answered_at, first.at),
                    cards=len(firings),
                    link=audit.link(first),
                )
                incidents[room].append(incident)
    return defaultdict(list, {room: sorted(own, key=lambda it: it.started_at) for room, own in incidents.items()})


def _episodes(condition: Condition) -> list[tuple[Episode, bool]]:
    """Each with whether it is the one for which a report lists the condition, as needing the owner or in doubt."""
    episodes, listed = list(condition.episodes), condition.needs_owner or condition.in_doubt
    if listed and (not episodes or episodes[-1].healed):  # its cards read as harmless, but not surely
        since = episodes[-1].last_at if episodes else 0
        doubtful = tuple(it for it in condition.cards if "act" in it.plausible and it.card.at > since)
        episodes.append(Episode(doubtful, None, None, answered=False))
    return [(it, listed and it is episodes[-1]) for it in episodes]


def title_among(cards: Sequence[Judged]) -> str:
    """From the newest of the worst of these cards. A condition's own title may quote another room."""
    lead = max(reversed(cards), key=lambda judged: SEVERITY[judged.grade])
    return title_of(lead.card, lead.grade, _WHOLE_SENTENCE)


def _answer(
    archive: Archive, audit: Audit, episode: Episode, firings: Sequence[Judged], operator: int | None
) -> tuple[bool, int | None]:
    """Whether the operator answered, and when they first replied. A client's "what is this?" answers nothing.

    In a chat that the operator is not in, it is for the archive's own user to answer.
    """
    room, own = firings[0].card.room, audit.identity.user_id
    responsible = operator if operator in archive.chats.members(room.chat_id) else own
    ids = {id for judged in firings for id in judged.card.message_ids}
    replies = (it for it in archive.talk.remarks(room, firings[0].card.at) if it.reply_to in ids)
    at = next((it.at for it in replies if responsible in (it.sender_id, None)), None)
    return at is not None or (episode.answered and responsible == own), at
