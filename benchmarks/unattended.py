"""What a scheduler pays for `gate` and for an idle `watch`, in processor time of whole, cold processes.

python benchmarks/unattended.py gate
python benchmarks/unattended.py watch [HOME]

A HOME keeps the 100,000-message archive between runs.
"""

import json
import resource
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from noisy_fleet import fill, templated

from audit.commands.gate.books import file_card
from audit.delivery.ledger import gate_workspace
from audit.home.workspace import Workspace
from audit.model.time import DAY, MINUTE

MESSAGES, RUNS, AT_ONCE = 100_000, 5, 20
REPORT = "The nightly backup finished successfully, with {} files copied."
BROKEN = "The backup did not run. The last good snapshot is 9 days old."


def run(home: Path, *arguments: str, card: str = "") -> dict:
    command = [sys.executable, "-m", "audit", "--home", str(home), *arguments, "--json"]
    return json.loads(subprocess.run(command, input=card, capture_output=True, text=True, check=True).stdout)


def timed(home: Path, *arguments: str, card: str = "") -> float:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    answer = run(home, *arguments, card=card)
    if failure := answer.get("error") or answer.get("failure"):
        sys.exit(failure)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def show(label: str, seconds: list[float]) -> None:
    print(f"{label:44}{median(seconds):6.2f} s (of {len(seconds)}, at most {max(seconds):.2f})", flush=True)


def gate(home: Path) -> None:
    def call(source: str, card: str) -> float:
        return timed(home, "gate", "--source", source, "--timeout", "600", card=card)

    call("warm-up", REPORT.format(0))
    show("A new card", [call(f"job {n}", REPORT.format(n + 1)) for n in range(RUNS)])
    show("A text that it has read", [call("job 0", REPORT.format(1)) for _ in range(RUNS)])

    now = int(time.time())
    with gate_workspace(Workspace(home)).archive() as ledger:
        for at in range(now - 28 * DAY, now, 5 * MINUTE):
            file_card(ledger, "busy", REPORT.format(at % 7), at)
    call("busy", REPORT.format(0))
    show("A new card, after one every 5 min for 28 d", [call("busy", REPORT.format(100 + n)) for n in range(RUNS)])

    with ThreadPoolExecutor(AT_ONCE) as pool:
        answers = pool.map(lambda _: run(home, "gate", "--source", "crowd", card=BROKEN), range(AT_ONCE))
    print(f"{AT_ONCE} at once: {dict(Counter(it['reason'] for it in answers))}")


def watch(home: Path) -> None:
    if not Workspace(home).archive_path.exists():
        fill(home, templated(MESSAGES), MESSAGES)
        show("The first tick, which grades everything", [timed(home, "watch", "--offline")])
    show("A tick with nothing new", [timed(home, "watch", "--offline") for _ in range(RUNS)])


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        {"gate": gate, "watch": watch}[sys.argv[1]](Path(sys.argv[2] if sys.argv[2:] else folder))
