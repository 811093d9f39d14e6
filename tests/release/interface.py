"""What a program can see of forum-audit: flags, JSON shapes and the Python API."""

import inspect
import json
import re
import tempfile
import threading
from collections import defaultdict
from contextlib import contextmanager
from unittest.mock import patch

import click

import audit
from audit.cli import main
from tests.llm.server import LlmServer
from tests.release.old_home import DAY, FIXTURES, HOUR, NOW, OUTAGE, frozen, restore, run
from tests.telegram import Server

FRAMES = ("cards", "conditions", "rooms", "findings")
# Objects whose keys are data, such as a day or a judge's name.
_MAPS = re.compile(r"\.(judges|agreement|classes|claims(\.\*)?|by_day(\.\*)?)$")


def flags():
    context = click.Context(main, **main.context_settings)
    commands = {"": main} | {name: main.get_command(context, name) for name in main.list_commands(context)}
    return {name: dict(_parameters(command, context)) for name, command in commands.items()}


def _parameters(command, context):
    arguments = [it for it in command.params if isinstance(it, click.Argument)]
    for parameter in command.get_params(context):
        info = parameter.to_info_dict()
        facts = {key: info.get(key) for key in ("is_flag", "multiple", "nargs", "required")}
        facts["choices"] = list(info["type"].get("choices", ()))
        facts["default"] = info["default"] if isinstance(info["default"], str) else None
        names = [f"argument {arguments.index(parameter) + 1}"] if parameter in arguments else parameter.opts
        yield from ((name, facts) for name in names)


def api(home):
    full = audit.run(home=home, since="2026-11-01", until="2026-11-08", offline=True)
    empty = audit.Result(full.document | {name: [] for name in FRAMES})
    return {
        "names": audit.__all__,
        "signatures": {name: signature(getattr(audit, name)) for name in ("run", "Result")},
        "columns": {name: {key: str(it) for key, it in getattr(full, name).dtypes.items()} for name in FRAMES},
        "empty_columns": {name: list(getattr(empty, name)) for name in FRAMES},
    }


def signature(function):
    parameters = inspect.signature(function).parameters.values()
    return {it.name: [it.kind.name, "required" if it.default is it.empty else repr(it.default)] for it in parameters}


def shapes(folder):
    """For each way to call a command: every path in its JSON, with the types found there."""
    found = defaultdict(lambda: defaultdict(set))
    for drive in (_sample, _old_home, _account):
        for name, document in drive(folder / drive.__name__):
            _walk(document, "$", found[name])
    return {name: {path: sorted(types) for path, types in sorted(paths.items())} for name, paths in found.items()}


def _walk(value, path, found):
    """`$.a` is a key, `$.a[]` an item and `$.a.*` a map's value. A finding's keys depend on its kind."""
    found[path].add("null" if value is None else type(value).__name__)
    if isinstance(value, list):
        for item in value:
            _walk(item, f"{path}[{item['kind'] if path == '$.findings' else ''}]", found)
    elif isinstance(value, dict):
        for key, item in value.items():
            _walk(item, f"{path}.{'*' if _MAPS.search(path) else key}", found)


def _sample(folder):
    folder.mkdir()
    with patch.object(tempfile, "tempdir", str(folder)):
        yield "demo", run(folder / "unused", "demo", now=NOW + 24 * DAY)
    (home,) = folder.glob("forum-audit-demo-*")
    for command in ("review --month 2026-11", "volume", "replay", "triggers failed re:down"):
        yield command.split()[0], run(home, *command.split(), now=NOW + 24 * DAY)


def _old_home(home):
    restore(home)
    ids = frozen("facts.json")["ids"]
    calls = [
        ("report", "report --since 2026-09-01"),
        ("report --brief", "report --brief"),
        ("review --brief", "review --month 2026-11 --brief"),
        ("volume", "volume"),
        ("volume --brief", "volume --brief"),
        ("replay", "replay --min-grade act --debounce 5 --recovery 5 --reminders 1,6 --quiet-hours 22:00-08:00"),
        ("replay", "replay --rollup-after 2 --min-gap 5 --daily-limit 1 --never-silence shop"),
        ("ask", f"ask {ids['outage']}"),
        ("ask", f"ask {ids['disk']}"),
        ("ask WORDS", "ask finished"),
        ("ask --fix", f"ask {ids['backup']} --fix"),
        ("ask --text", "ask --text CRITICAL"),
        ("verify", f"verify {ids['mail']}"),
        ("verify", f"verify {ids['disk']} --fixed-at 2026-11-03"),
        ("docket", "docket --all --since 2026-09-01"),
        ("rule --list", "rule --list"),
        ("rule", f"rule {ids['digest']} fyi --wanted --note asked"),
        ("rule --undo", "rule --undo r1"),
    ]
    for name, command in calls:
        yield name, run(home, *command.split())
    yield "rule --from", run(home, "rule", "--from", FIXTURES / "rulings.jsonl")
    yield "rule --export", run(home, "rule", "--export", home / "out.jsonl")
    yield "grade", run(home, "grade", input=json.dumps({"text": f"CRITICAL: {OUTAGE}"}))
    yield "watch", run(home, "watch", now=NOW + 3 * HOUR)
    yield "watch", run(home, "watch", now=NOW + DAY)
    yield "report", _with_llm(home)
    yield "split", run(home, "split", ids["sync"], "Lisbon")
    yield "merge", run(home, "merge", ids["backup"], ids["digest"])
    yield "forget", run(home, "forget", "--chat", "Fleet", "--before", "2026-11-03")
    yield "import", run(home, "import", FIXTURES / "export.json")


def _with_llm(home):
    settings = home / "audit.toml"
    with LlmServer() as server:
        settings.write_text(settings.read_text().replace("http://127.0.0.1:9/v1", server.url))
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            return run(home, "report", "--judge", "ollama:any")
        finally:
            server.shutdown()


def _account(home):
    with telegram_for(home) as telegram:
        yield "doctor", run(home, "doctor", exits=(0, 1))
        yield "report", run(home, "report")
        telegram.fail("messages.GetHistory", "CHANNEL_PRIVATE", times=100)  # a gap
        for command in ("pull", "rooms", "report", "docket", "volume", "watch"):
            yield command, run(home, command)


@contextmanager
def telegram_for(home, account="owner"):
    """A loopback Telegram with one muted room, whose last card is unread."""
    with Server() as telegram:
        telegram.log_in(home, account)
        world = telegram.world
        world.now = NOW
        bot, room = world.bot("Monitor"), world.forum("Fleet").topic("Ops")
        room.read(room.post(bot, "The nightly backup finished.", at=NOW - HOUR))
        room.post(bot, OUTAGE, at=NOW - 60)
        room.mute()
        yield telegram
