"""Having a few lines of a card read on their own. Such readings are stored like those of whole cards."""

from collections.abc import Callable

from audit.archive import Archive
from audit.conditions.readings import reading_key
from audit.judge import ModelUnavailable
from audit.judge.texts import Reader
from audit.model.cards import Grade, Reading

ReadingOf = Callable[[str], Reading | None]
"""Reads a few lines on their own. It gives None if there is no model."""


def grade_of(reading: Reading | None) -> Grade | None:
    return reading.grade if reading else None


def read_lines(archive: Archive, judge: Reader, lines: str) -> Reading | None:
    key = reading_key(lines, None)
    if (stored := archive.readings.find(key)) is not None:
        return archive.readings.get(stored)
    try:
        [reading] = judge.read([lines])
    except ModelUnavailable:
        return None
    archive.readings.add(key, reading)
    return reading
