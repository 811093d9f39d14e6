"""How much processor time the whole `report --offline` takes, beside Drain3 merely grouping the same texts.

pip install '.[bench]'
python benchmarks/speed.py [--large]
"""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from drain3 import TemplateMiner
from drain3.template_miner_config import TemplateMinerConfig
from noisy_fleet import all_different, fill, long_winded, templated


def timed(*arguments: object) -> tuple[float, float]:
    """Processor seconds, summed over the cores, and peak megabytes of one run of the command line."""
    process = subprocess.Popen([sys.executable, "-m", "audit", *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"forum-audit {arguments} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def drain3_seconds(count: int) -> float:
    texts = [text for _, text in templated(count)]
    miner = TemplateMiner(config=TemplateMinerConfig())
    start = time.process_time()
    for text in texts:
        miner.add_log_message(text)
    return time.process_time() - start


def report(label: str, cards, count: int, unit: tuple[float, str] | None = None) -> float:
    """Print the first and the repeated run, as multiples of `unit` too. Returns the first run's seconds."""
    with TemporaryDirectory() as folder:
        home = Path(folder)
        fill(home, cards(count), count)
        runs = {name: timed("--home", home, "report", "--offline") for name in ("first", "repeated")}
        runs["ask --last"] = timed("--home", home, "ask", "--last", "--offline")
        with next(home.glob("reports/*.json")).open() as file:
            conditions = sum(line.startswith('    {"id"') for line in file)
    print(f"{label}: {count:,} messages, {conditions:,} conditions")
    for name, (seconds, megabytes) in runs.items():
        ratio = f"  {seconds / unit[0]:5.1f} × {unit[1]}" if unit and name != "ask --last" else ""
        print(f"  {name:11}{seconds:7.2f} s {megabytes:6.0f} MB{ratio}", flush=True)
    return runs["first"][0]


def main() -> None:
    print(f"--help: {min(timed('--help')[0] for _ in range(5)):.2f} s (best of 5)")
    drain3 = sorted(drain3_seconds(100_000) for _ in range(3))[1]
    print(f"Drain3: {drain3:.2f} s (median of 3)")
    base = report("Templated", templated, 100_000, (drain3, "Drain3"))
    report("As agents write", long_winded, 1_000)
    if "--large" in sys.argv:
        report("Templated", templated, 1_000_000, (base, "the first run at 100,000"))
        base = report("All worded differently", all_different, 5_000)
        report("All worded differently", all_different, 20_000, (base, "the first run at 5,000"))


if __name__ == "__main__":
    main()
