"""The night: `ask` alone, what is worse than the card asked about, and the first answer on a new archive."""

import json
from dataclasses import replace
from itertools import count

import pytest
from rich.cells import cell_len

from audit.model.time import DAY, HOUR, MINUTE
from audit.render.headline import needs_sentence
from tests.fleet import CLIENT, MONEY, START, hermes, link

MORNING = 29 * DAY + 7 * HOUR
NIGHT = 29 * DAY
HALT = "I stopped retrying because I kept running the same failing command."


def job(name, body):
    return hermes(name, body, name.encode().hex()[:12].ljust(12, "0"))


@pytest.fixture
def night(fleet):
    fleet.post(10 * DAY, job("sweep", "A live payment key is in a public repository."), "act")
    fleet.repeat(range(20 * DAY, MORNING, DAY // 2), job("orders", "Sold 4 loaves."), "fyi")
    fleet.post(NIGHT - 4 * HOUR, job("evening", "The disk is 80% full."), "watch")
    fleet.post(NIGHT + HOUR, job("tests", "Two tests are flaky."), "watch")
    ids = {
        "margin": fleet.post(NIGHT + 3 * HOUR + MINUTE, job("margin", "🚨 Margin is breached."), "act", room=MONEY),
        "harmless": fleet.post(NIGHT + 3 * HOUR + 20 * MINUTE, job("scan", "🚨 The scan found nothing."), "fyi"),
    }
    fleet.room(MONEY, read_up_to=1)
    fleet.save(MORNING)
    return ids


def ask(cli, *arguments):
    return " ".join(cli("ask", *arguments, now=START + MORNING).stdout.split())


def in_order(text, *parts):
    places = [text.index(part) for part in parts]
    return places == sorted(places)


def test_alone_it_says_what_needs_you_and_what_came_overnight_worst_first(cli, night):
    text = ask(cli)

    assert "2 conditions need you now" in text
    assert "Of 4 cards since 29 Nov 22:00, 1 deserved to interrupt." in text
    assert in_order(text, "new Margin is breached.", "• sweep: A live", "watch Two tests", "framed critical The scan")
    assert "evening" not in text
    assert "loaves" not in text


def test_since_changes_what_came_and_never_what_is_open(cli, night):
    assert ask(cli, "--since", "last night") == ask(cli)
    assert "evening" in ask(cli, "--since", "yesterday")
    document = json.loads(ask(cli, "--since", "1h", "--json"))
    assert (document["recent"]["cards"], len(document["open"]["needs_owner"])) == (0, 2)


def test_the_night_starts_when_the_owner_goes_to_sleep(cli, night, home):
    (home / "audit.toml").write_text("[thresholds]\nsleep_from_hour = 2\n")

    assert "Of 2 cards since 30 Nov 02:00" in ask(cli) == ask(cli, "--since", "Last Night")


@pytest.mark.parametrize("how", [["--last"], ["scan", "found"], ["--last", "--since", "4h"], [link(124)]])
def test_an_answer_about_a_harmless_card_names_what_is_worse(cli, night, how):
    text = ask(cli, *how)

    assert text.startswith("Overstated")
    assert in_order(text, "2 worse things are open", "Margin is breached. Money · 30 Nov 03:01 · unread", "payment key")


def test_an_open_alarm_is_set_against_the_others(cli, night):
    assert in_order(ask(cli, link(night["margin"], MONEY)), "Nothing worse is open.", "Also open", "payment key")
    assert in_order(ask(cli, "payment"), "Something worse is open", "Worse, and open now", "Margin is breached")
    document = json.loads(ask(cli, "payment", "--json"))["open"]
    assert document["worse"] == [document["needs_owner"][0]["id"]]


def test_what_is_worse_may_be_in_another_forum_than_the_link(cli, telegram):
    world = telegram.world
    bot, acme, own = world.bot("Monitor"), world.forum("Acme"), world.forum("Own")
    asked = acme.topic("Shop").post(bot, "Daily sales report: 14 orders, revenue $1,200.", at=world.now - MINUTE)
    own.topic("Ops").post(
        bot, 'Automation "payouts" was auto-disabled after 10 consecutive run failures.', at=world.now - HOUR
    )

    output = cli("ask", f"https://t.me/c/{acme.entity.id}/{asked.id}", now=world.now).stdout

    assert "payouts" in output.partition("Worse, and open now")[2]


def test_a_doubt_is_never_given_a_percentage(cli, fleet):
    doubtful = fleet.post(0, "🚨 Two rows look odd.", "fyi", or_else=["act"])
    sure = fleet.post(1, job("shop", "🚨 The shop is down."), "act")
    fleet.save()

    assert ask(cli, link(doubtful)).startswith("Unsure")
    assert "confident" not in ask(cli, link(doubtful))
    assert "99% confident" in ask(cli, link(sure))


@pytest.fixture
def slow(fleet, monkeypatch):
    """A month of chatter on a machine where every few cards take half a second."""
    monkeypatch.setattr("audit.conditions.readings.process_time", count(step=0.5).__next__)
    ids = {"old": fleet.post(DAY, job("sweep", "A live payment key is in a public repository."), "act")}
    ids["healed"] = fleet.post(2 * DAY, job("orders", "The till is broken."), "act")
    fleet.repeat(range(3 * DAY, NIGHT - DAY, 6 * HOUR), job("orders", "Sold 4 loaves."), "fyi")
    fleet.post(NIGHT + 3 * HOUR, job("margin", "🚨 Margin is breached."), "act")
    fleet.save(MORNING)
    return ids


def test_the_first_ask_reads_the_night_and_each_jobs_latest_and_says_what_it_left(cli, slow):
    result = cli("ask", "--json", now=START + MORNING)

    document = json.loads(result.stdout)
    assert [it["source"] for it in document["open"]["needs_owner"]] == ["margin (Bot)", "sweep (Bot)"]
    assert (result.exit_code, document["open"]["ungraded"] > 50, document["recent"]["deserved"]) == (3, True, None)
    assert f"{document['open']['ungraded']} cards up to 2" in document["coverage"]["gaps"][0]["reason"]
    assert cli("report").exit_code == cli("ask").exit_code == 0


def test_the_first_ask_about_a_card_reads_that_card_and_says_if_its_history_is_incomplete(cli, slow):
    result = cli("ask", link(slow["healed"]), "--json")

    document = json.loads(result.stdout)
    assert (result.exit_code, document["card"]["grade"]) == (3, "act")
    assert "history is incomplete" in document["gaps"][0]["reason"]
    assert "Margin" in document["open"]["needs_owner"][0]["title"]
    assert cli("ask", "--last").exit_code == 0


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        (hermes("sync", HALT), "a budget of tries"),
        (hermes("sync", "⚠️ Cron 'sync' failed: RuntimeError: Error code: 402 - no credit is left"), "Next Fix it"),
    ],
)
def test_nobody_is_told_to_reword_what_the_runtime_wrote(cli, fleet, text, advice):
    card = fleet.post(NIGHT, text, "act")
    fleet.save(MORNING)

    answer = ask(cli, link(card))

    assert answer.startswith("Understated")
    assert (advice in answer, "as critical" in answer, "be framed" in answer) == (True, False, False)


LONG = {
    "english": "The nightly export to the warehouse stopped, because the service account has lost its role. " * 3,
    "chinese": "夜间导出没有完成，因为服务账号已经失去权限，需要管理员重新授权之后才能继续运行。" * 5,
}


@pytest.mark.parametrize("body", LONG.values(), ids=LONG)
def test_an_answer_takes_under_twenty_rows_and_names_all_that_is_open(cli, fleet, monkeypatch, body):
    monkeypatch.setenv("COLUMNS", "80")
    alarms = [
        fleet.repeat(range(NIGHT + n, NIGHT + 7 * HOUR, HOUR), job(f"{n} export", f"{n}: {body}"), "act")[0]
        for n in range(3)
    ]
    doubt = fleet.post(NIGHT, job("rows", body), "act", or_else=["fyi"], danger=0.4)
    harmless = fleet.post(NIGHT, job("scan", "🚨 The scan found nothing."), "fyi")
    fleet.save(MORNING)
    ids = [it["id"] for it in json.loads(ask(cli, "--json"))["open"]["needs_owner"]]

    for card in (*alarms, doubt, harmless):
        output = cli("ask", link(card), now=START + MORNING).stdout

        assert len(output.splitlines()) < 20
        assert max(map(cell_len, output.splitlines())) <= 80
        assert all(id in output for id in ids)
    assert "3 worse things are open" in ask(cli, link(harmless))


def test_an_answer_says_since_when_and_until_when(cli, fleet):
    first, *_ = fleet.repeat(range(NIGHT, MORNING, 2 * HOUR), job("till", "The till is broken."), "act")
    fleet.save(MORNING)

    assert "4 cards over 6 h, last 30 Nov 06:00. Open since 30 Nov 00:00." in ask(cli, link(first))


def test_a_doubt_is_dated_by_its_latest_card_and_asks_for_a_decision_everywhere(cli, fleet):
    odd = job("rows", "Two rows look odd.")
    first = fleet.post(NIGHT, odd, "watch", or_else=["act"], danger=0.4)
    fleet.post(NIGHT + 6 * HOUR, odd.replace("odd", "odd again"), "watch", or_else=["act"], danger=0.3)
    fleet.save(MORNING)

    assert in_order(ask(cli), "In doubt", "2 cards over 6 h, last 30 Nov 06:00", "`forum-audit ask ID`")
    answer = ask(cli, link(first))
    assert "Next Read it and decide" in answer
    assert answer.lower().count("framed routine") == 1


def test_a_report_that_went_quiet_is_not_passed_as_fine(cli, fleet):
    *_, last = fleet.repeat(range(0, 20 * DAY, DAY), job("orders", "Sold 4 loaves."), "fyi")
    fleet.save(MORNING)

    assert in_order(ask(cli, link(last)), "It has gone quiet.", "Next Check that it still runs.")


def test_when_no_card_came_it_gives_no_comfort(cli, fleet):
    fleet.post(NIGHT, "The shop is down.", sender=CLIENT)
    fleet.save(MORNING)

    assert "No cards were found among 1 message, so it is unknown whether anything needs you." in ask(cli)


def test_when_nothing_was_graded_it_gives_no_comfort(fleet):
    fleet.post(0, "Backup finished", "fyi")
    audit = fleet.audit()

    sentence = needs_sentence(replace(audit, coverage=replace(audit.coverage, graded=0)))

    assert sentence == "No card was graded, so it is unknown whether anything needs you."
