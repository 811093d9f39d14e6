import json
import os
import random
import re
import subprocess
import sys

import pytest
from markdown_it import MarkdownIt

from audit.model.time import DAY, HOUR
from tests.fleet import BOT, CLIENT, MONEY, OPS, OTHER_BOT, OWNER, SHOP, START, hermes

HOSTILE = "\x1b]0;title\x07[bold red]x[/] <img src=x> [a](https://evil.example) **b** | `forum-audit <b>` ![i](u)"


def test_text_from_telegram_stays_text(fleet, cli, home):
    fleet.post(0, hermes(HOSTILE, HOSTILE), "act")
    fleet.save()

    terminal = cli("report").stdout
    html = MarkdownIt("commonmark").enable("table").render(next(home.glob("reports/*.md")).read_text())

    assert "\x1b" not in terminal + cli("report", "--json").stdout
    assert "[bold red]x[/]" in terminal
    assert "&lt;img src=x&gt; [a](https://evil.example) **b** |" in html
    assert not any(tag in html for tag in ("<img", "<b>", 'href="https://evil', "\x1b"))


def test_no_report_holds_a_secret(fleet, cli, home):
    token = "123456789:" + "Zx9" * 12
    fleet.post(0, f"Send failed: 401 for /bot{token}/sendMessage", "act")
    fleet.save()

    output = cli("report").stdout + cli("ask", "failed").stdout
    output += "".join(path.read_text() for path in home.glob("reports/*"))

    assert "[secret]" in output
    assert "Zx9Zx9" not in output


def test_an_earlier_days_report_is_kept(fleet, cli, home):
    fleet.post(0, "Backup finished", "fyi")
    fleet.save()

    for now, options in ((30 * DAY, ()), (31 * DAY, ()), (31 * DAY + HOUR, ()), (31 * DAY, ("--room", "ops"))):
        cli("report", *options, now=START + now)

    names = sorted(path.stem[:18] for path in home.glob("reports/*.md"))
    assert names == ["report-2026-12-01", "report-2026-12-02", "report-2026-12-02-"]


def test_brief_is_the_headline_and_ten_conditions(fleet, cli):
    for job in range(12):
        fleet.post(job, hermes(f"job-{job}", f"It broke on web-{job}.", f"{job:012}"), "act")
    fleet.save()

    document = json.loads(cli("report", "--brief", "--json").stdout)

    assert (len(document["conditions"]), "cards" in document) == (10, False)
    assert "12 conditions need you now" in document["headline"]
    assert len({*document["more_needing_owner"], *(it["id"] for it in document["conditions"])}) == 12
    assert cli("report", "--brief").stdout.count("act, understated") == 10


@pytest.mark.parametrize("command", ["report", "review --month 2026-11", "ask"])
def test_brief_json_does_not_grow_with_a_flapping_fault(fleet, cli, command):
    fleet.repeat(range(0, 30 * DAY, 2 * HOUR), hermes("sync", "The sync failed. " + "No route to host. " * 200), "act")
    fleet.repeat(range(HOUR, 29 * DAY, 2 * HOUR), hermes("sync", "The sync went well."), "fyi")
    fleet.save()

    output = cli(*command.split(), *["--brief"] * (command != "ask"), "--json").stdout

    document = json.loads(output)
    fault = (document.get("conditions") or document["open"]["needs_owner"])[0]
    assert (fault["episode_count"], len(fault["episodes"]), fault["episodes"][-1]["ended"]) == (349, 5, None)
    assert len(output) < 8000


def busy(fleet, faults):
    for job in range(faults):
        fleet.post(
            29 * DAY + job, hermes(f"fault-{job}", f"The orders are not going out of shop-{job}.", f"a{job:011}"), "act"
        )
    for job in range(9):
        fleet.post(29 * DAY, hermes(f"doubt-{job}", "Two rows look odd.", f"b{job:011}"), "fyi", or_else=["act"])
        fleet.repeat(range(0, 9 * DAY, DAY), hermes(f"loud-{job}", "🚨 All went well.", f"c{job:011}"), "fyi")
    fleet.post(28 * DAY, hermes("likely", "The ledger may be wrong.", "d" * 12), "act", or_else=["fyi"], danger=0.5)
    fleet.save()


def test_it_fits_two_screens_and_says_each_thing_once(fleet, cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "100")
    busy(fleet, 4)

    output = cli("report").stdout

    ids = re.findall(r"\bid (\w{8})", output)
    assert len(output.splitlines()) <= 50
    assert len(ids) == len(set(ids)) > 4
    assert output.count("The orders are not going out") == 4


@pytest.mark.parametrize("command", ["report", "report --brief", "ask", "ask --last"])
def test_no_sure_open_alarm_is_folded_away(fleet, cli, command):
    busy(fleet, 14)

    assert len(set(re.findall(r"fault-\d+", cli(*command.split()).stdout))) == 14


def test_the_brief_report_says_that_a_fault_is_over(fleet, cli):
    fleet.post(0, "The shop is down.", "act")
    (condition,) = fleet.audit().conditions
    cli("rule", condition.id, "--fixed")

    assert re.search(rf"fixed \d+ \w+[^·]* · id {condition.id}", " ".join(cli("report", "--brief").stdout.split()))


def test_doubts_are_a_short_list_of_their_own_most_dangerous_first(fleet, cli, home):
    busy(fleet, 1)

    output = " ".join(cli("report").stdout.split())

    needs, doubts = output.partition("Overstated")[0].split("In doubt")
    assert "1 condition needs you now, and it was not framed critical; 10 more may." in needs
    assert doubts.startswith(" • likely: The ledger may be wrong.")
    assert (doubts.count("•"), "And 7 less likely" in doubts, output.count("`forum-audit judge`")) == (3, True, 1)
    written = next(home.glob("reports/*.md")).read_text().partition("## In doubt")[2].partition("\n## ")[0]
    assert written.count("###") == 10


def test_with_no_model_it_still_counts_and_says_how_to_get_one(fleet, home, tmp_path):
    fleet.post(0, "🚨 The shop is down")
    fleet.room(OPS, read_up_to=2)
    fleet.save()
    no_model = {"XDG_CACHE_HOME": str(tmp_path), "HF_HOME": str(tmp_path), "HF_HUB_OFFLINE": "1"}

    command = [sys.executable, "-m", "audit", "--home", home, "report", "--json"]
    result = subprocess.run(command, capture_output=True, env=os.environ | no_model, check=False)

    document = json.loads(result.stdout)
    assert (result.returncode, document["unread"]["total"], document["coverage"]["graded"]) == (3, 1, 0)
    assert (document["cards"][0]["grade"], document["urgency"]["unsure"]) == (None, 1)
    assert "model_dir" in document["coverage"]["gaps"][0]["reason"]
    assert fleet.audit().cards[0].grade == "act"


def test_counts_add_up_across_rooms_senders_and_classes(fleet, cli):
    rng = random.Random(7)
    texts = ["🚨 Shop is down", "⚠️ Disk is 85% full", "Sold 4 items", "⏳ Working — 3 min", "any news?", ""]
    posts = [(rng.choice((OPS, MONEY, SHOP)), rng.choice((BOT, OTHER_BOT, OWNER, CLIENT))) for _ in range(400)]
    ids = [fleet.post(n * 200, rng.choice(texts), room=room, sender=sender) for n, (room, sender) in enumerate(posts)]
    fleet.room(OPS, read_up_to=ids[200])
    fleet.save()

    document = json.loads(cli("report", "--json").stdout)

    rooms, urgency, covered = document["rooms"], document["urgency"], document["coverage"]
    senders = [sender for room in rooms for sender in room["senders"]]
    assert (
        covered["messages"] == sum(room["messages"] for room in rooms) == sum(it["messages"] for it in senders) == 400
    )
    assert all(sum(sender["classes"].values()) == sender["messages"] for sender in senders)
    assert covered["cards"] == len(document["cards"]) == sum(room["cards"] for room in rooms)
    assert covered["cards"] == sum(condition["count"] for condition in document["conditions"])
    assert urgency["critical"] == sum(urgency[part] for part in ("earned", "repeated", "unearned", "unsure")) > 0
    assert document["unread"]["total"] == sum(room == OPS and sender != OWNER for room, sender in posts[201:])


def test_a_deleted_card_stays_as_evidence_and_is_not_unread(fleet):
    fleet.post(0, "The shop is down", "act", deleted=True)
    fleet.room(OPS, never_opened=True)

    audit = fleet.audit()

    assert (len(audit.cards), audit.cards[0].unread, audit.unread.total) == (1, False, 0)


def test_rooms_whose_read_state_is_unknown_are_not_called_read(fleet, cli):
    fleet.post(0, "Three articles today.", "fyi")
    fleet.post(0, "Four orders today.", "fyi", room=99)  # no pull has seen this room's watermark
    fleet.save()

    headline = json.loads(cli("report", "--json").stdout)["headline"]

    assert "Every message" not in headline
    assert "unknown for 1 message in 1 room" in headline
