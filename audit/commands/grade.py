"""Grading a file of cards: JSON lines in, and the same lines out with their verdicts."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from audit.cards import read_notices
from audit.cards.framing import loudest
from audit.errors import nearest
from audit.home.workspace import Workspace
from audit.judge import ModelUnavailable
from audit.judge.choice import Judges, judges_named
from audit.judge.texts import Graded, Reader, grade_texts
from audit.model.audit import Gap
from audit.model.cards import Claim
from audit.text.jsonl import Line, read_lines, refuse, whole
from audit.text.phrases import clip, listing

Fields = dict[str, Any]
_KEYS = ("claimed", "grade", "confidence", "verdict", "quote", "judge")
_BATCH = 256


class GradedLines(NamedTuple):
    cards: list[Fields]
    gaps: list[Gap]


def grade_lines(workspace: Workspace, content: str, name: str, judge: str | None) -> GradedLines:
    judges = judges_named(workspace, judge)
    lines = read_lines(content, name, "cards")
    refuse(name, [f"{line.place}: {problem}" for line in lines if (problem := _problem(line))])
    if not lines:
        workspace.progress.note(f"There is nothing in {name}.")
    texts = [whole(line.record["text"] or "") for line in lines]
    found, gaps = grade_loose(workspace, texts, judges)
    if blank := [line.place for line, text in zip(lines, texts, strict=True) if not text.strip()]:
        gaps.append(Gap(None, f"Not graded for lack of text: {listing(blank)}."))
    cards = [line.record | _fields(workspace, text, found.get(text)) for line, text in zip(lines, texts, strict=True)]
    return GradedLines(cards, gaps)


def grade_loose(workspace: Workspace, texts: Sequence[str], judges: Judges) -> tuple[dict[str, Graded], list[Gap]]:
    """By text. The local models read whatever the LLM, if one is named, did not."""
    distinct = [text for text in dict.fromkeys(texts) if text.strip()]
    found: dict[str, Graded] = {}
    if not judges.llm:
        return found, _grade(workspace, judges, judges.embedded, distinct, found)
    from audit.judge.llm.loose import LlmReader  # loads pydantic

    reader = LlmReader(workspace, judges.llm, judges.embedded, distinct)
    # What the LLM has read is graded even where the embedded judge cannot run.
    gaps = reader.gaps + _grade(workspace, judges, reader, list(filter(reader.has_read, distinct)), found)
    gaps += _grade(workspace, judges, reader, [text for text in distinct if text not in found], found)
    return found, gaps


def _fields(workspace: Workspace, text: str, graded: Graded | None) -> Fields:
    if graded is None:
        return dict.fromkeys(_KEYS) | {"claimed": _claimed(workspace, text)}
    return {key: getattr(graded, key) for key in _KEYS} | {"confidence": round(graded.confidence, 3)}


def _problem(line: Line) -> str | None:
    if "text" not in line.record:
        like = nearest("text", line.record).replace("Did you mean", "Is it under")
        return f'it has no `text`.{like} Each line must look like {{"text": "the card"}}.'
    text = line.record["text"]
    return None if isinstance(text, str | None) else f"`text` must be text in quotes, not {clip(json.dumps(text), 40)}."


def _claimed(workspace: Workspace, text: str) -> Claim:
    return loudest(notice.claimed for notice in read_notices(text, workspace.config.markers))


def _grade(
    workspace: Workspace, judges: Judges, reader: Reader, texts: Sequence[str], found: dict[str, Graded]
) -> list[Gap]:
    at_once = 1 if judges.deep else _BATCH
    for start in range(0, len(texts), at_once):
        batch = texts[start : start + at_once]
        try:
            graded = grade_texts(batch, reader, workspace.config.markers, judges.deep)
        except ModelUnavailable as error:
            return [Gap(None, f"Cards could not be graded. {error}")]
        found.update(zip(batch, graded, strict=True))
        workspace.progress.step("Grading", start + len(batch), len(texts))
    return judges.deep.take_gaps() if judges.deep else []
