"""Fix it: who gets the brief, how often, and what the card says afterwards."""

import hashlib
import hmac
import json

import pytest

from audit.errors import AuditError
from audit.home.config import load_config
from audit.model.time import DAY, HOUR, MINUTE
from tests.bot.rig import run_and_kill
from tests.bot.server import Drop, Loopback
from tests.fleet import MONEY, hermes

FAILED, FINE = hermes("backup", "The backup failed: no space left."), hermes("backup", "The backup finished.")
SECRET = "a-made-up-hook-secret"


class Hooks(Loopback):
    """Hermes's signed webhook and OpenClaw's hook, each of which starts one run for a key."""

    def __init__(self, clock):
        self.clock, self.runs, self.requests, self.drops = clock, {}, 0, 0

    def serve(self, path, headers, body):
        self.requests += 1
        if path == "/hooks/agent":
            key, allowed = headers["Idempotency-Key"], headers["Authorization"] == f"Bearer {SECRET}"
        else:
            key, at = headers["X-Request-ID"], headers["X-Webhook-Timestamp"]
            signature = hmac.new(SECRET.encode(), f"{at}.".encode() + body, hashlib.sha256).hexdigest()
            allowed = headers["X-Webhook-Signature-V2"] == signature and abs(int(at) - self.clock()) <= 300
        if not allowed:
            return 401, {"error": "Invalid signature"}
        if path == "/webhooks/other-events":
            return 200, {"status": "ignored"}
        self.runs.setdefault(key, (path, json.loads(body)))
        if self.drops:
            self.drops -= 1
            raise Drop
        return 202, {"status": "accepted"}


@pytest.fixture
def hooks(chat, bot, home):
    with Hooks(chat.clock) as server, (home / ".env").open("a") as env:
        print(f"HOOK={SECRET}\nWRONG=another", file=env, flush=True)
        bot.restart(agent("ops", f'hermes = "{server.url}/webhooks/fix"'))
        yield server


def agent(name, *settings, secret="HOOK"):
    return "\n".join([f"[bot.agents.{name}]", f'secret_env = "{secret}"', *settings, ""])


def test_the_brief_goes_once_to_the_agent_that_owns_the_room(fleet, bot, chat, hooks):
    books = agent("books", f'openclaw = "{hooks.url}/hooks/agent"', 'rooms = ["money"]', 'agent_id = "main"')
    bot.restart(books + agent("ops", f'hermes = "{hooks.url}/webhooks/fix"', 'rooms = "Fleet"'))
    fleet.post(0, FAILED, "act")
    fleet.post(MINUTE, hermes("payout", "The payout was rejected.", "e" * 12), "act", room=MONEY)
    cards = bot(MINUTE)
    for card in cards * 3:
        chat.press(card, "Fix it")

    assert bot() == []

    runs = dict(hooks.runs.values())
    assert hooks.requests == 2
    assert "no space left" in runs["/webhooks/fix"]["brief"]
    assert ("payout was rejected" in runs["/hooks/agent"]["message"], runs["/hooks/agent"]["agentId"]) == (True, "main")
    assert all("Fix brief sent to" in it.text and list(it.buttons) == ["Dismiss"] for it in cards)
    assert bot(7 * HOUR) == []


def test_the_card_says_whether_the_fix_held(fleet, bot, hooks):
    fleet.repeat([0, HOUR], FAILED, "act")
    (card,) = bot(HOUR)
    bot.press(card, "Fix it")
    assert "Too soon to tell" in card.text
    fleet.post(2 * HOUR, FAILED, "act")
    bot(2 * HOUR)
    assert "has not held" in card.text

    fleet.repeat(range(3 * HOUR, 12 * HOUR, HOUR), FINE, "fyi")
    bot(11 * HOUR)
    assert (card.text[0], "The fix held." in card.text) == ("✅", True)

    fleet.post(12 * HOUR, FAILED, "act")
    (again,) = bot(12 * HOUR)
    assert "relapsed on 1 Nov 12:00" in card.text
    assert (again.sound, "back after the fix" in again.text, "Fix it" in again.buttons) == (True, True, True)


@pytest.mark.parametrize(("label", "sounds"), [("Fix it", [1, 0]), ("Dismiss", [0, 0])])
def test_the_first_relapse_after_a_fix_is_no_flap(fleet, bot, hooks, label, sounds):
    fleet.post(0, FAILED, "act")
    (card,) = bot(0)
    bot.press(card, label)
    bot.restart()

    told = []
    for at in (20 * MINUTE, 40 * MINUTE):
        fleet.post(at - 10 * MINUTE, FINE, "fyi")
        assert bot(at - 10 * MINUTE) == []
        fleet.post(at, FAILED, "act")
        told.append(bot(at))

    assert list(map(len, told)) == sounds
    assert all(it.sound and "back after the fix" in it.text for it in told[0])


def test_a_fault_that_outlasts_its_fix_is_told_again(fleet, bot, chat, hooks):
    fleet.post(0, FAILED, "act")
    (card,) = bot(0)
    bot.press(card, "Fix it")

    assert [it.reply_to for it in bot(2 * DAY + MINUTE) if it.sound] == [card.id]


def test_with_no_agent_the_owner_gets_the_brief_that_ask_prints(fleet, bot, chat, cli):
    fleet.post(0, FAILED, "act")
    (card,) = bot(0)
    chat.press(card, "Fix it")

    (brief,) = bot.press(card, "Fix it")

    assert bot.workspace.addressed(cli("ask", "backup", "--fix").stdout.strip()) in brief.text
    assert ("pre" in brief.tags, brief.sound) == (True, False)


def test_a_lost_answer_and_a_kill_start_one_run(fleet, bot, chat, hooks, home):
    fleet.post(0, FAILED, "act")
    (card,) = bot(0)
    hooks.drops = 1
    (said,) = bot.press(card, "Fix it")
    assert ("Could not reach ops" in said.text, "may not have reached ops" in card.text) == (True, True)

    bot.stop()
    chat.press(card, "Fix it")
    assert run_and_kill(home, chat, "before", "editMessageText".__eq__)
    bot()

    assert (len(hooks.runs), hooks.requests, "Fix brief sent to ops" in card.text) == (1, 2, True)


@pytest.mark.parametrize(
    ("route", "more", "secret", "words"),
    [
        ("fix", "", "WRONG", "HTTP 401. Check its secret."),
        ("fix", "", SECRET, "must name a variable"),
        ("other-events", "", "HOOK", "ignored the brief"),
        ("fix", 'rooms = ["Opps"]', "HOOK", "Did you mean 'Ops'?"),
    ],
)
def test_a_failed_hand_off_says_why_and_the_reminders_go_on(fleet, bot, hooks, route, more, secret, words):
    bot.restart(agent("ops", f'hermes = "{hooks.url}/webhooks/{route}"', more, secret=secret))
    fleet.post(0, FAILED, "act")
    (card,) = bot(0)

    (said,) = bot.press(card, "Fix it")

    assert (words in said.text, SECRET in said.text, "Fix it" in card.buttons, hooks.runs) == (True, False, True, {})
    assert [it.sound for it in bot(HOUR + MINUTE)] == [True]


@pytest.mark.parametrize(
    "settings",
    [
        '[bot]\napi_url = "127.0.0.1:8081"',
        "[bot]\npull_minutes = 0",
        agent("ops"),
        agent("ops", 'hermes = "http://127.0.0.1/a"', 'openclaw = "http://127.0.0.1/b"'),
    ],
)
def test_settings_that_cannot_work_are_refused(tmp_path, settings):
    (tmp_path / "audit.toml").write_text(settings)

    with pytest.raises(AuditError, match=r"`bot\.\w+` must|\[bot.agents.ops\] needs"):
        load_config(tmp_path / "audit.toml")
