"""Listing a forum's topics."""

from collections.abc import Sequence
from typing import Any

from telethon import functions, types

from audit.sources.account.connection import Connection
from audit.sources.account.dialogs import PAGE


def list_topics(connection: Connection, peer: Any) -> dict[int, Any]:
    """Every live topic by id. The count is approximate and a page may be short, so only no news ends the list."""
    found: dict[int, Any] = {}
    offset = (None, 0, 0)
    while True:
        page = connection.ask(functions.messages.GetForumTopicsRequest(peer, *offset, PAGE))
        live = [topic for topic in page.topics if isinstance(topic, types.ForumTopic)]
        if all(topic.id in found for topic in live):
            return found
        found |= {topic.id: topic for topic in live}
        last = live[-1]
        dates = {} if page.order_by_create_date else {message.id: message.date for message in page.messages}
        offset = (dates.get(last.top_message) or last.date, last.top_message, last.id)


def look_up_topics(connection: Connection, peer: Any, ids: Sequence[int]) -> tuple[list[Any], set[int]]:
    """Those of these topics that are live, and the ids of those that are deleted. Any others stay unknown."""
    live: list[Any] = []
    answered: set[int] = set()
    for start in range(0, len(ids), PAGE):
        batch = list(ids[start : start + PAGE])
        if page := connection.ask_optional(functions.messages.GetForumTopicsByIDRequest(peer, batch)):
            live += [topic for topic in page.topics if isinstance(topic, types.ForumTopic)]
            answered.update(batch)
    return live, answered - {topic.id for topic in live}
