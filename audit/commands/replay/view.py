"""A replayed policy: what it removes, and what it costs."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict

from audit.cards.telling import readable
from audit.commands.replay.brief_view import HEADINGS, brief_json
from audit.commands.replay.diagnosis import Band
from audit.commands.replay.probes import ProbeResult
from audit.commands.replay.run import Replay
from audit.commands.replay.trial import Fate
from audit.delivery.decisions import Arrival, Decision
from audit.home.policy_file import policy_toml
from audit.model.audit import Audit
from audit.model.policy import Flag, ReasonCount
from audit.render.document import Json, frame_json, iso, room_key_json
from audit.render.entries import KEEP_WANTED
from audit.render.page import Block, Entry, Page, Section, Table
from audit.render.summary import coverage_section, title_for
from audit.text.phrases import clip, count, moment, share, span

_MOST_COSTS = 5
_QUOTE_LENGTH = 90
_FLAGS = {
    "never-fires": "never fires on this history, so it is untested.",
    "blocks-everything": "stops every card that reaches it.",
    "bypasses-everything": "covers every card, so no other rule ever applies.",
}


def replay_page(replay: Replay) -> Page:
    audit, trial = replay.audit, replay.trial
    costs: dict[tuple[str, str, bool], list[Fate]] = defaultdict(list)
    for fate in sorted((it for it in trial.fates if it.outcome in ("lost", "delayed")), key=_gravity):
        costs[fate.alarm.condition.id, fate.outcome, fate.alarm.is_act].append(fate)
    never_folded = sum(outcome == "lost" and is_act for _, outcome, is_act in costs)
    sections = [
        Section("Alarms lost or delayed", [_cost(it, audit) for it in costs.values()], max(_MOST_COSTS, never_folded)),
        Section("Known-bad cards that it holds up", _probes(replay)),
        Section("The changes that matter", _changes(replay)),
        Section("Rules to look at", [flag_sentence(flag) for flag in replay.flags]),
        Section("What the policy does", reasons_table(replay.reasons)),
        Section("Condition sizes", _sizes(replay) if trial.policy.rollup_after is not None else []),
        coverage_section(audit),
    ]
    return Page(title_for("Replay", audit), _answer(replay), sections)


def decision_lines(replay: Replay) -> Iterator[str]:
    window = replay.audit.window
    for arrival, decision in zip(replay.arrivals, replay.trial.decisions, strict=True):
        card, (reason, at) = arrival.judged.card, decision
        fate = f"held {span(at - card.at)}" if at and at > card.at else decision.fate(card.at)
        quote = clip(readable(card.quote, card.body), 60)
        yield f"{moment(card.at, window):>12}  {arrival.condition}  {fate:11} {reason.key:11}  {quote}"


def replay_json(replay: Replay) -> Json:
    audit, trial, before = replay.audit, replay.trial, replay.interruptions_before
    return frame_json(audit) | {
        "headline": " ".join(_answer(replay)),
        "recommended": replay.recommended,
        "policy": asdict(trial.policy),
        "policy_toml": policy_toml(trial.policy),
        "interruptions": {"before": before, "after": trial.interruptions, "removed": before - trial.interruptions},
        "act_episodes": _outcomes(replay, is_act=True),
        "doubtful_episodes": _outcomes(replay, is_act=False),
        "flags": [flag._asdict() for flag in replay.flags],
        "reasons": [it._asdict() for it in replay.reasons],
        "probes": [_probe_json(probe, audit) for probe in trial.probes],
        "condition_sizes": [band._asdict() for band in replay.sizes],
        "rollup_threshold": replay.rollup_threshold,
        "episodes": (_fate_json(fate, audit) for fate in trial.fates),
        "briefs": (brief_json(brief, audit.window) for brief in replay.briefs),
        "cards": (_decision_json(*decided, audit) for decided in zip(replay.arrivals, trial.decisions, strict=True)),
    }


def _answer(replay: Replay) -> list[str]:
    before, after = replay.interruptions_before, replay.trial.interruptions
    if not before:
        return ["There are no cards in this period, so there is nothing to replay."]
    if replay.recommended and not replay.trial.policy.rules:
        return [f"No rule can safely remove any of the {count(before, 'interruption')}."]
    which = "The recommended policy" if replay.recommended else "This policy"
    removed = (
        f"{which} removes {before - after:,} of {count(before, 'interruption')} ({share(before - after, before)})."
    )
    sentences = [removed, _cost_sentence(replay, is_act=True), _cost_sentence(replay, is_act=False)]
    probes = replay.trial.probes
    if silenced := sum(probe.delay is None for probe in probes):
        sentences.append(f"It silences {silenced} of {len(probes)} known-bad cards.")
    elif probes:
        sentences.append(f"All {len(probes)} known-bad cards that were injected get through.")
    covered = replay.audit.coverage
    if covered.graded < covered.cards:
        sentences.append(f"{count(covered.cards - covered.graded, 'card')} had no grade, so it may lose more.")
    return list(filter(None, sentences))


def _cost_sentence(replay: Replay, *, is_act: bool) -> str:
    outcomes = _outcomes(replay, is_act=is_act)
    total, lost, delayed, longest = (outcomes[key] for key in ("total", "lost", "delayed", "longest_delay_seconds"))
    if not is_act and not (lost or delayed):
        return ""
    if not total:
        return "This history holds no act episode to lose."
    episodes = count(total, "act episode") if is_act else f"{total:,} that may be act"
    sentence = f"It {'also ' * (not is_act)}loses {lost or 'none'} of {episodes} and delays {delayed or 'none'}"
    sentence += f", by up to {span(longest)}" * bool(delayed)
    folded = outcomes["already_open"]
    return f"{sentence}; {folded:,} came back while you still knew the fault as open." if folded else f"{sentence}."


def _outcomes(replay: Replay, *, is_act: bool) -> dict[str, int]:
    fates = [fate for fate in replay.trial.fates if fate.alarm.is_act == is_act]
    outcomes = Counter(fate.outcome.replace("-", "_") for fate in fates)
    return {
        "total": len(fates),
        **{key: outcomes[key] for key in ("on_time", "already_open", "delayed", "lost")},
        "longest_delay_seconds": max((fate.delay or 0 for fate in fates), default=0),
    }


def _gravity(fate: Fate) -> tuple[bool, bool, int]:
    return not fate.alarm.is_act, fate.delay is not None, -(fate.delay or 0)


def _cost(alike: Sequence[Fate], audit: Audit) -> Entry:
    """One condition's episodes that met the same end, the worst first."""
    fate = alike[0]
    alarm, card = fate.alarm, fate.alarm.first.card
    cost = "lost" if fate.delay is None else f"delayed {span(fate.delay)}"
    others = f" and {count(len(alike) - 1, 'other episode')}" if alike[1:] else ""
    return Entry(
        title=alarm.condition.title,
        tag=cost if alarm.is_act else f"{cost}, may be act",
        tone="doubt" if not alarm.is_act else "alarm" if fate.delay is None else "noise",
        facts=f"{moment(card.at, audit.window)}{others} · {fate.reason.words} · id {alarm.condition.id}",
        link=audit.link(card),
    )


def _changes(replay: Replay) -> list[Block]:
    blocks: list[Block] = [
        Entry(
            title=f"{brief.source.name}: {HEADINGS[brief.lead.kind].lower()}",
            facts=brief.lead.problem,
            quote=clip(readable(brief.lead.samples[0].fault or brief.lead.samples[0].text), _QUOTE_LENGTH),
            step=f"`forum-audit ask {brief.lead.conditions[0]} --fix`",
        )
        for brief in replay.leading
    ]
    if rest := len(replay.briefs) - len(blocks):
        blocks.append(f"--json has the briefs for {count(rest, 'more source')}.")
    if any(brief.lead.kind == "silence" for brief in replay.leading):
        blocks.append(KEEP_WANTED)
    return blocks


def flag_sentence(flag: Flag) -> str:
    if flag.entry:
        return f"The do-not-silence entry “{clip(flag.entry, 60)}” matches no card. Check its spelling."
    return f"`{flag.rule}` {_FLAGS[flag.kind]}"


def reasons_table(reasons: Sequence[ReasonCount]) -> list[Block]:
    cards = sum(it.cards for it in reasons)
    rows = [(it.decision, it.words, it.cards, share(it.cards, cards)) for it in reasons]
    return [Table(("Decision", "Reason", "Cards", "Share"), rows)] if rows else []


def _probes(replay: Replay) -> list[Block]:
    probes, window = [it for it in replay.trial.probes if it.delay != 0], replay.audit.window
    if not probes:
        return []
    rows = [
        (_probe_result(it), it.judged.grade, moment(it.judged.card.at, window), clip(it.judged.card.text, 44))
        for it in probes
    ]
    where = f"As if {probes[0].judged.card.source.name} had sent them after its busiest day."
    return [where, Table(("Result", "Read as", "At", "Card"), rows)]


def _probe_result(probe: ProbeResult) -> str:
    if probe.delay is None:
        return "SILENCED"
    return f"paged after {span(probe.delay)}"


def _sizes(replay: Replay) -> list[Block]:
    if not replay.sizes:
        return []
    rows = [(_band(band), band.conditions, band.cards) for band in replay.sizes]
    blocks: list[Block] = [Table(("Cards in a condition", "Conditions", "Cards"), rows)]
    if threshold := replay.rollup_threshold:
        blocks.append(
            f"Among the smaller sizes, the widest jump comes after {threshold}: try --rollup-after {threshold}."
        )
    return blocks


def _band(band: Band) -> str:
    if band.most is None:
        return f"{band.least:,} or more"
    return f"{band.least} to {band.most}" if band.most > band.least else str(band.least)


def _probe_json(probe: ProbeResult, audit: Audit) -> Json:
    return {
        "text": probe.judged.card.text,
        "grade": probe.judged.grade,
        "at": iso(probe.judged.card.at, audit.window),
        "paged": probe.delay is not None,
        "delay_seconds": probe.delay,
        "reason": probe.decision.reason.key,
    }


def _fate_json(fate: Fate, audit: Audit) -> Json:
    alarm = fate.alarm
    return {
        "condition": alarm.condition.id,
        "title": alarm.condition.title,
        "act": alarm.is_act,
        "at": iso(alarm.first.card.at, audit.window),
        "outcome": fate.outcome,
        "delay_seconds": fate.delay,
        "reason": fate.reason.key,
        "link": audit.link(alarm.first.card),
    }


def _decision_json(arrival: Arrival, decision: Decision, audit: Audit) -> Json:
    card = arrival.judged.card
    return room_key_json(card.room) | {
        "message_ids": card.message_ids,
        "at": iso(card.at, audit.window),
        "condition": arrival.condition,
        "grade": arrival.judged.grade,
        "decision": decision.fate(card.at),
        "reason": decision.reason.key,
        "delivered_at": iso(decision.delivered_at, audit.window),
    }
