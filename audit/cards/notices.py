"""The outcomes that one text reports."""

import re

from audit.cards import formats
from audit.cards.framing import Framing, framing_for, loudest
from audit.home.config import Markers
from audit.model.cards import Claim, Notice
from audit.text.secrets import mask_secrets

_NO_MARKERS = Markers()
_COLOUR = re.compile(r"\x1b\[[\d;?]*[A-Za-z]")
# Telegram may drop the escape character and leave the rest. Only a reset shows that `[31m` is no duration.
_BARE_COLOUR, _BARE_RESET = re.compile(r"[␛\ufffd]?\[[\d;]+m(?!\]|s\])"), re.compile(r"\[(?:00?|39)m(?!\]|s\])")
_RESTART = re.compile(r"[^\n]{0,60}\b(?:restart(?:ed|ing)|(?:bot|service|agent|worker) started)\b[^\n]{0,60}\Z", re.I)


def read_notices(text: str, markers: Markers = _NO_MARKERS) -> list[Notice]:
    """One notice for most texts, and one for each alert of a batch."""
    framing = framing_for(markers)
    text = mask_secrets(_without_colours(text).strip())
    banner, bare = framing.strip_banner(text)
    if formats.is_restart(text):
        return [Notice(text, bare, banner, subject="restart", status="restart")]
    notices = formats.parse(bare) or [Notice(text, bare)]
    if len(notices) == 1 and notices[0].text is not text:
        notices[0] = notices[0]._replace(text=text)
    return [_unframe(notice, banner, framing, unwrapped=notice.body is not bare) for notice in notices]


def _without_colours(text: str) -> str:
    """A script's output as a terminal would have shown it."""
    plain = _COLOUR.sub("", text)
    return (_BARE_COLOUR.sub("", plain) if _BARE_RESET.search(plain) else plain) or text


def _unframe(notice: Notice, banner: Claim, framing: Framing, *, unwrapped: bool) -> Notice:
    inner, body = framing.strip_banner(notice.body) if unwrapped else (banner, notice.body)
    recovered = notice.status == "resolved"
    field, body = framing.strip_severity(body, recovered=recovered)
    claims = [notice.claimed, banner, inner, field]
    status = notice.status
    if not recovered:
        headline, failed = framing.read_headline(body)
        claims.append(headline)
        if failed:
            status = status or "failed"
        elif not status and "start" in body and _RESTART.match(body):
            status = "restart"
    return Notice(notice.text, body, loudest(claims), notice.format, notice.job, notice.job_id, notice.subject, status)
