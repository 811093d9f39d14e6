"""The LLM's grouping, its words, and what it makes of people's remarks."""

import json

import pytest

from audit.model.time import DAY, HOUR
from tests.fleet import MONEY, OWNER, link
from tests.llm.server import answer, completion

JUDGE = "openai:test"


def groups(audit):
    return sorted([judged.card.message_ids[0] for judged in condition.cards] for condition in audit.conditions)


def last_word(text):
    return text.split()[-1]


def test_later_cards_join_a_known_condition_which_keeps_its_id_and_the_llms_words(fleet, llm):
    llm.replies = [answer("act", together=last_word)]
    pump, fan = fleet.post(0, "No water from the pump"), fleet.post(HOUR, "No air from the fan")
    before = {it.id for it in fleet.audit(DAY, judge=JUDGE).conditions}
    again = fleet.post(2 * DAY, "Something has seized inside the pump")

    audit = fleet.audit(3 * DAY, judge=JUDGE)

    assert (groups(audit), {it.id for it in audit.conditions}) == ([[pump, again], [fan]], before)
    first = audit.conditions[0]
    assert (first.title, first.reason, first.next_step) == ("About pump", "Framed routine. Because.", "Run this.")


@pytest.mark.parametrize("batch_cards", [1, 40])
def test_one_template_is_parted_by_grade(fleet, llm, configure, batch_cards):
    configure(f"[llm]\nbatch_cards = {batch_cards}")
    llm.replies = [answer(lambda text: "act" if "99" in text else "fyi", together=lambda text: "99" in text)]
    well = [fleet.post(0, "Disk is 40% full"), fleet.post(HOUR, "There is room on the disk")]
    full = [fleet.post(2 * HOUR, "Disk is 99% full"), fleet.post(3 * HOUR, "At 99%, nothing can be written")]

    assert groups(fleet.audit(DAY, judge=JUDGE)) == [well, full]


def test_the_same_words_in_two_rooms_are_asked_apart(fleet, llm):
    def by_room(request):
        said = ([{"id": card["id"], "quote": "Done", "grade": "fyi"}] for card in request.cards)
        conditions = [{"cards": cards, "headline": "", "reason": "", "next_step": ""} for cards in said]
        return completion(request, json.dumps({"conditions": conditions}))

    llm.replies = [by_room]
    ops, money = fleet.repeat([0, HOUR], "Done."), fleet.repeat([0, HOUR], "Done.", room=MONEY)

    assert groups(fleet.audit(DAY, judge=JUDGE)) == [ops, money]


def test_it_does_not_move_cards_into_or_out_of_what_the_owner_ruled_on(fleet, cli, llm):
    llm.replies = [answer("act", together=lambda text: "all")]
    ruled = fleet.post(0, "The test database is offline", "act")
    other = fleet.post(HOUR, "Card payments are being declined", "act")
    fleet.audit(DAY)
    cli("rule", link(ruled), "--accept")

    audit = fleet.audit(DAY, judge=JUDGE)

    assert (groups(audit), [it.needs_owner for it in audit.conditions]) == ([[ruled], [other]], [True, False])


def test_a_remark_that_accepts_a_fault_is_a_suggestion_and_never_a_ruling(fleet, llm):
    def accepts(request):
        [remark] = request.data["remarks"]
        return completion(request, json.dumps({"accepted": [{"remark": remark["id"], "fault": remark["after"]}]}))

    llm.replies = [answer("act"), accepts]
    fleet.post(0, "The uploads folder is writable by everyone")
    fleet.post(HOUR, "that permission is fine, stop telling me", sender=OWNER)

    for _ in range(2):
        [condition] = fleet.audit(DAY, judge=JUDGE).conditions
        assert "stop telling me" in condition.next_step
        assert f"rule {condition.id} --accept" in condition.next_step

    assert (condition.needs_owner, condition.marks, len(llm.requests)) == (True, frozenset(), 2)
    assert "stop telling me" not in json.dumps(llm.requests[0].body)
