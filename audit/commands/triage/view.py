"""A question as styled text. Cards go in as plain fragments, so nothing in them acts as markup."""

from collections.abc import Mapping, Sequence

from prompt_toolkit.formatted_text import StyleAndTextTuples

from audit.cards.telling import readable
from audit.commands.triage.questions import TriageQuestion, waiting
from audit.commands.triage.session import Settled
from audit.model.audit import Audit
from audit.model.cards import Grade
from audit.model.conditions import Condition, Judged, Mark
from audit.render.entries import condition_entry
from audit.render.escape import printable
from audit.render.wrap import shortened, wrapped
from audit.text.phrases import count, moment

Row = tuple[str, str]
"""A style, and one row of the screen."""

_ANSWERS = {"a": "act", "w": "watch", "f": "fyi", "c": "accept the risk", "n": "wanted report", "x": "fixed"}
_MOVES = {"d": "these are not the same", "m": "same as…", "space": "read on", "s": "skip", "u": "undo", "q": "quit"}
_SAID_ROWS = 2
_FEWEST_CARD_ROWS = 2


def question(
    asked: TriageQuestion, audit: Audit, queue: Sequence[Condition], width: int, height: int
) -> StyleAndTextTuples:
    condition = asked.condition
    entry = condition_entry(condition, audit)
    style = "class:alarm" if condition.needs_owner else "class:doubt"
    head = [
        (style, _progress(condition, queue)),
        *(("bold", row) for row in wrapped(entry.title, width, most=2)),
        *(("class:dim", row) for row in wrapped(entry.facts, width, most=2)),
        *(("", row) for row in wrapped(condition.reason, width, most=2)),
    ]
    others = [("", wrapped(f"• {readable(it.card.quote, it.card.body)}", width, most=1)[0]) for it in asked.others]
    if others:
        others.insert(0, ("class:dim", "Other cards of it say"))
    cards = _labelled(asked, audit)
    spare = _above_foot(width, height) - len(head) - len(others) - 2 * len(cards)
    rows = head
    for place, (label, judged) in enumerate(cards.items()):
        share = spare * 2 // 3 if asked.typical and not place else spare
        shown = _excerpt(_card(judged, width), max(share, _FEWEST_CARD_ROWS))
        rows += [("", ""), ("class:dim", label), *shown]
        spare -= len(shown)
        if not place:  # an answer covers these, so a short screen must lose the typical card first
            rows += others
    return _lines(rows)


def pages(asked: TriageQuestion, audit: Audit, width: int, height: int) -> list[StyleAndTextTuples]:
    """Every card of a question in full, a screen at a time."""
    cards = [*_labelled(asked, audit).items(), *(("Another card", judged) for judged in asked.others)]
    rows = [row for label, judged in cards for row in (("class:dim", label), *_card(judged, width))]
    size = _above_foot(width, height)
    return [_lines(rows[start : start + size]) for start in range(0, len(rows), size)]


def _labelled(asked: TriageQuestion, audit: Audit) -> dict[str, Judged]:
    lead = asked.condition.lead
    cards = {
        "The worst card" if lead.grade == asked.condition.grade else "The card in doubt": lead,
        "A typical card": asked.typical,
    }
    return {f"{label}, {moment(it.card.at, audit.window)}": it for label, it in cards.items() if it}


def _lines(rows: Sequence[Row]) -> StyleAndTextTuples:
    return [(style, f"{row}\n") for style, row in rows]


def _progress(condition: Condition, queue: Sequence[Condition]) -> str:
    why, left = _why(condition), f"{count(len(queue), 'condition')} left"
    alike = sum(_why(it) == why for it in queue)
    return f"{why}: {alike:,} of {left}" if alike < len(queue) else f"{why} · {left}"


def _why(condition: Condition) -> str:
    if condition.needs_owner:
        return "Needs you now"
    return "In doubt" if condition.in_doubt else "Reopened" if condition.reopened else "Urgency unsure"


def _card(judged: Judged, width: int) -> list[Row]:
    card = judged.card
    return [
        ("bold" if line.strip() == card.quote else "", f"│ {row}")
        for line in card.body.splitlines()
        for row in wrapped(line, width - 2)
    ]


def _excerpt(rows: list[Row], most: int) -> list[Row]:
    """As much as fits, and always the line that weighed most."""
    if len(rows) <= most:
        return rows
    deciding = next((place for place, (style, _) in enumerate(rows) if style), 0)
    start = max(0, min(deciding - (most - 1) // 3, len(rows) - most + 1))
    return [*rows[start : start + most - 1], ("class:dim", f"│ … {count(len(rows) - most + 1, 'row')} not shown")]


def choices(asked: TriageQuestion, others: Sequence[Condition]) -> StyleAndTextTuples:
    fragments: StyleAndTextTuples = [
        ("bold", printable(f"“{shortened(asked.condition.title, 60)}” is the same as\n\n"))
    ]
    for number, it in enumerate(others, 1):
        fragments += [("class:key", f"{number} "), ("", printable(f"{shortened(it.title, 64)} ({len(it.cards):,})\n"))]
    return fragments


def foot(said: str, width: int, *, asking: bool, choosing: bool) -> StyleAndTextTuples:
    if choosing:
        return [("", "Press its number, or Enter to go back.")]
    rows = _legend(width, _ANSWERS, _MOVES) if asking else _legend(width, {"u": "undo", "q": "quit"})
    fragments: StyleAndTextTuples = [("italic", "\n".join(wrapped(said, width, most=_SAID_ROWS)))]
    for row in rows:
        fragments.append(("", "\n"))
        fragments += (part for key, meaning in row for part in (("class:key", key), ("", f" {meaning}  ")))
    return fragments


def _legend(width: int, *groups: Mapping[str, str]) -> list[list[tuple[str, str]]]:
    rows: list[list[tuple[str, str]]] = []
    for group in groups:
        used = width
        for key, meaning in group.items():
            size = len(f"{key} {meaning}  ")
            if used + size > width:
                rows.append([])
                used = 0
            rows[-1].append((key, meaning))
            used += size
    return rows


def _above_foot(width: int, height: int) -> int:
    return max(height - _SAID_ROWS - len(_legend(width, _ANSWERS, _MOVES)), 1)


def settled(grade: Grade | None, mark: Mark | None, result: Settled) -> str:
    said = f"Ruled {mark or grade}. That settled {count(result.doubts, 'doubt')}."
    if result.ended:
        said += f" As a later success of its job, it ends {count(result.ended, 'other condition')}."
    return f"{said} Cards that you have not seen were held back." if result.held_back else said


def farewell(answers: int, before: Audit, after: Audit) -> str:
    doubts = max(before.coverage.unsure - after.coverage.unsure, 0)
    left = len(waiting(after))
    return (
        f"{count(answers, 'answer')} settled {count(doubts, 'doubt')}. "
        f"Needing you now: {sum(it.needs_owner for it in after.conditions):,}. "
        + (f"{count(left, 'condition')} to go; `forum-audit triage` resumes." if left else "Nothing is left to settle.")
    )
