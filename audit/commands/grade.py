"""Grading a file of cards: JSON lines in, and the same lines out with their verdicts."""

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from audit.adjudication.dossier import shortened
from audit.adjudication.llm.usage import hold_sitting
from audit.cards import read_notices
from audit.cards.framing import loudest
from audit.errors import nearest
from audit.home.workspace import Workspace
from audit.judge import ModelUnavailable
from audit.judge.choice import Judges, judges_named
from audit.judge.llm.endpoint import NamedLlm
from audit.judge.texts import Graded, grade_texts
from audit.model.audit import Gap
from audit.model.cards import Claim, verdict_of
from audit.text.jsonl import Line, read_lines, refuse, whole
from audit.text.phrases import clip, listing
from audit.text.secrets import mask_secrets

if TYPE_CHECKING:
    from audit.adjudication.llm.client import LlmAnswer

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
    gaps = _ask_llm(workspace, judges.llm, distinct, found) if judges.llm else []
    gaps += _ask_local(workspace, judges, [text for text in distinct if text not in found], found)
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


def _ask_local(workspace: Workspace, judges: Judges, texts: Sequence[str], found: dict[str, Graded]) -> list[Gap]:
    at_once = 1 if judges.deep else _BATCH
    for start in range(0, len(texts), at_once):
        batch = texts[start : start + at_once]
        try:
            graded = grade_texts(batch, judges.embedded, workspace.config.markers, judges.deep)
        except ModelUnavailable as error:
            return [Gap(None, f"Cards could not be graded. {error}")]
        found.update(zip(batch, graded, strict=True))
        workspace.progress.step("Grading", start + len(batch), len(texts))
    return judges.deep.take_gaps() if judges.deep else []


def _ask_llm(workspace: Workspace, llm: NamedLlm, texts: Sequence[str], found: dict[str, Graded]) -> list[Gap]:
    """A tool's own recovery notice is a fact, and is not sent."""
    asked = [text for text in texts if any(notice.status != "resolved" for notice in read_notices(text))]

    def keep(place: int, answer: "LlmAnswer") -> None:
        claimed, only = _claimed(workspace, asked[place]), frozenset({answer.grade})
        verdict = verdict_of(claimed, only)
        found[asked[place]] = Graded(claimed, answer.grade, 1.0, verdict, answer.quote, only, judge=llm.by)

    dossiers = [{"cards": [{"text": shortened(mask_secrets(text))}]} for text in asked]
    return hold_sitting(workspace, llm, dossiers, keep, noun="card", contents="the text of each")[1]
