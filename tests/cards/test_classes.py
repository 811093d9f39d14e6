import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from audit.cards import formats, read_notices
from audit.cards.wording import word
from audit.model.time import DAY, HOUR, MINUTE
from tests.fleet import BOT, CHAT, CLIENT, OTHER_BOT, OWNER, hermes


def classes(fleet, *ids):
    fleet.audit(until=DAY)
    with fleet.workspace.archive() as archive:
        return [archive.messages.class_of(CHAT, id) for id in ids]


def test_an_agent_answering_a_person_is_not_a_card(fleet):
    ids = [
        fleet.post(0, "how full is the disk?", sender=OWNER),
        fleet.post(4 * MINUTE, '💻 terminal: "df -h | grep CRITICAL"'),
        fleet.post(7 * MINUTE, "It is at 40%."),
        fleet.post(8 * MINUTE, "The mail queue has stopped."),
    ]
    assert classes(fleet, *ids) == ["human", "progress", "conversation", "card"]


def test_an_alarm_that_arrives_during_a_conversation_is_still_a_card(fleet):
    ids = [
        fleet.post(0, "anything new?", sender=OWNER),
        fleet.post(10, hermes("sync", "No rows were copied.")),
        fleet.post(20, "🚨 The shop is down"),
        fleet.post(HOUR, "good morning", sender=CLIENT),
        fleet.post(HOUR + 5, "The mail queue has stopped."),
    ]
    assert classes(fleet, *ids) == ["human", "card", "card", "human", "card"]


@pytest.mark.parametrize(
    ("replied_to", "words", "kind"),
    [
        (CLIENT, "sure, when?", "card"),
        (OTHER_BOT, "on it", "card"),
        (OTHER_BOT, "@bot what is this", "conversation"),
        (BOT, "why?", "conversation"),
    ],
)
def test_a_reply_addresses_only_whom_it_replies_to(fleet, replied_to, words, kind):
    parent = fleet.post(0, "Sold four items.", "fyi", sender=replied_to)
    fleet.post(5 * HOUR, words, sender=OWNER, reply_to=parent)

    assert classes(fleet, fleet.post(5 * HOUR + 20, "The mail queue has stopped.", "act")) == [kind]


def test_a_failed_tool_call_is_a_card_unless_a_person_is_there(fleet):
    failure = "⚠️ ✉️ Message: +15550100 failed: the channel is signed out"
    ids = [fleet.post(0, "tell Sam", sender=OWNER), fleet.post(20, failure), fleet.post(5 * HOUR, failure, "act")]
    assert classes(fleet, *ids) == ["human", "progress", "card"]


def test_a_reply_to_a_person_is_an_answer_however_late(fleet):
    question = fleet.post(0, "check the logs", sender=OWNER)
    assert classes(fleet, fleet.post(9 * HOUR, "⚠️ They are full of errors", reply_to=question)) == ["conversation"]


def test_split_parts_are_one_card_even_across_pulls(fleet):
    head, _, tail = hermes("report", "First half.\nSecond half.").partition("\nSecond")
    first = fleet.post(0, f"{head} (1/2)")
    fleet.audit(until=1)
    second = fleet.post(2, f"Second{tail} (2/2)")

    [judged] = fleet.audit(until=HOUR).cards

    assert (judged.card.message_ids, judged.card.body) == ((first, second), "First half.\nSecond half.")


def test_a_long_message_does_not_swallow_the_alert_that_follows_it(fleet):
    question = fleet.post(0, "sum up the week", sender=OWNER)
    answer = fleet.post(10, "All went well. " * 250, reply_to=question)
    rest, alert = fleet.post(11, "So did Friday. " * 250), fleet.post(12, "[shop] [🔴 Down] timeout", "act")

    assert classes(fleet, answer, rest, alert) == ["conversation", "conversation", "card"]


def test_a_batch_is_several_cards(fleet):
    alert = "Labels:\n - alertname = Down\n - instance = {}\n - severity = critical\nAnnotations:\nSource: x\n"
    fleet.post(0, f"Alerts Firing:\n{alert.format('web-1')}\nAlerts Resolved:\n{alert.format('web-2')}", "act")

    audit = fleet.audit(until=HOUR)

    assert [(it.card.claimed, it.grade) for it in audit.cards] == [("critical", "act"), ("routine", "resolved")]
    assert (audit.coverage.messages, len(audit.conditions)) == (1, 2)


def test_an_account_named_as_an_agent_is_read_again_as_a_machine(fleet, home):
    message = fleet.post(0, "The mail queue has stopped.", sender=CLIENT)
    assert classes(fleet, message) == ["human"]

    (home / "audit.toml").write_text('agents = ["Client"]')
    fleet.workspace = type(fleet.workspace)(home)
    assert classes(fleet, message) == ["card"]


PIECES = [
    "🚨",
    "CRITICAL",
    "\n",
    "Labels:\n",
    " - a = ",
    "Alerts Firing:\n",
    "[x] [🔴 Down] ",
    "1,",
    "9.",
    " h",
    "for ",
    "‹n›",
]


@settings(derandomize=True, max_examples=500, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=6)).map("".join))
def test_parsers_take_any_text(text):
    formats.is_progress(text)
    notices = read_notices(text)
    assert notices
    for notice in notices:
        worded = word(notice.body)
        assert len(worded.figures) == sum(map(worded.template.count, ("‹n›", "‹span›", "‹count›")))
