from audit.model.history import UNKNOWN_TOPIC
from audit.model.time import HOUR
from tests.fleet import OWNER

UNLISTED = 77


def test_messages_with_no_read_state_do_not_pass_for_read(fleet):
    fleet.post(0, "good morning", sender=OWNER)
    assert not any("unread" in note for note in fleet.audit(HOUR).coverage.notes)

    for room in (UNLISTED, UNKNOWN_TOPIC):
        fleet.post(1, "Sold four items.", "fyi", room=room)
    assert "The unread figures leave out 2 messages whose read state is unknown." in fleet.audit(HOUR).coverage.notes
