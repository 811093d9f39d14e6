"""An import beside earlier imports, and beside what pulls store."""

import json

import pytest

from audit.archive.spans import Span
from audit.commands.doctor.assumptions import compare
from audit.home.query import Query
from audit.model.history import GENERAL, NO_TOPIC, UNKNOWN_TOPIC, Chat, Identity, Message, Reach
from audit.model.time import DAY
from tests.export.exports import BOT, FORUM, NOON, OWNER, account, chat, post, service, topic

OLD_GROUP = Chat(-77, "Fleet", "group", False, "account", migrated_to=FORUM)


def reach(workspace):
    with workspace.archive() as archive:
        return archive.chats.reach()[FORUM]


@pytest.fixture
def gaps(cli):
    def of_report(*options):
        return [it["reason"] for it in json.loads(cli("report", "--json", *options).stdout)["coverage"]["gaps"]]

    return of_report


def test_importing_twice_adds_nothing(run_import, stored, workspace):
    export = chat(post(1), post(2))
    assert [json.loads(run_import(export, "--json").stdout)["new"] for _ in range(2)] == [2, 0]
    assert len(stored()) == 2
    assert reach(workspace) == Reach(NOON + 60, NOON + 121)


def test_a_pull_outranks_an_import(imported, workspace):
    pulled = Message(FORUM, 3, NO_TOPIC, NOON, BOT, "as pulled", silent=True)
    with workspace.archive() as archive:
        archive.state.claim(Identity("account", OWNER, False))
        archive.chats.put(Chat(FORUM, "Pulled", "supergroup", False, "account"))
        archive.chats.set_reach(FORUM, Reach(NOON, NOON + 5))
        archive.messages.put([pulled], "account")
        archive.spans.add(FORUM, Span(3, 3, NOON))
    messages = imported(account(chat(topic(2, "Once a topic"), post(3, "as exported"), post(4, to=2))))
    assert (messages[3], messages[4].topic_id) == (pulled, NO_TOPIC)
    assert reach(workspace) == Reach(NOON, NOON + 5)
    with workspace.archive() as archive:
        assert not archive.chats.all()[FORUM].has_topics
        assert archive.state.identity() == Identity("account", OWNER, False)


@pytest.mark.parametrize("pulled_first", [True, False])
def test_history_from_before_an_upgrade_is_not_doubled(imported, stored, workspace, pulled_first):
    def pull():
        with workspace.archive() as archive:
            archive.chats.put(OLD_GROUP)
            archive.messages.put([Message(OLD_GROUP.id, 11, NO_TOPIC, NOON, BOT, "as pulled")], "account")

    if pulled_first:
        pull()
    imported(
        chat(post(-999_999_990), post(-999_999_989, to=-999_999_990), post(-999_999_988, to=-999_999_989), post(1))
    )
    if not pulled_first:
        pull()
    messages = stored()
    assert set(messages) == {(-77, 10), (-77, 11), (-77, 12), (FORUM, 1)}
    assert (messages[-77, 11].text, messages[-77, 12].reply_to) == ("as pulled", 11)


def test_another_accounts_export_is_refused_untouched(imported, run_import, workspace):
    imported(account(chat(post(1))))
    before = workspace.archive_path.read_bytes()
    result = run_import(account(chat(post(2)), owner=99))
    assert result.exit_code == 1
    assert "--account" in result.output
    assert workspace.archive_path.read_bytes() == before


@pytest.mark.parametrize(
    ("next_id", "later", "joins"), [(50, DAY // 2, True), (2, 20 * DAY, True), (50, 20 * DAY, False)]
)
def test_reach_never_spans_a_hole(imported, run_import, workspace, next_id, later, joins):
    imported(chat(post(1, at=NOON)))
    output = run_import(chat(post(next_id, at=NOON + later))).output
    assert reach(workspace) == Reach(NOON if joins else NOON + later, NOON + later + 1)
    assert ("does not join" in output) != joins


def test_a_report_across_a_hole_names_it(imported, gaps):
    imported(chat(post(1, at=NOON)))
    imported(chat(post(50, at=NOON + 20 * DAY)))
    assert gaps() == ["Fleet: the exports do not join before 21 Nov 12:00. Export the whole period in one file."]

    imported(chat(post(1, at=NOON), post(50, at=NOON + 20 * DAY)))
    assert gaps() == []


def test_only_your_own_messages_are_a_gap_until_the_chat_itself_is_imported(imported, workspace):
    own = account(chat(post(1, by=OWNER), post(9, by=OWNER)))
    imported(own)
    assert "only your own messages" in reach(workspace).problem
    imported(chat(post(4), post(5)))
    imported(own)
    assert reach(workspace) == Reach(NOON + 240, NOON + 301)


def one_topic(*entries, name="Infra"):
    return chat(*entries, name=name, type="public_supergroup")


def titles(workspace):
    with workspace.archive() as archive:
        return archive.chats.all()[FORUM].title, [it.title for it in archive.chats.topics().values()]


def test_an_export_of_one_topic_neither_names_nor_covers_the_forum(run_import, imported, workspace, cli):
    assert "one topic of Forum 4242, Infra" in run_import(one_topic(topic(2, "Infra"), post(9, to=2))).output
    report = cli("report", "--json")
    assert (report.exit_code, "only single topics were exported" in report.stdout) == (3, True)

    imported(chat(topic(2, "Infra"), post(3), post(9, to=2)))
    assert (titles(workspace), reach(workspace).problem) == (("Fleet", ["General", "Infra"]), None)


@pytest.mark.parametrize(("last", "gap"), [(5, False), (9, True)])
def test_a_topic_beside_the_whole_forum_is_a_gap_only_if_it_runs_on(imported, workspace, last, gap):
    imported(chat(topic(2, "Infra"), post(6)))
    renamed = service(3, "topic_edit", new_title="Ops")
    messages = imported(one_topic(topic(2, "Infra"), renamed, post(last, to=4), name="Ops"))
    assert (messages[last].topic_id, titles(workspace)) == (2, ("Fleet", ["General", "Ops"]))
    assert bool(reach(workspace).problem) == gap


def test_general_can_be_exported_alone(imported, workspace):
    assert imported(one_topic(service(1, "create_channel"), post(5), name="General"))[5].topic_id == GENERAL
    assert "only single topics" in reach(workspace).problem


@pytest.mark.parametrize(
    "entries",
    [
        (topic(2, "Other"), post(3, to=2)),
        (topic(2, "Infra"), post(3)),
        (service(1, "create_channel"), topic(2, "Infra"), post(3, to=2)),
        (topic(2, "Infra"), topic(3, "Other"), post(4, to=2)),
    ],
)
def test_a_whole_public_forum_is_not_taken_for_a_topic(imported, workspace, entries):
    imported(one_topic(*entries))
    assert (titles(workspace)[0], reach(workspace).problem) == ("Infra", None)


def test_the_default_period_ends_at_the_last_message_not_at_a_later_service_entry(imported, workspace, cli):
    joined = service(2, "invite_members", date_unixtime=str(NOON + 40 * DAY))
    imported(chat(post(1), joined))
    imported(chat(joined, id=5, name="Idle"))
    assert json.loads(cli("report", "--json").stdout)["coverage"]["messages"] == 1

    imported(chat(post(3, at=NOON + 41 * DAY)))
    assert reach(workspace) == Reach(NOON + 60, NOON + 41 * DAY + 1)


def test_one_topic_from_a_date_neither_renames_nor_covers_the_forum(imported, workspace):
    imported(chat(topic(2, "Infra"), topic(3, "Shop"), post(6)))
    messages = imported(one_topic(post(50, to=2), post(51, to=50), post(52, to=2)))
    assert (messages[51].topic_id, titles(workspace)) == (2, ("Fleet", ["General", "Infra", "Shop"]))
    assert "only single topics" in reach(workspace).problem


def test_a_known_public_forum_with_one_busy_topic_is_not_taken_for_that_topic(imported, workspace):
    imported(chat(topic(2, "Infra"), post(6)))
    imported(one_topic(post(7, to=2), name="Fleet"))
    assert (titles(workspace), reach(workspace).problem) == (("Fleet", ["General", "Infra"]), None)


@pytest.mark.parametrize("ids", [(50,), (50, 51, 52), (50, 52)])
def test_a_topic_from_a_date_is_a_gap_though_it_may_be_a_forum_with_one_busy_topic(imported, workspace, cli, ids):
    for _ in range(2):
        imported(one_topic(*(post(id, to=2) for id in ids)))
        assert titles(workspace) == ("Forum 4242", ["Infra"])
    report = cli("report", "--json")
    assert (report.exit_code, "looks the same" in report.stdout, "no start date" in report.stdout) == (3, True, True)


@pytest.mark.parametrize(
    "entries",
    [
        (post(50, to=2), post(51, to=40)),
        (post(50, to=2), post(51, to=40), service(52, "topic_edit", new_title="Infra")),
        (post(50, to=7, reply_to_peer_id="channel99"),),
    ],
    ids=["replies to an older post", "renamed", "quotes another chat"],
)
def test_a_topic_from_a_date_is_a_gap_though_its_replies_do_not_say_which(imported, workspace, gaps, entries):
    assert imported(one_topic(*entries))[50].topic_id == UNKNOWN_TOPIC
    assert titles(workspace) == ("Forum 4242", ["General"])
    assert ["only single topics" in gap for gap in gaps()] == [True]


@pytest.mark.parametrize("name", ["Infra", "Fleet"])
@pytest.mark.parametrize(
    ("parents", "topics"), [((2, 6), [2, 2]), ((None, 5), [GENERAL, GENERAL])], ids=["a topic", "General"]
)
def test_from_a_date_only_a_known_forums_own_name_covers_it(imported, workspace, name, parents, topics):
    imported(chat(topic(2, "Infra"), topic(3, "Shop"), post(5), post(6, to=2)))
    messages = imported(one_topic(post(50, to=parents[0]), post(51, to=parents[1]), name=name))
    assert [messages[id].topic_id for id in (50, 51)] == topics
    assert titles(workspace) == ("Fleet", ["General", "Infra", "Shop"])
    assert bool(reach(workspace).problem) == (name != "Fleet")


def test_an_older_whole_export_does_not_cover_the_later_days_of_a_topic(imported, workspace):
    imported(one_topic(post(50, to=2)))
    imported(chat(topic(2, "Infra"), post(6)))
    assert "only single topics" in reach(workspace).problem


def test_a_topic_that_shares_its_forums_name_does_not_pass_for_the_forum(imported, workspace):
    imported(chat(topic(2, "Fleet"), topic(3, "Shop"), post(6)))
    imported(one_topic(post(7, to=2), name="Fleet"))
    assert "only single topics" in reach(workspace).problem


def test_a_name_that_may_be_a_topics_does_not_vouch_for_the_next_export(imported, workspace):
    imported(one_topic(post(50, to=2), post(51, to=2), post(52, to=2)))
    imported(one_topic(post(53, to=2), post(60, to=2)))
    assert "only single topics" in reach(workspace).problem

    imported(chat(topic(2, "Infra"), post(6)))
    assert titles(workspace) == ("Fleet", ["General", "Infra"])


def test_a_whole_export_takes_the_forums_name_back_from_its_topic(run_import, imported, workspace):
    assert "no start date" in run_import(one_topic(post(50, to=2), post(52, to=2), name="Fleet")).output
    imported(one_topic(topic(2, "Infra"), topic(3, "Shop"), post(50, to=2), post(52, to=2), name="Fleet"))
    assert (titles(workspace), reach(workspace).problem) == (("Fleet", ["General", "Infra", "Shop"]), None)


def test_what_desktop_could_not_export_is_a_gap_in_its_period_until_it_is_held(imported, cli, gaps):
    later = post(9, by=OWNER, at=NOON + 2 * DAY)
    imported(chat({"id": 1, "type": "unsupported"}, post(2, by=OWNER), {"id": 3, "type": "unsupported"}, later))
    assert gaps() == ["Fleet: Telegram Desktop could not export 2 messages. Update it and export again."]
    assert "export 1 message." in gaps("--since", "2026-11-02")[0]
    [beyond] = gaps("--since", "2026-11-04", "--until", "2026-11-05")
    assert "does not reach the period" in beyond

    imported(chat(post(3, by=OWNER)))
    assert "export 1 message." in gaps()[0]
    cli("forget", "--before", "2026-11-02")
    assert gaps() == []


def test_an_unsupported_entry_needs_no_id(imported, gaps):
    assert list(imported(chat({"type": "unsupported"}, post(2, by=OWNER)))) == [2]
    assert "could not export 1 message" in gaps()[0]


@pytest.mark.parametrize("whole_account", [False, True])
def test_a_chat_that_a_pull_only_listed_is_audited_once_it_is_imported_by_itself(imported, workspace, whole_account):
    with workspace.archive() as archive:
        archive.chats.put(Chat(FORUM, "Fleet", "supergroup", False, "account"))

    imported(account(chat(post(1))) if whole_account else chat(post(1)))

    with workspace.archive() as archive:
        assert list(Query().scope(workspace, archive).chats) == ([] if whole_account else [FORUM])


def test_doctor_confirms_nothing_about_telegram_from_an_export(imported, workspace):
    imported(chat(topic(2, "Infra"), post(3, to=2)))
    with workspace.archive() as archive:
        assert list(compare(archive)) == []
