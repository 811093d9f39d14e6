"""Values as a Python caller gives them."""

import audit
from audit.model.time import DAY
from tests.fleet import CHAT


def test_one_chat_may_be_named_by_its_bare_id(fleet, home):
    fleet.post(0, "The pump stopped", "act")
    fleet.save(DAY)

    assert audit.run(home=home, chats=CHAT, offline=True).rooms.chat_id.unique().tolist() == [CHAT]


def test_a_policy_that_is_no_path_lets_the_card_through(home):
    passage = audit.gate("The pump stopped", source="pump", home=home, policy={"min_grade": "act"})

    assert (passage.send, passage.reason) == (True, "gate-failed")
