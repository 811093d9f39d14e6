"""Which line of a card says what happened, and that line as a person would read it out.

The judge names the line that weighed most. These patterns only step from a heading or a label to what it introduces.
They choose words to show, and never bear on a grade.
"""

import re
from collections.abc import Iterable, Sequence

from audit.cards.formats import netdata
from audit.cards.json_errors import with_error_read
from audit.model.cards import Grade, Reading

_MARKS = re.compile(r"^(?:\s*(?:[-•*>]\s|#+\s|\d{1,2}[.)]\s|\[[\d :.TZ-]{8,}\]))*\s*(?:(?:summary|description) = )?")
_EMPHASIS = re.compile(r"\*\*|`|(?<!\S)\*(?=\S)|(?<=[^\s*])\*(?!\S)")
_HEADING = re.compile(r"\W*(?:#+ .*|\*\*[^*]{1,80}\*\*:?|[^.!?]{1,60}[:：](?:\*\*)?)\s*")
_LABEL = re.compile(r"\W*(?!summary|description)\w+ = .*")
_REASSURANCE = re.compile(
    r"\W*(?:(?:everything|all|nothing) else|all other|the rest|otherwise)\b[\w ,]{0,30}?"
    r"(?<!not )\b(?:passed|fine|ok|healthy|normal|green|good|to report)\b(?!.*\b(?:but|except)\b)",
    re.IGNORECASE,
)
_POINTS_BACK = re.compile(r"(?:They|These|Those|That|It)\b|[^.]{,50}\b(?:them|these|those)\b", re.ASCII)
_SENTENCE = 30
"""The characters from which a line is taken to say something by itself."""


def telling_line(body: str, reading: Reading | None, grade: Grade | None) -> int:
    """Its index in `body.splitlines()`. For a fault, or what may be one, the deciding line; else the first sentence."""
    lines = body.splitlines() or [""]
    if " = " in "".join(lines[2:3]) and netdata.parse(body):
        return 2  # its value. The last line only explains the alarm
    if reading is None or not (grade in ("act", "watch") or (grade == reading.grade and "act" in reading.plausible)):
        prose = (at for at, line in enumerate(lines) if len(line) >= _SENTENCE and "|" not in line)
        return _first_telling(lines, (*prose, *range(len(lines))), 0)
    decided = min(reading.line, len(lines) - 1)
    before, after = range(decided - 1, -1, -1), range(decided, len(lines))
    return _first_telling(lines, before if _REASSURANCE.match(lines[decided]) else (*after, *before), decided)


def quote_of(body: str, reading: Reading | None, grade: Grade | None) -> str:
    """Verbatim, from after its bullet or label."""
    return _MARKS.sub("", (body.splitlines() or [""])[telling_line(body, reading, grade)]).strip()


def in_context(body: str, at: int) -> str:
    """A line read out, with the next if it ends in a colon, or the one before if it only points back to "them"."""
    lines = body.splitlines() or [""]
    before, after = (_first_telling(lines, places, at) for places in (range(at - 1, -1, -1), range(at + 1, len(lines))))
    line = readable(lines[at], "\n".join(lines[at:]))
    if after != at and lines[at].rstrip("* ").endswith((":", "：")):
        return f"{line.rpartition('. ')[2]}: {readable(lines[after], body)}"
    return f"{readable(lines[before]).rstrip('.')}. {line}" if before != at and _POINTS_BACK.match(line) else line


def heading_of(body: str) -> str:
    """The card's opening line, if that names it rather than saying something."""
    first = body.lstrip().partition("\n")[0]
    return readable(first) if _HEADING.fullmatch(first) and not _LABEL.fullmatch(first) else ""


def readable(line: str, text: str = "") -> str:
    """Without its markup. A table row becomes a phrase, and an error in JSON its message, which may go on in `text`."""
    following = _EMPHASIS.sub("", text.partition(line)[2].partition("\n")[2]) if line else ""
    line = _EMPHASIS.sub("", _MARKS.sub("", line)).strip()
    if line.startswith("|"):
        name, *cells = [cell.strip() for cell in line.split("|") if cell.strip()] or [""]
        line = f"{name}: {', '.join(cells)}" if cells else name
    return with_error_read(line, following).rstrip(":：")


def _first_telling(lines: Sequence[str], places: Iterable[int], otherwise: int) -> int:
    return next((at for at in places if _tells(lines, at)), otherwise)


def _tells(lines: Sequence[str], at: int) -> bool:
    line = lines[at]
    heads_a_table = line.lstrip().startswith("|") and "---" in "".join(lines[at + 1 : at + 2])
    is_frame = heads_a_table or _LABEL.fullmatch(line) or (_HEADING.fullmatch(line) and len(readable(line)) < _SENTENCE)
    return any(map(str.isalpha, line)) and not is_frame and not _REASSURANCE.match(line)
