"""What the owner sends, and the buttons under the answer."""

import json
import re

import pytest

from audit.commands.bot.advice import for_phone
from audit.errors import AuditError
from audit.model.time import DAY, HOUR, MINUTE
from audit.pipeline import Auditor
from tests.bot.server import TOKEN
from tests.fleet import BOT, CHAT, CLIENT, OWNER, SHOP, START, link

NOISE = "🚨 CRITICAL: nightly backup finished, 14 GB written"
DOWN = "[shop] [🔴 Down] connect ECONNREFUSED"


def rulings(cli):
    return [(it["grade"], it["by"]) for it in json.loads(cli("rule", "--list", "--json").stdout)["rulings"]]


@pytest.mark.parametrize("way", ["forward", "hidden forward", "link", "link in a question", "quote", "words"])
def test_every_way_to_name_a_card_gets_the_verdict_on_that_card(fleet, bot, chat, way):
    meant, _ = fleet.repeat([0, HOUR], NOISE, "fyi")
    bot(2 * HOUR)
    hidden = {"type": "hidden_user", "date": START, "sender_user_name": "Bot"}
    quoted = {"origin": hidden, "chat": {"id": CHAT, "type": "supergroup"}, "message_id": meant}
    {
        "forward": lambda: chat.forward(NOISE, BOT, START),
        "hidden forward": lambda: chat.say(NOISE, forward_origin=hidden),
        "link": lambda: chat.say(link(meant)),
        "link in a question": lambda: chat.say(f"was this right, {link(meant)}?"),
        "quote": lambda: chat.say("and this?", external_reply=quoted),
        "words": lambda: chat.say("Nightly backup"),
    }[way]()

    (answer,) = bot()

    assert answer.text.startswith("Overstated: framed critical, graded fyi")
    assert link(meant + (way == "words")) in answer.text
    assert (answer.sound, list(answer.buttons)) == (False, ["Worth waking me", "Can wait", "Noise"])


def test_a_button_rules_once_and_can_be_undone(fleet, bot, chat, cli):
    alarm = fleet.post(0, DOWN, "act")
    (card,) = bot(0)
    answer = bot.ask(link(alarm))
    chat.press(answer, "Noise")

    ruled, _ = bot.press(answer, "Noise")
    assert (rulings(cli), ruled.text[:9], card.text[0]) == ([("fyi", "owner")], "Ruled fyi", "⚪")
    assert flags_in(ruled.text) == []

    bot.press(ruled, "Undo")
    assert (rulings(cli), ruled.buttons, card.text[0]) == ([], {}, "🔴")


def test_a_button_does_not_rule_on_words_that_came_after_the_answer(fleet, bot, chat, cli):
    noise = fleet.post(0, NOISE, "fyi")
    answer = bot.ask(link(noise))
    fleet.post(0, "Backup failed", "watch")
    fleet._messages[-2:] = [fleet._messages[-1]._replace(id=noise, edited_at=START + 1)]

    bot.press(answer, "Noise")

    assert (rulings(cli), "has changed" in chat.toasts[0]) == ([], True)


def test_a_forward_from_no_audited_chat_is_graded_from_its_text(bot, chat):
    chat.forward(f"🚨 CRITICAL: the deploy failed with token {TOKEN}", 99, START - DAY)

    (answer,) = bot()

    assert ("framed critical" in answer.text, "no audited chat" in answer.text, answer.buttons) == (True, True, {})
    assert TOKEN not in answer.text


def test_a_forwarded_error_in_json_is_quoted_to_its_message_without_its_secret(bot, chat):
    chat.forward(f'The upload failed with an error: {{\n  "message": "revoked {TOKEN}"\n}}', 99, START - DAY)

    (answer,) = bot()

    assert ("error: revoked" in answer.text, TOKEN in answer.text) == (True, False)


def test_now_volume_and_review(fleet, bot, chat):
    bot.restart('[owners]\n"Robin Client" = ["Shop"]')
    fleet.repeat(range(0, 30 * MINUTE, MINUTE), NOISE, "fyi", room=SHOP)
    fleet.post(10 * MINUTE, "Is the shop all right?", sender=CLIENT, room=SHOP)
    alarm = fleet.post(HOUR, DOWN, "act")
    bot(HOUR)

    now = bot.ask("/now@audit_test_bot")
    assert ("ECONNREFUSED" in now.text, link(alarm) in now.links) == (True, True)
    assert bot.ask("/volume robin").text.startswith("Meeting with Robin Client")
    assert "Shop" in bot.ask("/volume shop").text
    assert "No room is called 'Nobody'" in bot.ask("/volume Nobody").text
    review = bot.ask("/review 2026-11")
    assert (review.file[0], review.file[1][:15].lower()) == ("review-2026-11.html", "<!doctype html>")
    assert "November 2026" in review.text
    assert "does not name one month" in bot.ask("/review soonish").text


def test_what_is_no_question_gets_a_plain_answer(fleet, bot, chat):
    fleet.post(0, DOWN, "act")
    (card,) = bot(0)
    replied = {"message_id": card.id, "date": START, "chat": {"id": OWNER, "type": "private"}, "text": card.text}

    assert "/volume" in bot.ask("/start").text
    assert bot.ask("/nonsense").text == bot.ask("").text
    assert "No card in the archive holds '<b>hello'" in bot.ask("<b>hello").text
    assert "was not found" in bot.ask(link(9999)).text
    assert "never graded" in bot.ask(card.text).text
    assert "Press Dismiss" in bot.ask("on it", reply_to_message=replied).text
    assert bot.press(card, "Dismiss", data="from:another:version") == []


def test_it_serves_the_owner_alone_and_only_in_their_private_chat(fleet, bot, chat):
    fleet.post(0, DOWN, "act")
    (card,) = bot(0)
    chat.say("/now", user=CLIENT)
    chat.say("/now", chat=CHAT)
    chat.press(card, "Dismiss", user=CLIENT)
    chat.press(card, "Fix it", user=CLIENT)

    assert (bot(), card.earlier, chat.toasts) == ([], [], [])


def test_a_search_that_failed_is_not_told_as_one_that_found_nothing(fleet, bot, chat):
    fleet.post(0, NOISE, "fyi")
    bot(0)
    assert "no audited chat" in bot.ask("The weekly export to the warehouse finished").text
    fleet.workspace.archive_path.write_bytes(b"not a database" * 100)
    chat.say(NOISE)

    said = " ".join(it.text for it in bot(save=False))

    assert ("is damaged" in said, "no audited chat" in said) == (True, False)


def flags_in(text):
    """Those outside a whole command, which is for the computer."""
    return re.findall(r"(?<!\S)`?--[a-z]+", re.sub(r"`forum-audit [^`]*`", "", text))


@pytest.mark.parametrize(
    ("question", "advice"),
    [
        ("hello", "or paste it. /now says what needs you."),
        (link(9999), "You can paste its text."),
        ("a person's", "To grade it anyway, paste it."),
        ("The weekly export to the warehouse finished", "/now says what else is open."),
        ("/volume Fleet", "is a whole forum: name one of its rooms: "),
        ("/volume o", "Name one of them: /volume "),
    ],
)
def test_advice_names_what_a_phone_can_do(fleet, bot, question, advice):
    fleet.post(0, NOISE, "fyi")
    persons = fleet.post(0, "Is the shop all right?", sender=CLIENT, room=SHOP)

    answer = bot.ask(link(persons) if question == "a person's" else question).text

    assert (advice in answer, flags_in(answer)) == (True, []), answer


def test_the_owners_and_a_cards_words_keep_their_flags(fleet, bot):
    card = fleet.post(0, "Paste it with --text. Run the command without --offline.", "fyi")

    assert "“Paste it with --text. Run the command without --offline.”" in bot.ask(link(card)).text
    assert "holds 'push --force'" in bot.ask("push --force").text


def test_a_card_that_is_not_found_while_pulls_fail_may_yet_exist(bot, monkeypatch):
    def unreachable(*_):
        raise AuditError("Run the command again; what was pulled so far is kept, and `--offline` works from it.")

    bot(0)
    monkeypatch.setattr(Auditor, "pull", unreachable)
    (told,) = [*bot(5 * MINUTE), *bot(10 * MINUTE)]
    answers = [bot.ask(question).text for question in (link(9999), "hello")]

    assert [it.startswith("The last pull failed") for it in answers] == [True, True]
    assert flags_in(" ".join([told.text, *answers])) == []


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("Ops has not been pulled. Run the command without --offline.", "Ops has not been pulled."),
        ("Name one of those months with --month.", "Name one of those months with /review."),
        ("Name one with --room to see who fills it.", "Name one with /volume to see who fills it."),
        ("For one meeting: `forum-audit volume --owner NAME`.", "For one meeting: /volume NAME."),
        ("One of them: --room A; --room B. For all of its forum: --chat F.", "One of them: /volume A; /volume B."),
        ("… and 2 more; --json lists them.", "… and 2 more."),
        ("By its link. If you have read them all, give the same ruling again with --all.", "By its link."),
    ],
)
def test_rarer_advice_is_reworded_too(workspace, written, shown):
    assert for_phone(workspace, written) == shown


def test_a_room_can_be_named_as_the_bot_offers_it(fleet, bot):
    fleet.post(0, "Is the shop all right?", sender=CLIENT, room=SHOP)
    offered = re.search(r"/volume [^;]*Shop'", bot.ask("/volume o").text)[0]

    assert bot.ask(offered).text.startswith("Message volume")
