"""Reading the values of a docket line, as agents and people write them."""

import json
import re
from datetime import datetime
from typing import Any
from unicodedata import normalize

from audit.errors import AuditError, nearest
from audit.model.cards import GRADES, Grade
from audit.text.jsonl import whole
from audit.text.phrases import clip

Record = dict[str, Any]


def plain_key(written: str) -> str:
    """`Next step` and `nextStep` mean `next_step`."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[ -]", "_", written.strip()).lower()


def text_in(record: Record, key: str) -> str:
    value = record.get(key)
    if not isinstance(value, str | None):
        raise AuditError(f"`{key}` must be text in quotes, not {clip(json.dumps(value), 40)}.")
    return whole(value or "").strip()


def grade_in(record: Record) -> Grade | None:
    written = text_in(record, "grade")
    plain = normalize("NFKC", written).casefold().rstrip(".")
    grade = next((grade for grade in GRADES if grade == plain), None)
    if written and not grade:
        hint = nearest(written, GRADES)
        raise AuditError(
            f"{clip(written, 40)!r} is not a grade.{hint} Use act, watch, fyi or resolved, or null to skip."
        )
    return grade


def time_in(record: Record, key: str) -> float | None:
    if not (written := text_in(record, key)):
        return None
    try:
        if (time := datetime.fromisoformat(written)).tzinfo:
            return time.timestamp()
    except ValueError:
        pass
    raise AuditError(f"`{key}` is {clip(written, 40)!r}. Keep it as the docket wrote it: ISO 8601 with an offset.")


def cards_in(record: Record) -> list[Record]:
    cards = record.get("cards") or []
    if not isinstance(cards, list) or not all(isinstance(card, dict) for card in cards):
        raise AuditError("`cards` must be a list of objects. Keep it as the docket wrote it, or leave it out.")
    return cards
