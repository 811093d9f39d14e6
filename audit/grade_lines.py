"""Grading a file of cards: JSON lines in, and the same lines out with their verdicts."""

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from audit.adjudication.dossier import shortened
from audit.adjudication.llm.endpoint import NamedLlm, named_llm
from audit.adjudication.llm.sitting import hold_sitting
from audit.cards import read_notices
from audit.cards.framing import loudest
from audit.cards.secrets import mask_secrets
from audit.errors import nearest
from audit.grading import grade_texts
from audit.jsonl import Line, read_lines, refuse, whole
from audit.judge import ModelUnavailable
from audit.judge.lazy import LazyJudge
from audit.model.audit import Gap
from audit.model.cards import Claim, verdict_of
from audit.model.conditions import EMBEDDED
from audit.phrases import clip, listing
from audit.workspace import Workspace

if TYPE_CHECKING:
    from audit.adjudication.llm.client import Answer

Fields = dict[str, Any]
_KEYS = ("claimed", "grade", "confidence", "verdict", "quote", "judge")
_BATCH = 256


class GradedLines(NamedTuple):
    cards: list[Fields]
    gaps: list[Gap]


def grade_lines(workspace: Workspace, content: str, name: str, judge: str | None) -> GradedLines:
    llm = named_llm(workspace, judge)
    lines = read_lines(content, name, "cards")
    refuse(name, [f"{line.place}: {problem}" for line in lines if (problem := _problem(line))])
    if not lines:
        workspace.progress.note(f"There is nothing in {name}.")
    texts = [whole(line.record["text"] or "") for line in lines]
    distinct = [text for text in dict.fromkeys(texts) if text.strip()]

    found: dict[str, Fields] = {}
    gaps = _ask_llm(workspace, llm, distinct, found) if llm else []
    gaps += _ask_embedded(workspace, [text for text in distinct if text not in found], found)
    if blank := [line.place for line, text in zip(lines, texts, strict=True) if not text.strip()]:
        gaps.append(Gap(None, f"Not graded for lack of text: {listing(blank)}."))
    cards = [
        line.record | (found.get(text) or dict.fromkeys(_KEYS) | {"claimed": _claimed(workspace, text)})
        for line, text in zip(lines, texts, strict=True)
    ]
    return GradedLines(cards, gaps)


def _problem(line: Line) -> str | None:
    if "text" not in line.record:
        like = nearest("text", line.record).replace("Did you mean", "Is it under")
        return f'it has no `text`.{like} Each line must look like {{"text": "the card"}}.'
    text = line.record["text"]
    return None if isinstance(text, str | None) else f"`text` must be text in quotes, not {clip(json.dumps(text), 40)}."


def _claimed(workspace: Workspace, text: str) -> Claim:
    return loudest(notice.claimed for notice in read_notices(text, workspace.config.markers))


def _ask_embedded(workspace: Workspace, texts: Sequence[str], found: dict[str, Fields]) -> list[Gap]:
    judge = LazyJudge(workspace.model_dir, workspace.progress)
    for start in range(0, len(texts), _BATCH):
        batch = texts[start : start + _BATCH]
        try:
            graded = grade_texts(batch, judge, workspace.config.markers)
        except ModelUnavailable as error:
            return [Gap(None, f"Cards could not be graded. {error}")]
        for text, it in zip(batch, graded, strict=True):
            values = (it.claimed, it.grade, round(it.confidence, 3), it.verdict, it.quote, EMBEDDED)
            found[text] = dict(zip(_KEYS, values, strict=True))
        workspace.progress.step("Grading", start + len(batch), len(texts))
    return []


def _ask_llm(workspace: Workspace, llm: NamedLlm, texts: Sequence[str], found: dict[str, Fields]) -> list[Gap]:
    """A tool's own recovery notice is a fact, and is not sent."""
    asked = [text for text in texts if any(notice.status != "resolved" for notice in read_notices(text))]

    def keep(place: int, answer: "Answer") -> None:
        claimed = _claimed(workspace, asked[place])
        values = (claimed, answer.grade, 1.0, verdict_of(claimed, frozenset({answer.grade})), answer.quote, llm.by)
        found[asked[place]] = dict(zip(_KEYS, values, strict=True))

    dossiers = [{"cards": [{"text": shortened(mask_secrets(text))}]} for text in asked]
    return hold_sitting(workspace, llm, dossiers, keep, noun="card", contents="the text of each")[1]
