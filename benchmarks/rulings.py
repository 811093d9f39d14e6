"""The processor time of one more ruling, and of a report, among many rulings.

    python benchmarks/rulings.py [RULINGS]...

Every card is given the same reading, so that no time goes to the judge.
"""

import sys
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from noisy_fleet import BOTS, CHAT, END, fill

from audit.cards.reader import read_messages
from audit.commands.rule.book import Book
from audit.conditions.readings import grade_cards
from audit.home.query import Query
from audit.home.workspace import Workspace
from audit.model.cards import Reading
from audit.model.time import Window
from audit.pipeline import Auditor, auditing, run_audit
from audit.progress import Progress


def name(number: int) -> str:
    return str(number).translate(str.maketrans("0123456789", "ghijklmnop"))


SHAPES: dict[str, Callable[[int], str]] = {
    "a condition each": lambda n: f"[shop {name(n)}] [🔴 Down] connection refused",
    "one wording": lambda n: f"[shop] [🔴 Down] timeout of {5000 + n}ms exceeded",
    "one condition": lambda n: f"[shop] [🔴 Down] the {name(n)} service refused",
}


class Alarmist:
    def read(self, bodies: list[str]) -> list[Reading]:
        return [Reading("act", 0.99, frozenset({"act"}), danger=0.99)] * len(bodies)


def rule_on_each_card(auditor: Auditor) -> None:
    archive, window = auditor.archive, Window(0, END, auditor.workspace.zone())
    read_messages(archive, auditor.workspace.config, 0, END, Progress())
    grade_cards(archive, Alarmist(), 0, END, Progress())
    auditor.prepare(window)
    book = Book(auditor.workspace, archive)
    book.add([replace(book.draft([card], "fyi", None), at=card.at) for card in archive.cards.between(0, END)])


def one_more(workspace: Workspace) -> None:
    with workspace.archive() as archive:
        book = Book(workspace, archive)
        book.listing(book.rule([f"https://t.me/c/{str(CHAT)[4:].lstrip('0')}/100"], "watch", None))


def main(sizes: list[int]) -> None:
    for shape, text in SHAPES.items():
        for size in sizes:
            with TemporaryDirectory() as folder:
                workspace, query = Workspace(Path(folder)), Query(offline=True)
                fill(workspace.home, ((BOTS[0], text(n)) for n in range(size)), size)
                with auditing(workspace, query) as auditor:
                    rule_on_each_card(auditor)
                start = time.process_time()
                one_more(workspace)
                ruled = time.process_time()
                run_audit(workspace, query)
                reported = time.process_time()
            print(f"{shape:18}{size:6,} rulings: rule {ruled - start:5.2f} s, report {reported - ruled:5.2f} s")


if __name__ == "__main__":
    main(list(map(int, sys.argv[1:])) or [1000, 2000])
