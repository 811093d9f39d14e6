"""Links to chats, topics and messages, in the forms that Telegram's apps copy."""

import re
from dataclasses import dataclass
from urllib.parse import parse_qsl, urlsplit

from audit.model.history import CHANNEL_OFFSET

_WEB = re.compile(
    r"""(?:https?://)?(?:www\.)?
    (?: (?:t\.me|telegram\.(?:me|dog))/(?:c/(?P<id>\d{1,15})|(?:s/)?(?P<name>[a-z]\w+)) | (?P<host>\w+)\.t\.me )
    (?P<numbers>(?:/\d{1,12}){0,2})/?(?:\?(?P<query>[^\s\#]*))?(?:\#\S*)?""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)


@dataclass(frozen=True, slots=True)
class Link:
    chat: str
    """A marked id, or `@name`."""
    topic_id: int | None = None
    message_id: int | None = None
    """A link to a topic is a link to the message that created it, so this may name a topic."""


def parse_link(text: str) -> Link | None:
    text = text.strip().strip("<>")
    if match := _WEB.fullmatch(text):
        query = dict(parse_qsl(match["query"] or ""))
        *topic, message = match["numbers"].split("/")[1:] or [""]
        return _link(match["id"], match["name"] or match["host"], topic[0] if topic else query.get("thread"), message)
    if text.lower().startswith(("tg://privatepost?", "tg://resolve?")):
        query = dict(parse_qsl(urlsplit(text).query))
        return _link(query.get("channel"), query.get("domain"), query.get("thread"), query.get("post"))
    return None


def _link(bare_id: str | None, name: str | None, topic: str | None, message: str | None) -> Link | None:
    channel = _number(bare_id)
    if channel is None and not name:
        return None
    chat = f"@{name}" if channel is None else str(CHANNEL_OFFSET - channel)
    return Link(chat, _number(topic), _number(message))


def _number(text: str | None) -> int | None:
    return int(text) if text and text.isdecimal() and len(text) < 16 else None
