"""An unattended job that narrates its own tool trouble, or asks a question of an empty room."""

from collections import Counter
from collections.abc import Iterator

from audit.findings.case import Case, Harm, finding
from audit.model.audit import Finding
from audit.model.conditions import Judged
from audit.text.phrases import count, share


def _is_chatter(judged: Judged) -> bool:
    """Narration before a silence token is a silence leak, which has its own finding."""
    return judged.card.reading is not None and judged.card.reading.trait == "chatter" and judged.pattern != "narration"


def find(case: Case) -> Iterator[Finding]:
    local = case.audit.window.local
    for source, cards in case.noise_by_source.items():
        chatter = list(filter(_is_chatter, cards))
        if not chatter:
            continue
        runs, chatty = (Counter(local(judged.card.at).date() for judged in some) for some in (cards, chatter))
        worst = max(chatty, key=lambda day: (chatty[day], day))
        yield finding(
            "tool-chatter",
            chatter,
            Harm.NOISE,
            f"{source.name} narrated its own tools or asked a question in {len(chatter):,} of "
            f"{count(len(cards), 'delivered run')} ({share(len(chatter), len(cards))}); "
            f"the worst day was {worst.day} {worst:%b}, with {chatty[worst]} of {runs[worst]}.",
            "Tell it that nobody is there to answer: it should report the outcome, or fail in one plain line.",
            by_day=[{"day": day.isoformat(), "chatter": chatty[day], "runs": runs[day]} for day in sorted(runs)],
        )
