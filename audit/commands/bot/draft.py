"""One Telegram message. Every word passes through here, so none can be markup, a secret or too long."""

from collections.abc import Sequence
from html import escape
from typing import Literal, NamedTuple
from zlib import crc32

from audit.cards.formats.forum_audit import BOT_SIGNATURE
from audit.render.escape import printable
from audit.text.secrets import mask_secrets

LONGEST_TEXT, LONGEST_CAPTION = 4096, 1024
_CUT = "…"


class Styled(NamedTuple):
    text: str
    tag: Literal["", "b", "i", "pre", "blockquote expandable"] = ""
    link: str | None = None


GAP = Styled("")


class Button(NamedTuple):
    label: str
    data: str


class Attachment(NamedTuple):
    name: str
    text: str


class Draft(NamedTuple):
    lines: Sequence[Styled]
    """What matters most comes first, since a draft that is too long loses its end."""
    buttons: Sequence[Sequence[Button]] = ()
    attachment: Attachment | None = None

    @property
    def html(self) -> str:
        room = (LONGEST_CAPTION if self.attachment else LONGEST_TEXT) - size_of(f"\n{_CUT}\n{BOT_SIGNATURE}")
        marked = []
        for line in self.lines:
            text = harmless(line.text)
            if size_of(text) > room:
                marked.append(_marked(line, _first(text, room) + _CUT))
                break
            marked.append(_marked(line, text))
            room -= size_of(text) + 1
        return "\n".join([*marked, f"<i>{BOT_SIGNATURE}</i>"])

    @property
    def checksum(self) -> int:
        return crc32(repr((self.html, [list(row) for row in self.buttons])).encode())


def plain(*sentences: str) -> Draft:
    return Draft([Styled(sentence) for sentence in sentences if sentence])


def harmless(text: str) -> str:
    return printable(mask_secrets(text))


def _marked(line: Styled, text: str) -> str:
    html = escape(text, quote=False)
    if line.link:
        html = f'<a href="{escape(line.link)}">{html}</a>'
    return f"<{line.tag}>{html}</{line.tag.split()[0]}>" if line.tag else html


def size_of(text: str) -> int:
    """In UTF-16 units, the stricter of the two ways in which Telegram counts."""
    return len(text.encode("utf-16-le")) // 2


def _first(text: str, units: int) -> str:
    return text.encode("utf-16-le")[: 2 * max(units, 0)].decode("utf-16-le", "ignore")
