"""Scores the embedded judge beside a keyword baseline: `python -m training.score [CARDS.jsonl]...`.

Each line needs `text` and `grade`, and may have `also_ok`, `claimed` and `lang`. With no file, the corpus's dev split
is scored.
"""

import time
from collections.abc import Iterable
from pathlib import Path

import click

from audit.judge import CALIBRATION, WEIGHTS, version
from audit.judge.embedded import EmbeddedJudge
from audit.judge.texts import Graded, Reader, grade_texts
from training import corpus
from training.baseline import KeywordJudge

_HARMLESS = {"fyi", "resolved"}


def share(flags: Iterable[bool]) -> str:
    found = list(flags)
    return f"{sum(found) / len(found):.1%} ({sum(found)}/{len(found)})" if found else "no cases"


def figures(rows: list[dict], graded: list[Graded]) -> dict[str, str]:
    """A call is right when it is the label or one of `also_ok`, and sure when its verdict is not `unsure`."""
    pairs = list(zip(rows, graded, strict=True))
    acts = [(row, call) for row, call in pairs if row["grade"] == "act"]
    harmless = [call for row, call in pairs if _fair(row) <= _HARMLESS]
    foreign = [(row, call) for row, call in pairs if row.get("lang", "en") != "en"]
    return {
        "Accuracy": share(call.grade in _fair(row) for row, call in pairs),
        "  not in English": share(call.grade in _fair(row) for row, call in foreign),
        "  where sure": share(call.grade in _fair(row) for row, call in pairs if _sure(call)),
        "act found": share(call.grade == "act" for _, call in acts),
        "act buried": share(_sure(call) and call.grade in _HARMLESS - _fair(row) for row, call in acts),
        "Harmless called act": share(call.grade == "act" for call in harmless),
        "Unsure": share(not _sure(call) for call in graded),
        "Claimed urgency read right": share(row["claimed"] == call.claimed for row, call in pairs if "claimed" in row),
    }


def _fair(row: dict) -> set[str]:
    return {row["grade"], *row.get("also_ok", ())}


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
@click.option("--calibration", type=click.Path(exists=True, dir_okay=False, path_type=Path), default=CALIBRATION)
def main(files: tuple[Path, ...], weights: Path, calibration: Path) -> None:
    sets = {path.name: corpus.read_rows(path) for path in files} or {
        f"dev split, {kind}": [row for row in corpus.dev_rows() if row["file"].startswith(corpus.AGENT_FILES) == agent]
        for kind, agent in (("short", False), ("agents'", True))
    }
    judge = EmbeddedJudge(weights=weights, calibration=calibration)
    for name, rows in sets.items():
        if not rows or not all("text" in row and "grade" in row for row in rows):
            raise click.ClickException(f"{name} needs at least one line, and `text` and `grade` on every line.")
        ours, keywords = _run(rows, judge), _run(rows, KeywordJudge())
        click.echo(f"\n{f'{name}, {len(rows)} cards':<42}{f'judge {version(weights, calibration)}':<22}keywords")
        for label, figure in ours.items():
            click.echo(f"{label:<42}{figure:<22}{keywords[label]}")


if __name__ == "__main__":
    main()
