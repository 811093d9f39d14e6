"""Which job a card is from, where it names none. Grades are given; the encoder is the real one."""

import numpy as np
import pytest

from audit.model.history import Chat, Message, Reach
from audit.model.time import DAY, HOUR, MINUTE
from tests.conditions.posts import ALL_WELL, parts, round_of_checks
from tests.conditions.test_grouping import EVER, grouped
from tests.fleet import BOT, MONEY, START


def test_reports_that_name_no_job_are_told_apart_by_room_and_by_chat(fleet):
    ops = fleet.repeat(range(0, 3 * DAY, DAY), "Done.", "fyi")
    money = fleet.repeat(range(HOUR, 3 * DAY, DAY), "Done.", "fyi", room=MONEY)
    fleet.save()
    with fleet.workspace.archive() as archive:
        archive.chats.put(Chat(-7, "Another owner", "supergroup", True, "sample"))
        archive.chats.set_reach(-7, Reach(*EVER))
        archive.messages.put([Message(-7, 900, 2, START + 2 * HOUR, BOT, "Done.")], "sample")
    assert parts(fleet, ops, money, [900])


def test_reports_that_take_turns_on_one_schedule_are_one_jobs(fleet):
    texts = ("Done.", "Done.", "Done.", '{"count": 0}', "Done.", "Rotina concluída, sem novidades.", "Done.")
    hourly = [fleet.post(n * HOUR, text, "fyi") for n, text in enumerate(texts)]
    daily = fleet.repeat(range(25 * MINUTE, 3 * DAY, DAY), "Sunny, 21 °C. Bins go out tonight.", "fyi")
    assert parts(fleet, hourly, daily)


def test_two_long_winded_jobs_in_one_room_are_told_apart_by_their_layouts(fleet):
    def digest(story):
        return (
            f"☀️ Good morning! Here is what I checked for the shop while you slept.\n> Top story: {story}\n"
            "> Reading time: about five minutes, as there were few newsletters in the inbox this time.\n"
            "> Calendar: your first meeting is after lunch, which leaves the morning free for writing.\n"
            "Have a pleasant day, and tell me if you would like more or less of anything."
        )

    stories = ("a new bridge opens.", "otters return to the river.", "rents fall in the old town.")
    nights = [fleet.post(n * DAY, round_of_checks(text), "fyi") for n, text in enumerate(ALL_WELL)]
    mornings = [fleet.post(n * DAY + 7 * HOUR, digest(text), "fyi") for n, text in enumerate(stories)]
    assert parts(fleet, nights, mornings)


@pytest.mark.parametrize(("late", "ended"), [(0, True), (25 * MINUTE, False)])
def test_a_fault_that_names_no_job_ends_with_the_next_success_only_if_it_took_a_slot(fleet, late, ended):
    fleet.repeat([0, HOUR, 2 * HOUR, 4 * HOUR], "Leads: 3 new, all handed to sales.", "fyi")
    fleet.post(3 * HOUR + late, "The spreadsheet rejected my credentials.", "act")
    assert any(it.needs_owner for it in fleet.audit(4 * HOUR + MINUTE).conditions) != ended


def test_one_late_run_does_not_hide_whose_slot_a_fault_took(fleet):
    minutes = (0, 30, 60, 92, 120, 158, 180, 241)
    fleet.repeat([it * MINUTE for it in minutes], "Leads: 3 new, all handed to sales.", "fyi")
    fleet.post(211 * MINUTE, "The spreadsheet rejected my credentials.", "act")
    assert not any(it.needs_owner for it in fleet.audit(242 * MINUTE).conditions)


def test_two_checks_that_now_and_then_speak_on_one_beat_stay_apart(fleet):
    north = fleet.repeat([hour * HOUR for hour in (0, 1, 2, 12, 20, 31)], "Cold room North: 4 °C", "fyi")
    parcels = fleet.repeat([hour * HOUR for hour in (5, 9, 16, 23, 27)], "Parcels packed: 1482", "fyi")
    assert parts(fleet, north, parcels)


def test_reports_that_name_no_job_stay_in_their_rooms_however_alike(fleet):
    ops = [fleet.post(n * DAY, round_of_checks(text), "fyi") for n, text in enumerate(ALL_WELL[:2])]
    money = fleet.post(7 * HOUR, round_of_checks(ALL_WELL[2]), "fyi", room=MONEY)
    assert parts(fleet, ops, [money])


ORCHARD_NOTES = (
    "Orchard walk finished: the pear rows are pruned and the irrigation valves hold their pressure.",
    "Orchard walk finished: the plum rows are netted and the irrigation valves were flushed.",
    "Orchard walk finished: the quince rows are mulched and the irrigation valves look dry.",
)
ORCHARD_TALK = (
    "Good news from the orchard, where bees visit all rows and irrigation valves behave.",
    "Lovely morning in the orchard, as blossom covers several rows beside the irrigation valves.",
    "Pickers crossed the orchard early, tidying ladders between rows near those irrigation valves.",
)


def in_two_goes(fleet, first, second):
    """The second texts are embedded far from the first, as another language or layout may be."""
    ids = []
    for axis, posts in enumerate((first, second)):
        ids.append([fleet.post(at, text, "fyi") for at, text in posts])
        grouped(fleet, lambda texts, axis=axis: np.full((len(texts), 1), (-1) ** axis, np.float32))
    return ids


@pytest.mark.parametrize(
    ("minutes", "other_minutes", "one_job"),
    [
        pytest.param((0, 170, 1000), (3000, 3410, 5000), True, id="on no schedule"),
        pytest.param((0, 60, 120), (30, 90, 150), True, id="in turn"),
        pytest.param((0, 60, 120), (0.5, 60.5, 120.5), False, id="side by side"),
    ],
)
def test_reports_that_keep_using_the_same_words_are_one_jobs(fleet, minutes, other_minutes, one_job):
    times, other_times = ([int(it * MINUTE) for it in some] for some in (minutes, other_minutes))
    notes, talk = in_two_goes(
        fleet, zip(times, ORCHARD_NOTES, strict=True), zip(other_times, ORCHARD_TALK, strict=True)
    )
    assert parts(fleet, notes + talk) if one_job else parts(fleet, notes, talk)


@pytest.mark.parametrize(("hour", "one_job"), [(3, True), (6, False)])
def test_a_report_on_the_hour_is_an_hourly_jobs_only_if_it_follows_closely(fleet, hour, one_job):
    stray = "Remember that your dentist expects you this afternoon."
    notes, other = in_two_goes(fleet, zip(range(0, 3 * HOUR, HOUR), ORCHARD_NOTES, strict=True), [(hour * HOUR, stray)])
    assert parts(fleet, notes + other) if one_job else parts(fleet, notes, other)


def test_a_programs_status_line_is_not_the_report_of_an_agent_that_checks_the_same_things(fleet):
    nights = [fleet.post(n * DAY, round_of_checks(text), "fyi") for n, text in enumerate(ALL_WELL)]
    line = "Supplier feed: OK"
    assert parts(fleet, nights, fleet.repeat(range(7 * HOUR, 8 * HOUR, 10 * MINUTE), line, "fyi"))


def test_two_long_accounts_of_one_fault_are_joined_by_their_words_though_they_open_differently(fleet):
    cause = (
        "the courier portal rejects our shipping labels because the postage account is overdrawn, so parcels pile up "
        "at the loading dock until somebody tops up the postage balance and reprints the rejected labels."
    )
    texts = (
        f"Dispatch has stalled since dawn, despite many patient retries, and the drivers went home empty, as {cause}",
        f"My midday inspection found trouble worth your attention before the weekend rush begins, which is {cause}",
    )
    posts = [fleet.post(n * DAY, text, "act") for n, text in enumerate(texts)]
    assert parts(fleet, posts, embed=lambda texts: np.eye(len(texts), dtype=np.float32))


@pytest.mark.parametrize("fault", ["The sheet rejected my credentials.", 'Cron job "crm" failed: 401 invalid API key'])
def test_a_run_by_hand_after_a_fault_does_not_hide_whose_slot_it_took(fleet, fault):
    by_hand = 4 * DAY + 7 * HOUR + 13 * MINUTE
    fleet.repeat([*range(0, 4 * DAY, DAY), by_hand], "Leads: 3 new, all handed to sales.", "fyi")
    fleet.post(4 * DAY, fault, "act")
    assert not fleet.audit(by_hand + MINUTE).needs


@pytest.mark.parametrize("fault", ["The dump has no space left.", 'Cron job "dump" failed: 401 invalid API key'])
def test_a_nightly_fault_is_not_that_of_an_hourly_job_that_rests_at_night(fleet, fault):
    fleet.repeat([hour * HOUR for hour in range(82) if 7 <= hour % 24 <= 22], "Leads: 3 new, all handed over.", "fyi")
    fleet.repeat(range(23 * HOUR, 3 * DAY, DAY), fault, "act")
    assert [len(it.cards) for it in fleet.audit(82 * HOUR).needs] == [3]
