"""Rulings, merges and splits as lines in a file: an export, and the copy that outlives the archive."""

import json
import re
from collections.abc import Collection, Iterable
from dataclasses import asdict, replace
from operator import attrgetter
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from audit.archive.corrections import GROUPING_KEY
from audit.archive.rulings import as_record
from audit.conditions.portable import Correction
from audit.errors import AuditError
from audit.model.conditions import OWNER, Ruling
from audit.text.files import write_text
from audit.text.jsonl import as_lines

T = TypeVar("T")

EXPORT_KEY = "forum_audit_ruling"
identity = attrgetter("by", "at", "chat_id", "message_id", "part", "grade", "mark")
"""What makes a ruling the same one in another archive."""

_LAST_SECOND = 2**35
_RULING, _CORRECTION = TypeAdapter(Ruling), TypeAdapter(Correction)


def export_text(rulings: Iterable[Ruling], corrections: Iterable[Correction] = ()) -> str:
    records = [{EXPORT_KEY: as_record(ruling)} for ruling in rulings]
    return as_lines([*records, *({GROUPING_KEY: asdict(it)} for it in corrections)])


def is_exported(record: dict[str, Any]) -> bool:
    return record.keys() in ({EXPORT_KEY}, {GROUPING_KEY})


def exported(record: dict[str, Any]) -> Ruling | Correction:
    return _validated(_CORRECTION, record, GROUPING_KEY) if GROUPING_KEY in record else exported_ruling(record)


def _validated(shape: TypeAdapter[T], record: dict[str, Any], key: str) -> T:
    try:
        return shape.validate_json(json.dumps(record[key]), strict=True, extra="forbid")
    except ValidationError as error:
        first = error.errors()[0]
        field = ".".join(map(str, first["loc"])) or key
        raise AuditError(f"`{field}` is damaged ({first['msg']}). Export the rulings again, or correct it.") from None


def exported_ruling(record: dict[str, Any]) -> Ruling:
    ruling = _validated(_RULING, record, EXPORT_KEY)
    numbers = (ruling.at, ruling.worst_at, ruling.last_at, ruling.message_id, ruling.part)
    sound = (
        ruling.rank
        and (ruling.grade or ruling.mark)
        and (ruling.by == OWNER or not ruling.mark)
        and all(0 <= number < _LAST_SECOND for number in numbers)
        and abs(ruling.chat_id) < 2**62
        and ruling.seen
        and all(re.fullmatch("[0-9a-f]{32}", seen.digest) for seen in ruling.seen)
    )
    if not sound:
        raise AuditError("it is not a ruling as `rule --export` writes one. Export the rulings again.")
    return replace(ruling, id=None)


class RulingsCopy:
    """The file beside the archive. Only an undo takes a line out of it, so a fresh archive cannot shrink it."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def lacking_from(self, rulings: Iterable[Ruling]) -> int:
        held = {_identity_in(line) for line in self._lines() if not _shaped_in(line)}
        return len(held - set(map(identity, rulings)))

    def shaped(self) -> set[str]:
        """The conditions whose merges and splits it holds."""
        return set(filter(None, map(_shaped_in, self._lines())))

    def save_corrections(self, corrections: Collection[Correction], instead_of: Iterable[Correction]) -> None:
        outdated = {it.condition for it in (*corrections, *instead_of)}
        lines = [line for line in self._lines() if _shaped_in(line) not in outdated]
        write_text(self.path, "".join(f"{line}\n" for line in lines) + export_text((), corrections))

    def save(self, rulings: Collection[Ruling], without: Collection[Ruling] = ()) -> None:
        outdated = set(map(identity, (*rulings, *without)))
        lines = [line for line in self._lines() if _identity_in(line) not in outdated]
        write_text(self.path, "".join(f"{line}\n" for line in lines) + export_text(rulings))

    def _lines(self) -> list[str]:
        text = self.path.read_text("utf-8-sig", errors="replace") if self.path.exists() else ""
        return list(filter(None, text.splitlines()))


def _shaped_in(line: str) -> str | None:
    found = re.match(rf'{{"{GROUPING_KEY}": {{"condition": "(\w+)"', line)
    return found[1] if found else None


def _identity_in(line: str) -> object:
    """A ruling stays the same one when regrouping or an upgrade adds to it. A damaged line is left for the owner."""
    try:
        return identity(exported_ruling(json.loads(line)))
    except (AuditError, ValueError, LookupError, TypeError):
        return line
