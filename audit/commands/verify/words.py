"""Whether a fix held, in a sentence or two."""

from audit.adjudication.describe import title_of
from audit.commands.verify.outcome import Verification
from audit.delivery.episodes import is_firing
from audit.model.review import FixOutcome
from audit.text.phrases import count, moment, span

_OPENINGS: dict[FixOutcome, str] = {
    "held": "Held:",
    "relapsed": "Relapsed",
    "replaced": "Replaced by another fault:",
    "cannot-tell": "Cannot tell:",
}


def answer_sentence(found: Verification) -> str:
    return f"{'Cannot tell yet:' if found.why == 'too-soon' else _OPENINGS[found.answer]} {finding(found)}"


def finding(found: Verification) -> str:
    """What follows the word for the answer."""
    window, (before, after), since = found.audit.window, found.deliveries, found.since_fix
    observed, needed = span(found.observed), span(found.needed)
    match found.why:
        case "gone":
            alive = f"The source delivered {count(found.after.runs, 'run')} since."
            return f"none in the {observed} since the fix, against {len(before):,} before. {alive}"
        case "reframed":
            return (
                f"it is no longer framed {before[-1].card.claimed}. It still arrives, with the right urgency: "
                f"{count(len(after), 'card')} since the fix."
            )
        case "came-back":
            first, last = after[0].card.at, after[-1].card.at
            more = f"{len(after):,} cards have come since the fix, the last on {moment(last, window)}."
            earned = " Each one earned its interruption." * all(judged.deserved for judged in after)
            relapsed = f"on {moment(first, window)}, {span(first - found.fixed_at)} after the fix."
            return f"{relapsed} {more}{earned}" if len(after) > 1 else relapsed
        case "doubtful":
            latest = (after or [it.cards[-1] for it in since.replacements] or list(since.doubts))[-1]
            return f"the judge is unsure whether this is a fault: “{title_of(latest.card, latest.grade)}”"
        case "new-fault":
            new = found.replacement or since.replacements[0].lead
            what = "this is new" if is_firing(new) else "its source now sends cards with nothing to say"
            return f"it has not come back, but {what}: “{title_of(new.card, new.grade)}”"
        case "other-fault":
            latest = since.older_faults[-1]
            return f"an older fault goes on, which may be this one or hide it: “{title_of(latest.card, latest.grade)}”"
        case "gap":
            return "messages since the fix may be missing from the archive. Pull again, or import a whole export."
        case "ungraded":
            return "the source's cards since the fix could not be graded. Run `forum-audit doctor`."
        case "no-baseline":
            return "it has no card before the fix to compare with. Check --fixed-at and --since."
        case "too-soon" if not found.observed:
            return (
                f"the archive holds nothing since the fix, and at its cadence it takes {needed} of quiet to know. "
                f"Pull, or import a new export, after {moment(found.fixed_at + found.needed, window)}."
            )
        case "too-soon":
            return (
                f"the archive holds {observed} since the fix, and at its cadence it takes {needed} of "
                f"quiet to know. Check again after {moment(found.fixed_at + found.needed, window)}."
            )
        case "source-silent":
            last = (since.signs_of_life or before)[-1].card.at
            return (
                f"nothing since {moment(max(last, found.fixed_at), window)} shows that its job runs, and a dead job "
                "looks the same as a fixed one. Check its own run log."
            )
