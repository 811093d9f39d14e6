"""CPU seconds of the first `ask` on an archive that nothing has graded: the sample, and templated fleets.

python benchmarks/first_ask.py
"""

import json
import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from noisy_fleet import fill, templated

from audit.home.workspace import Workspace
from audit.sources.sample import load_sample


def sample(home: Path) -> None:
    with Workspace(home).archive() as archive:
        load_sample(archive)


def measure(label: str, furnish: Callable[[Path], None], *question: str) -> None:
    with TemporaryDirectory() as folder:
        furnish(Path(folder))
        before = os.times()
        command = [sys.executable, "-m", "audit", "--home", folder, "ask", *question, "--offline", "--json"]
        output = subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout
        after = os.times()
    seconds = after.children_user + after.children_system - before.children_user - before.children_system
    print(f"{label}: {seconds:.1f} s, {json.loads(output)['open']['ungraded']:,} cards left", flush=True)


if __name__ == "__main__":
    measure("Sample, ask", sample)
    measure("Sample, ask --last", sample, "--last")
    for count in (10_000, 100_000):
        measure(f"{count:,} templated, ask", lambda home, count=count: fill(home, templated(count), count))
