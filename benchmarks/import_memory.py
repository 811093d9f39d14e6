"""Peak memory and time of `import` on a generated forum export: python benchmarks/import_memory.py [MEGABYTES]"""

import json
import resource
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

TOPICS = 50
FIRST_SECOND = 1_767_225_600


def entry(id: int) -> dict[str, object]:
    head = {"id": id, "date": "2026-01-01T00:00:00", "date_unixtime": str(FIRST_SECOND + 15 * id)}
    if id <= TOPICS + 1:
        return head | {"type": "service", "actor_id": "user1", "action": "topic_created", "title": f"Room {id}"}
    text = f"✅ Sync {id % 200} copied {id % 977} rows in {id % 59} s. Every checksum matches, and the queue is empty."
    return head | {
        "type": "message",
        "from": f"Bot {id % 20}",
        "from_id": f"user{100 + id % 20}",
        "reply_to_message_id": id - 1 if id % 10 == 0 else 2 + id % TOPICS,
        "text": text,
        "text_entities": [{"type": "plain", "text": text}],
    }


def write_export(path: Path, size: int) -> None:
    with path.open("wb") as file:
        file.write(b'{"name": "Fleet", "type": "private_supergroup", "id": 1, "messages": [')
        id = 2
        while file.tell() < size:
            file.write((b"," if id > 2 else b"") + json.dumps(entry(id), ensure_ascii=False).encode())
            id += 1
        file.write(b"]}")


def main(megabytes: int) -> None:
    with TemporaryDirectory() as folder:
        export = Path(folder, "result.json")
        write_export(export, megabytes * 2**20)
        started = time.perf_counter()
        command = [sys.executable, "-m", "audit", "--home", folder, "import", str(export), "--json"]
        messages = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)["new"]
        seconds = time.perf_counter() - started
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    peak = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    cpu = usage.ru_utime + usage.ru_stime
    print(f"{megabytes:,} MB, {messages:,} messages: peak memory {peak:.0f} MB, {seconds:.0f} s ({cpu:.0f} s of CPU)")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1024)
