"""An LLM that answers from a folder, so that a reader who sees no labels can answer the product's exact prompts.

    command = ["python3", "/PATH/TO/benchmarks/blind.py", "FOLDER", "serve", "SECONDS"]    under [llm] in audit.toml
    python benchmarks/blind.py FOLDER next [SECONDS]     claim a waiting prompt, and print its id and file
    python benchmarks/blind.py FOLDER answer ID < REPLY  hand in its answer

`serve` records a prompt that has no answer, and waits so long for one, since the next prompts depend on it. With
every answer in the folder, a run is played back at once.
"""

import hashlib
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path

CLAIM_SECONDS = 900
"""After this, a prompt is offered to another reader."""


def serve(folder: Path, seconds: str = "0") -> None:
    prompt = sys.stdin.buffer.read()
    id = hashlib.sha256(prompt).hexdigest()[:12]
    reply = folder / f"{id}.answer"
    if not reply.exists():
        write(folder / f"{id}.prompt", prompt)
    if not wait_for(reply.exists, float(seconds)):
        sys.exit(f"Prompt {id} has no answer in {folder}")
    sys.stdout.buffer.write(reply.read_bytes())


def next_prompt(folder: Path, seconds: str = "0") -> None:
    def claim() -> bool:
        for prompt in sorted(folder.glob("*.prompt"), key=os.path.getmtime):
            if not prompt.with_suffix(".answer").exists() and is_claimed_now(prompt.with_suffix(".claim")):
                print(prompt.stem, prompt)
                return True
        return False

    if not wait_for(claim, float(seconds)):
        sys.exit("No prompt is waiting.")


def answer(folder: Path, id: str) -> None:
    if not (folder / f"{id}.prompt").exists():
        sys.exit(f"There is no prompt {id} in {folder}.")
    if not (reply := sys.stdin.buffer.read().strip()):
        sys.exit("Give the answer on standard input.")
    write(folder / f"{id}.answer", reply)


def is_claimed_now(claim: Path) -> bool:
    if claim.exists() and time.time() - claim.stat().st_mtime > CLAIM_SECONDS:
        claim.unlink(missing_ok=True)
    try:
        claim.touch(exist_ok=False)
    except FileExistsError:
        return False
    return True


def wait_for(done: Callable[[], bool], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not done():
        if time.monotonic() >= deadline:
            return False
        time.sleep(1)
    return True


def write(path: Path, content: bytes) -> None:
    """Another process may be waiting for the file, and must not see half of it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    part = path.with_suffix(f".{os.getpid()}")
    part.write_bytes(content)
    part.replace(path)


if __name__ == "__main__":
    steps: dict[str, Callable[..., None]] = {"serve": serve, "next": next_prompt, "answer": answer}
    if len(sys.argv) < 3 or sys.argv[2] not in steps:
        sys.exit(__doc__)
    steps[sys.argv[2]](Path(sys.argv[1]), *sys.argv[3:])
