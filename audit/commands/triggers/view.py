"""Triggers against the grades."""

import re
from collections.abc import Iterator, Sequence

from audit.adjudication.verdicts import condition_of
from audit.cards.telling import readable
from audit.commands.triggers.keywords import PATTERN_MARK
from audit.commands.triggers.scoring import Score, Tested, TriggerTest
from audit.model.audit import Audit
from audit.model.conditions import Judged
from audit.render.document import Json, frame_json
from audit.render.page import Block, Entry, Page, Section, Table
from audit.render.summary import coverage_section, title_for
from audit.text.phrases import clip, count, listing, share

_COLUMNS = ("Trigger", "Matches", "Act", "Watch", "Unsure", "Precision", "Missed", "Flag")
_PATTERN_SYNTAX = re.compile(r"[\\|^$]|\.[*+?]|\[.+-.+\]|\(\?|^/.+/i?$")


def triggers_page(test: TriggerTest) -> Page:
    audit, together = test.audit, test.together
    legend = (
        f"Precision is the share of graded matches that are act. Missed counts the act episodes, of "
        f"{test.act_episodes:,}, in which the trigger matched no act card."
    )
    errors = [_errors(it, it.score, audit) for it in test.supplied or test.fleet if it.score and it.score.matches]
    sections = [
        Section("Your triggers", [*_table(test.supplied), *_advice(test.supplied)]),
        Section("Alarm words that the fleet uses", _table(test.fleet)),
        Section("", [legend] if test.supplied or test.fleet else []),
        Section("Real alarms that none of them caught", [_sample(it, audit) for it in together.misses]),
        Section(
            "Errors of each trigger", [entry for entry in errors if entry.lines], most=None if test.supplied else 5
        ),
        coverage_section(audit),
    ]
    return Page(title_for("Triggers", audit), list(_answer(test)), sections)


def triggers_json(test: TriggerTest) -> Json:
    audit = test.audit
    return frame_json(audit) | {
        "headline": " ".join(_answer(test)),
        "act_cards": test.act_cards,
        "act_episodes": test.act_episodes,
        "together": _score_json(test.together, audit),
        "triggers": (_tested_json(tested, audit) for tested in (*test.supplied, *test.fleet)),
    }


def _answer(test: TriggerTest) -> Iterator[str]:
    tested, together = test.supplied or test.fleet, test.together
    scores = [it.score for it in tested if it.score]
    if scores:
        whose = (
            f"Your {count(len(scores), 'trigger')}"
            if test.supplied
            else f"The fleet's {count(len(scores), 'alarm word')}"
        )
        matched = f"{whose} matched {together.matches:,} of {count(len(test.audit.cards), 'card')}"
        if together.precision is not None:
            yield f"{matched}; {together.act:,} of those were real alarms ({share(together.precision, 1)})."
        else:
            yield f"{matched}, but none of those could be graded." if together.matches else f"{matched}."
        if test.act_episodes:
            yield f"{together.missed_episodes:,} of {count(test.act_episodes, 'act episode')} went unmatched."
    elif not tested:
        yield f"None of {count(len(test.audit.cards), 'card')} holds a known alarm word. Name your own to test them."
    flags = [score.flag for score in scores]
    faults = {"too broad": flags.count("too-broad"), "never firing": flags.count("never-fires")}
    if found := [f"{number} {what}" for what, number in (faults | {"stopped": len(test.stopped)}).items() if number]:
        yield f"Flagged: {listing(found)}."


def _table(tested: Sequence[Tested]) -> list[Block]:
    rows = [_row(it.trigger.text, it.score) for it in tested if it.score]
    return [Table(_COLUMNS, rows)] if rows else []


def _row(text: str, score: Score) -> tuple[str | int, ...]:
    precision = "n/a" if score.precision is None else share(score.precision, 1)
    flag = (score.flag or "").replace("-", " ")
    return clip(text, 30), score.matches, score.act, score.watch, score.unsure, precision, score.missed_episodes, flag


def _advice(tested: Sequence[Tested]) -> Iterator[str]:
    for it in tested:
        text = clip(it.trigger.text, 60)
        if it.score is None:
            yield f"Stopped “{text}”: {it.stopped}. A repeat inside a repeat, such as (a+)+, is the usual cause."
        elif not it.score.matches and not it.trigger.is_pattern and _PATTERN_SYNTAX.search(text):
            yield f"“{text}” was matched as plain text. If it is a pattern, write {PATTERN_MARK} in front of it."


def _sample(judged: Judged, audit: Audit) -> Entry:
    card = judged.card
    title = clip(readable(card.quote, card.body), 120)
    return Entry(title, facts=f"{card.source.name} · id {condition_of(card)}", link=audit.link(card))


def _errors(tested: Tested, score: Score, audit: Audit) -> Entry:
    samples = [("False alarm", tested.trigger.excerpt(it.card.text), it.card) for it in score.false_alarms[:1]]
    samples += [("Missed", readable(it.card.quote, it.card.body), it.card) for it in score.misses[:1]]
    lines = [f"{label}: “{clip(text, 60)}” {audit.link(card) or ''}" for label, text, card in samples]
    return Entry(clip(tested.trigger.text, 60), lines=lines)


def _tested_json(tested: Tested, audit: Audit) -> Json:
    trigger = tested.trigger
    head = {"trigger": trigger.text, "origin": "owner" if trigger.supplied else "fleet", "pattern": trigger.is_pattern}
    score = (
        _score_json(tested.score, audit) if tested.score else {"matches": None, "precision": None, "flag": "stopped"}
    )
    return head | score | {"stopped": tested.stopped}


def _score_json(score: Score, audit: Audit) -> Json:
    counts = ("matches", "act", "watch", "unsure", "ungraded", "precision", "missed_cards", "missed_episodes", "flag")
    return {key: getattr(score, key) for key in counts} | {
        "false_alarms": [_sample_json(judged, audit) for judged in score.false_alarms],
        "misses": [_sample_json(judged, audit) for judged in score.misses],
    }


def _sample_json(judged: Judged, audit: Audit) -> Json:
    card = judged.card
    return {"condition": condition_of(card), "grade": judged.grade, "text": card.text, "link": audit.link(card)}
