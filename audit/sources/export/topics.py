"""Which topic a message is in. An export does not say, but each post replies to its topic or to a post in it."""

from array import array
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable
from itertools import pairwise

from audit.model.history import GENERAL, UNKNOWN_TOPIC
from audit.sources.export.entries import ExportEntry

_NO_PARENT, _ELSEWHERE = 0, -1
_FEWEST_ORPHANS, _REPLIES_TO_ONE = 3, 10

Lookup = Callable[[int], int | None]
"""The topic of a message by its id, or None if there is no such message."""


class ReplyChains:
    """One chat's ids and parents, in arrays: a dictionary of millions of messages would not fit in memory."""

    def __init__(self) -> None:
        self.titles: dict[int, str] = {}
        self._new_titles: set[str | None] = set()
        self._posts_in_general = False
        self._ids = array("i")
        self._parents = array("i")

    def add(self, entry: ExportEntry) -> None:
        if entry.action == "topic_created":
            self.titles[entry.id] = entry.title or f"Topic {entry.id}"
        elif entry.action == "topic_edit":
            self._new_titles.add(entry.title)
        self._posts_in_general |= not (entry.action or entry.parent or entry.parent_elsewhere)
        if entry.id > 0:  # the rest is from before an upgrade, when the group could have no topics
            self._ids.append(entry.id)
            self._parents.append(_ELSEWHERE if entry.parent_elsewhere else max(entry.parent or 0, _NO_PARENT))

    def names_topics(self) -> bool:
        return bool(self.titles or self._new_titles)

    def only_topic(self, name: str | None) -> int | None:
        """The topic that bears this name, if the entries begin with its creation and none is from outside it.

        An export from a later date lacks the creation, but has no post outside a reply chain. Its chains lead to that
        one message, or also to older posts, and then it is `UNKNOWN_TOPIC`.
        """
        if not self.titles:
            if name and not self._posts_in_general and any(self._parents):
                if len(roots := self._orphans()) == 1:
                    return next(iter(roots))
                return GENERAL if name == "General" else UNKNOWN_TOPIC
            return GENERAL if name and name in {"General", *self._new_titles} else None
        (topic_id, title), *others = self.titles.items()
        alone = not others and not self._posts_in_general and topic_id == min(self._ids, default=0)
        return topic_id if alone and name and name in {title, *self._new_titles} else None

    def may_name_forum(self, name: str | None) -> bool:
        """Whether no entry shows the name to be a topic's. From a date on, a forum may have one busy topic."""
        return not self.titles and name not in {"General", *self._new_titles}

    def suggests_topics(self) -> bool:
        """Whether this looks like a forum exported from a date after its topics were created.

        Every plain post then replies to one of a few messages from before the export, which in other chats is rare.
        """
        orphans = self._orphans()
        most = max(orphans.values(), default=0)
        return most >= _REPLIES_TO_ONE or orphans.total() >= max(_FEWEST_ORPHANS, len(self._ids) / 2)

    def follow(self, archived: Lookup) -> Lookup:
        """Place every message. `archived` knows the messages that the export lacks and the archive holds."""
        ids, parents = self._in_order()
        topics = array("i")

        def topic_of(message_id: int) -> int | None:
            place = bisect_left(ids, message_id, hi=len(topics))
            if place < len(topics) and ids[place] == message_id:
                return topics[place]
            return GENERAL if message_id < 0 else archived(message_id)

        for message_id, parent in zip(ids, parents, strict=True):
            if message_id in self.titles:
                topics.append(message_id)
            elif parent == _NO_PARENT:
                topics.append(GENERAL)
            else:
                topics.append((parent != _ELSEWHERE and topic_of(parent)) or UNKNOWN_TOPIC)
        return topic_of

    def _orphans(self) -> Counter[int]:
        """The messages from before the export that are replied to, and how often."""
        first = min(self._ids, default=0)
        return Counter(parent for parent in self._parents if _NO_PARENT < parent < first)

    def _in_order(self) -> tuple["array[int]", "array[int]"]:
        if all(earlier <= later for earlier, later in pairwise(self._ids)):
            return self._ids, self._parents
        order = sorted(range(len(self._ids)), key=self._ids.__getitem__)
        return array("i", (self._ids[i] for i in order)), array("i", (self._parents[i] for i in order))
