"""What `replay` adds to an audit of 100,000 cards, in processor time.

python benchmarks/replay_speed.py
"""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

from noisy_fleet import fill, templated

from audit.commands.replay.diagnosis import rollup_threshold
from audit.commands.replay.probes import read_probes
from audit.commands.replay.recommend import recommend
from audit.commands.replay.trial import Bench
from audit.home.query import Query
from audit.home.workspace import Workspace
from audit.judge.lazy import LazyJudge
from audit.model.policy import Policy
from audit.pipeline import run_audit

CARDS = 100_000
EVERY_RULE = Policy(("node-07",), "watch", 3, 20, (1, 6, 24), 10, 5, 50, "22:00-08:00")


def timed(label, work):
    start = time.process_time()
    result = work()
    print(f"{label:24}{time.process_time() - start:6.1f} s", flush=True)
    return result


def main() -> None:
    with TemporaryDirectory() as folder:
        workspace = Workspace(Path(folder))
        fill(workspace.home, templated(CARDS), CARDS)
        audit = run_audit(workspace, Query(offline=True))
        probes = read_probes(LazyJudge(workspace.model_dir, workspace.progress))
        bench = timed("Preparing the history", lambda: Bench(audit, probes, workspace.thresholds))
    timed("One policy, every rule", lambda: bench.run(EVERY_RULE))
    timed("The recommendation", lambda: recommend(bench, Policy(), rollup_threshold(audit.conditions)))


if __name__ == "__main__":
    main()
