"""Scores the embedded judge beside a keyword baseline: `python -m training.score [CARDS.jsonl]...`.

Each line needs `text` and `grade`, and may have `claimed` and `lang`. With no file, the corpus's dev split is scored.
"""

import time
from collections.abc import Iterable
from pathlib import Path

import click

from audit.judge import WEIGHTS, version
from audit.judge.embedded import EmbeddedJudge
from audit.judge.texts import Graded, Reader, grade_texts
from training import corpus
from training.baseline import KeywordJudge

REAL_ACT_SHARE = 0.05


def share(flags: Iterable[bool]) -> str:
    found = list(flags)
    return f"{sum(found) / len(found):.1%} ({sum(found)}/{len(found)})" if found else "no cases"


def rare_precision(recall: float, false_alarms: float) -> float | None:
    """The precision of `act` calls if `act` cards were as rare as they really are. Unknown if there are no calls."""
    right, wrong = REAL_ACT_SHARE * recall, (1 - REAL_ACT_SHARE) * false_alarms
    return right / (right + wrong) if right + wrong else None


def figures(rows: list[dict], graded: list[Graded]) -> dict[str, str]:
    """A call is confident when its verdict is not `unsure`."""
    pairs = list(zip(rows, graded, strict=True))
    acts = [call for row, call in pairs if row["grade"] == "act"]
    others = [call for row, call in pairs if row["grade"] != "act"]
    hits, false_alarms = ([_sure(call) and call.grade == "act" for call in calls] for calls in (acts, others))
    rates = [sum(flags) / len(flags) for flags in (hits, false_alarms) if flags]
    precision = rare_precision(*rates) if acts and others else None
    return {
        "Accuracy": share(row["grade"] == call.grade for row, call in pairs),
        "  not in English": share(row["grade"] == call.grade for row, call in pairs if row.get("lang", "en") != "en"),
        "  where confident": share(row["grade"] == call.grade for row, call in pairs if _sure(call)),
        "act recall": share(call.grade == "act" for call in acts),
        "act confidently called fyi or resolved": share(_sure(c) and c.grade in ("fyi", "resolved") for c in acts),
        "Unsure": share(not _sure(call) for call in graded),
        "Confident act precision at 5% act": "no cases" if precision is None else f"{precision:.1%}",
        "  act confidently called act": share(hits),
        "  others confidently called act": share(false_alarms),
        "Claimed urgency read right": share(row["claimed"] == call.claimed for row, call in pairs if "claimed" in row),
        "Mean confidence": f"{sum(call.confidence for call in graded) / len(graded):.1%}",
    }


def _sure(call: Graded) -> bool:
    return call.verdict != "unsure"


def _run(rows: list[dict], judge: Reader) -> dict[str, str]:
    judge.read(["Load the model before the clock starts."])
    started = time.perf_counter()
    graded = grade_texts([row["text"] for row in rows], judge)
    return figures(rows, graded) | {"Cards/s": f"{len(rows) / (time.perf_counter() - started):,.0f}"}


@click.command(help=__doc__)
@click.argument("files", nargs=-1, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--weights", type=click.Path(exists=True, dir_okay=False, path_type=Path), default=WEIGHTS)
def main(files: tuple[Path, ...], weights: Path) -> None:
    sets = {path.name: corpus.read_rows(path) for path in files} or {"dev split": corpus.dev_rows()}
    judge = EmbeddedJudge(weights=weights)
    for name, rows in sets.items():
        if not rows or not all("text" in row and "grade" in row for row in rows):
            raise click.ClickException(f"{name} needs at least one line, and `text` and `grade` on every line.")
        ours, keywords = _run(rows, judge), _run(rows, KeywordJudge())
        click.echo(f"\n{f'{name}, {len(rows)} cards':<42}{f'judge {version(weights)}':<22}keywords")
        for label, figure in ours.items():
            click.echo(f"{label:<42}{figure:<22}{keywords[label]}")


if __name__ == "__main__":
    main()
