"""Our suggested commands reach this home. A command in a card's words stays as it was written."""

from audit.errors import AuditError
from audit.model.time import DAY, HOUR, MINUTE
from audit.pipeline import Auditor
from tests.fleet import START, link

THEIRS = "`forum-audit pull`"
CARD = f"The job {THEIRS} failed and customers cannot pay."


def test_a_cards_words_stay_in_every_message(fleet, bot, chat, cli, home):
    bot.stop()
    settings = home / "audit.toml"
    settings.write_text(f'[policy]\nquiet_hours = "22:00-08:00"\n{settings.read_text()}')
    bot.restart()
    assert cli("gate", "--source", "shop", input=CARD, now=START).stdout == "[SILENT]\n"
    message = fleet.post(0, CARD, "act")

    sent = [*bot(0), bot.ask(link(message)), bot.ask("/now"), *bot(9 * HOUR), *bot(DAY + MINUTE)]

    texts = [text for it in sent for text, _ in it.versions]
    assert [CARD in it for it in texts if "Held by the gate" in it] == [True]
    assert (CARD in texts[0], [it for it in texts if f"{home} pull" in it]) == (True, [])
    assert f"`forum-audit --home {home} rule " in sent[1].text


def test_our_own_advice_reaches_this_home(bot, monkeypatch, home):
    def revoked(auditor, since):
        if not auditor.query.offline:
            raise AuditError("Run `forum-audit login`.")

    bot(0)
    unknown = bot.ask("0badc0de").text
    monkeypatch.setattr(Auditor, "pull", revoked)
    (failing,) = bot(5 * MINUTE) + bot(10 * MINUTE)

    assert f"`forum-audit --home {home} login`" in failing.text
    assert "/now says what needs you." in unknown
