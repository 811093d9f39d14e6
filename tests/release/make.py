"""Wrote `fixtures/` from commit c555f8d. They record that release, so never remake them from later code.

Copy this folder into a checkout of that commit, and there run `python -m tests.release.make`.
"""

import json
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.export.exports import OWNER, PERSON, account, chat, post, topic
from tests.guard.sitecustomize import forbid_other_hosts
from tests.release import interface
from tests.release.old_home import DAY, FIXTURES, HOUR, MINUTE, NOW, OUTAGE, START, restore, run, use_installed_model

DAILY = {
    "backup": "MAYDAY: The nightly backup finished successfully. All files were verified.",
    "digest": "Good morning. Here is your daily reading digest, with {n} new articles.",
    "disk": "CRITICAL: The scratch disk is 9{n}% full and writes are failing.",
    "sync": "The stock sync to the Lisbon warehouse finished successfully.",
    "oslo": "Inventory copied for Oslo: everything matches, nothing to do.",
    "lint": "PAN-PAN: Linter: zero style remarks in pull requests against the {branch} branch.",
}
MAIL = "[mail] [🔴 Down] The mail server is down and no mail can be delivered"


def history():
    said = [
        (day * DAY + place * HOUR, text.format(n=day + 2, branch=("main", "preview")[day % 2]), {"to": 2 + place // 3})
        for day in range(5)
        for place, text in enumerate(DAILY.values())
    ]
    said += [
        (4 * DAY + 8 * HOUR, "Is my order on its way?", {"to": 3, "by": PERSON}),
        (4 * DAY + 9 * HOUR, "Only scratch space, ignore it.", {"to": 36, "by": OWNER}),
        (4 * DAY + 12 * HOUR, MAIL, {"to": 2}),
        (6 * DAY - 5 * MINUTE, OUTAGE, {"to": 2}),
    ]
    posts = [
        post(id, text, at=START + 10 * MINUTE * (at < DAY) + at, **more) for id, (at, text, more) in enumerate(said, 10)
    ]
    return [topic(2, "Ops"), topic(3, "Shop"), *posts]


def write(name, document):
    """An entry to a line, two levels deep."""
    text = json.dumps(document, indent=1, ensure_ascii=False)
    for deep in ("\n      ", "\n     ", "\n    ", "\n   "):
        text = text.replace(deep, " ")
    (FIXTURES / name).write_text(text.replace("\n  ]", " ]").replace("\n  }", " }") + "\n", "utf-8")


def take(home, messages, now):
    write("export.json", account(chat(*messages)))
    run(home, "import", FIXTURES / "export.json", now=now)
    cards = run(home, "report", now=now)["cards"]
    words = {name: text.split(": ")[-1][:20] for name, text in (DAILY | {"mail": MAIL, "outage": OUTAGE}).items()}
    return {name: card["condition"] for name, word in words.items() for card in cards if word in card["text"]}


def make(home):
    home.mkdir()
    shutil.copy(FIXTURES / "home/audit.toml", home)
    use_installed_model(home)
    then = NOW - DAY
    ids = take(home, history()[:-1], then)
    assert len(set(ids.values())) == len(ids)
    run(home, "merge", ids["sync"], ids["oslo"], now=then)
    ids["preview"] = run(home, "split", ids["lint"], "preview", now=then)["split_off"]["id"]
    run(home, "rule", ids["disk"], "watch", "--accept", "--note", "Scratch only — “wiped” on Sundays", now=then)
    run(home, "rule", ids["digest"], "--wanted", "--note", "Pat asked for it", now=then)
    run(home, "rule", ids["mail"], "act", "--fixed", "--note", "Restarted", now=then)
    run(home, "rule", ids["sync"], "--expect-silence", "--note", "Warehouse closed", now=then)
    answer = {"condition": ids["backup"], "grade": "watch", "note": "Restores are untested", "quote": "were verified"}
    run(home, "rule", "--from", "-", "--by", "night-agent", input=json.dumps(answer), now=then)
    run(home, "watch", now=then)
    ids = take(home, history(), NOW) | ids
    assert [it["id"] for it in run(home, "watch")["alarms"]] == [ids["outage"]]

    run(home, "rule", "--export", FIXTURES / "rulings.jsonl")
    with interface.telegram_for(home, "pulled"):
        rooms = run(home, "--account", "pulled", "report")["rooms"]
    cards = run(home, "report")["cards"]
    write("facts.json", {"ids": ids, "rulings": run(home, "rule", "--list")["rulings"], "cards": cards, "rooms": rooms})
    (FIXTURES / "home/sessions").mkdir(exist_ok=True)
    for name in ("owner.sqlite", "owner.watch.json", "owner.rulings.jsonl", "pulled.sqlite"):
        shutil.copyfile(home / "sessions" / name, FIXTURES / "home/sessions" / name)


if __name__ == "__main__":
    forbid_other_hosts()
    with TemporaryDirectory() as folder:
        make(Path(folder, "home"))
        write("flags.json", interface.flags())
        write("api.json", interface.api(restore(Path(folder, "api"))))
        write("shapes.json", interface.shapes(Path(folder)))
