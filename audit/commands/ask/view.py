"""The answer to "was this urgency right?", with whatever is worse."""

from collections.abc import Iterator

from audit.adjudication.describe import MEANING, can_be_reframed, quote_from, title_of
from audit.adjudication.verdicts import condition_of
from audit.cards.telling import readable
from audit.commands.ask.answer import Answer, Matches
from audit.commands.ask.overview_view import needs_entries, open_json
from audit.judge.texts import Graded
from audit.model.cards import FITTING_CLAIM, GRADES, READERS, Claim, Grade, Verdict
from audit.render.document import FORMAT, Json, card_json, condition_json, iso
from audit.render.entries import ending_phrase, when_phrase
from audit.render.page import Facts, Page, Section, Table
from audit.render.wrap import shortened
from audit.text.phrases import count, moment, span

_QUOTE_WIDTH, _REASON_WIDTH, _MATCH_WIDTH = 130, 240, 84
_LAST_ROW, _MOST_DOUBTS = 19, 3


def answer_page(answer: Answer) -> Page:
    judged, condition, card = answer.judged, answer.condition, answer.judged.card
    quote = condition.quote if judged is condition.lead else quote_from(card, judged.grade)
    # A condition's reason opens with its verdict, which the answer has given already.
    reason = condition.reason.partition(". ")[2] if answer.is_in_doubt else judged.reason
    step = _next_step(answer)
    where = f"{shortened(card.source.name, 40)} in {shortened(answer.room, 26)}{' (deleted since)' * card.deleted}"
    facts = {
        "Card": " ".join(filter(None, (where, answer.link))),
        "Quote": _quoted(quote, card.body),
        "Judge": shortened(reason, _REASON_WIDTH) or _judge(judged.judge, judged.confidence, judged.plausible),
        "History": " ".join(_history(answer)),
        "Seen": _seen(answer),
        "Next": step,
        "Framing": "" if step else _framing(card.claimed, judged.grade, judged.verdict),
        "Disagree": f"`forum-audit rule {condition.id} {'fyi' if judged.grade == 'act' else 'act'}`",
    }
    verdict = _verdict(card.claimed, judged.grade, judged.plausible, judged.verdict)
    gaps = dict.fromkeys(gap.reason for gap in (*answer.gaps, *answer.now.gaps))
    heading = "Also open, worst first" if answer.also_open else "Worse, and open now"
    doubts = () if answer.worse else answer.maybe_worse
    sections = [
        Section("", [Facts(facts), *gaps]),
        Section(heading, needs_entries([*answer.worse, *answer.also_open], answer.now), ends_by=_LAST_ROW),
        Section("In doubt, and may be worse", needs_entries(doubts, answer.now), _MOST_DOUBTS, _LAST_ROW),
    ]
    return Page("", [verdict, _interruption(answer), _worse_sentence(answer)], sections)


def _next_step(answer: Answer) -> str:
    if answer.is_open or answer.is_in_doubt or not can_be_reframed(answer.judged.card):
        return answer.condition.next_step
    return answer.gone_quiet.next_step if answer.gone_quiet else ""


def _quoted(line: str, text: str) -> str:
    return f"“{shortened(readable(line, text), _QUOTE_WIDTH)}”"


def answer_json(answer: Answer) -> Json:
    judged, episode = answer.judged, answer.episode
    card = card_json(judged, answer.window) | {
        "quote": quote_from(judged.card, judged.grade),
        "link": answer.link,
        "answered": episode.answered if episode else None,
        "fitting_claim": judged.grade and FITTING_CLAIM[judged.grade],
    }
    gaps = [gap._asdict() for gap in answer.gaps]
    condition, still_open = condition_json(answer.condition, answer.window), open_json(answer.now)
    still_open["worse"] = [it.id for it in answer.worse]
    return {"format": FORMAT, "card": card, "condition": condition, "gaps": gaps, "open": still_open}


def pasted_page(graded: Graded, text: str = "") -> Page:
    facts = {
        "Quote": _quoted(graded.quote, text),
        "Judge": _judge(graded.judge, graded.confidence, graded.plausible),
        "History": "Unknown: it is graded from its text alone. `forum-audit ask` says what else is open.",
        "Framing": _framing(graded.claimed, graded.grade, graded.verdict),
    }
    if graded.grade == "act":
        interruption = "It deserved to interrupt, unless it repeats an alarm that you already had."
    else:
        interruption = "It may have deserved to interrupt." if "act" in graded.plausible else _UNDESERVED
    verdict = _verdict(graded.claimed, graded.grade, graded.plausible, graded.verdict)
    return Page("", [verdict, interruption], [Section("", [Facts(facts)])])


def pasted_json(text: str, graded: Graded | None) -> Json:
    keys = ("claimed", "grade", "confidence", "verdict", "quote", "judge")
    card = {key: graded and getattr(graded, key) for key in keys}
    deserved = False if graded and "act" not in graded.plausible else None
    return {"format": FORMAT, "card": {"text": text, **card, "deserved": deserved}, "condition": None}


def matches_page(matches: Matches) -> Page:
    audit = matches.now.audit
    rows = [
        (
            condition_of(card),
            cards,
            moment(card.at, matches.window),
            shortened(title_of(card, card.reading.grade if card.reading else None), _MATCH_WIDTH),
        )
        for card, cards in matches.cards
    ]
    shown = f" These are the latest {len(rows)}." if matches.total > len(rows) else ""
    lead = f"{count(matches.total, 'condition')} match. Ask again with an id, or with more words.{shown}"
    last_row = _LAST_ROW + 2 * len(rows)
    sections = [
        Section("", [Table(("Id", "Cards", "Last", "Card"), rows), *(gap.reason for gap in matches.now.gaps)]),
        Section("Open now", needs_entries(audit.needs, matches.now), ends_by=last_row),
        Section("In doubt", needs_entries(audit.doubts, matches.now), _MOST_DOUBTS, last_row),
    ]
    return Page("", [lead], sections)


def matches_json(matches: Matches) -> Json:
    listed = [
        {"condition": condition_of(card), "count": cards, "last": iso(card.at, matches.window), "quote": card.quote}
        for card, cards in matches.cards
    ]
    return {"format": FORMAT, "card": None, "condition": None, "matches": listed, "open": open_json(matches.now)}


_UNDESERVED = "It did not deserve to interrupt."


def _verdict(claimed: Claim, grade: Grade | None, plausible: frozenset[Grade], verdict: Verdict | None) -> str:
    if grade is None or verdict is None:
        return f"Not graded: it was framed {claimed}, and no judge could read it."
    if verdict == "unsure":
        others = " or ".join(other for other in GRADES if other in plausible - {grade})
        return f"Unsure: framed {claimed}; it reads as {grade}, but could be {others}."
    return f"{verdict.capitalize()}: framed {claimed}, graded {grade} ({MEANING[grade]})."


def _interruption(answer: Answer) -> str:
    judged = answer.judged
    local = answer.window.local(judged.card.at)
    when = f"at {local:%H:%M} on {local:%a} {local.day} {local:%b %Y} ({answer.window.zone.key})"
    if judged.may_have_deserved:
        return f"It may have deserved to interrupt {when}."
    if judged.deserved:
        return f"It deserved to interrupt {when}."
    repeat = ": it repeated a real alarm and added nothing" if judged.grade == "act" else ""
    return f"It did not deserve to interrupt {when}{repeat}."


def _worse_sentence(answer: Answer) -> str:
    if worse := len(answer.worse):
        return f"{'Something worse is' if worse == 1 else f'{worse:,} worse things are'} open: see below."
    if answer.maybe_worse:
        return "Something worse may be open: see below."
    return "Nothing worse is known, but not all was read." if answer.now.gaps else "Nothing worse is open."


def _judge(judge: str | None, confidence: float | None, plausible: frozenset[Grade]) -> str:
    """A percentage beside a doubt would read as a contradiction."""
    if judge == "format":
        return "The sender's own status field says that it is over."
    return (
        f"{judge}, {min(confidence, 0.99):.0%} confident"
        if confidence and judge in READERS and len(plausible) == 1
        else judge or ""
    )


def _history(answer: Answer) -> Iterator[str]:
    condition = answer.condition
    first, last = condition.cards[0].card.at, condition.cards[-1].card.at
    if len(condition.cards) == 1:
        held = answer.now.audit.coverage.reach[answer.judged.card.chat_id]
        since = min(first, max(answer.window.since, held.since or 0))
        yield f"The only such card in {span(max(answer.as_of, last) - since)}."
    else:
        several = len(condition.episodes) > 1
        yield f"{when_phrase(condition.cards, answer.window)}{f', in {len(condition.episodes):,} episodes' * several}."
    if (episode := answer.episode) and episode.ended_at is None:
        yield f"Open since {moment(episode.started_at, answer.window)}."
    elif episode:
        yield f"This episode: {ending_phrase(episode, answer.window)}."
    if condition.movement:
        yield f"Its figures moved from {condition.movement.start} to {condition.movement.end}."
    elif condition.state == "frozen":
        yield "No figure has moved."
    if answer.gone_quiet:
        yield "It has gone quiet."


def _seen(answer: Answer) -> str:
    read = {
        True: f"Unread as of {moment(answer.as_of, answer.window)}",
        False: "Passed by the watermark, but not surely read",
        None: "Read state unknown",
    }[answer.judged.unread]
    if answer.episode is None:
        return f"{read}."
    return f"{read}; {'answered' if answer.episode.answered else 'not answered'}."


def _framing(claimed: Claim, grade: Grade | None, verdict: Verdict | None) -> str:
    if grade is None:
        return ""
    if verdict == "right":
        return f"Keep it {claimed}."
    return f"It should {'probably ' * (verdict == 'unsure')}be framed {FITTING_CLAIM[grade]}."
