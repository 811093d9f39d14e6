"""How many keys in `triage` it takes to clear "Needs you now" of false entries, in the largest of some labelled fleets.

    python benchmarks/triage.py FLEETS.jsonl

A line needs `repo` (the fleet), `runtime`, `job`, `at`, `text`, `grade` and `also_ok`, the other grades that are fair.
The owner is played by the labels of the cards on the screen. An entry is false if none of its cards may be `act`.
"""

import json
import sys
import time
from collections import defaultdict
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from audit.commands.triage.questions import TriageQuestion
from audit.commands.triage.session import Triage
from audit.home.query import Query
from audit.home.workspace import Workspace
from audit.model.cards import SEVERITY
from audit.model.conditions import Judged
from audit.model.history import Chat, Identity, Message, Reach, Sender, Topic

Row = dict[str, Any]
CHAT, BOT, ROOMS, KEYS = -1_000_000_000_001, 10, range(2, 8), 25


def fill(workspace: Workspace, rows: list[Row]) -> None:
    """One bot posts every job, and jobs share rooms. A message's id is its row's number, from 1."""
    jobs = list(dict.fromkeys(row["job"] for row in rows))
    with workspace.archive() as archive:
        archive.state.claim(Identity("sample", 1))
        archive.chats.put(Chat(CHAT, "Fleet", "supergroup", True, "sample"))
        archive.chats.set_reach(CHAT, Reach(0, rows[-1]["at"] + 60))
        archive.chats.put_topics(Topic(CHAT, room, f"Room {room}") for room in ROOMS)
        archive.senders.put([Sender(BOT, "Agent", "bot")], "sample")
        messages = (
            Message(CHAT, id, ROOMS[jobs.index(row["job"]) % len(ROOMS)], row["at"], BOT, as_sent(row))
            for id, row in enumerate(rows, 1)
        )
        archive.messages.put(messages, "sample")


def as_sent(row: Row) -> str:
    header = f"Cronjob Response: {row['job']}\n(job_id: {sha256(row['job'].encode()).hexdigest()[:12]})\n-------------"
    return f"{header}\n\n{row['text']}" if row["runtime"] == "hermes" else row["text"]


class Owner:
    def __init__(self, workspace: Workspace, rows: list[Row]) -> None:
        self.triage = Triage(workspace, Query(since="2000-01-01", offline=True))
        self._rows = rows

    def press(self, question: TriageQuestion) -> str:
        """The worst grade on the screen, unless a real fault there stands behind a false one."""
        lead = question.condition.lead
        shown = [it for it in (lead, question.typical, *question.others) if it]
        grade = max((self._label(it)["grade"] for it in shown), key=SEVERITY.__getitem__)
        if grade == "act" and not self._may_be_act(lead) and question.leaving():
            self.triage.split(question)
            return "not the same"
        self.triage.rule(question, "fyi" if grade == "resolved" else grade, None)
        return grade

    def standing(self) -> str:
        audit = self.triage.audit
        listed = [it for it in audit.conditions if it.needs_owner]
        false = sum(not any(map(self._may_be_act, it.cards)) for it in listed)
        buried = sum(self._label(it)["grade"] == "act" and it.plausible <= {"fyi", "resolved"} for it in audit.cards)
        return (
            f"{len(listed):3} listed, {false:2} false, {sum(it.in_doubt for it in audit.conditions):3} in doubt; "
            f"{audit.coverage.unsure:3} cards unsure, {buried} buried"
        )

    def _label(self, judged: Judged) -> Row:
        return self._rows[judged.card.message_ids[0] - 1]

    def _may_be_act(self, judged: Judged) -> bool:
        return "act" in (self._label(judged)["grade"], *self._label(judged)["also_ok"])


def main(path: Path) -> None:
    fleets = defaultdict(list)
    for row in map(json.loads, path.read_text("utf-8").splitlines()):
        fleets[row["repo"]].append(row)
    rows = sorted(max(fleets.values(), key=len), key=lambda row: row["at"])
    with TemporaryDirectory() as folder:
        workspace = Workspace(Path(folder))
        fill(workspace, rows)
        owner = Owner(workspace, rows)
        print(f"{f'{len(rows)} messages':24}{owner.standing()}")
        for number in range(1, KEYS + 1):
            if question := owner.triage.question:
                start = time.process_time()
                key = owner.press(question)
                print(f"{number:2} {key:12} {time.process_time() - start:5.2f} s {owner.standing()}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
