"""Small timelines in a real archive, so that a test reads as "this arrives then, and this must come out".

    fleet = Fleet(workspace)
    fleet.post(0, "Backup failed", "act")
    fleet.post(2 * HOUR, "Backup finished", "fyi")
    audit = fleet.audit(until=DAY)

A post that names a grade is read that way, so that a test of what follows from a grade does not hang on the model.
Every other post is read by the real judge.
"""

from audit.cards import read_notices
from audit.conditions.readings import reading_key
from audit.home.query import Query
from audit.judge import version
from audit.judge.deep import HEAD
from audit.model.cards import EMBEDDED, Reading
from audit.model.history import Chat, Identity, Message, Reach, RoomKey, Sender, Topic, Watermark
from audit.model.time import DAY
from audit.pipeline import run_audit

START = 1_793_491_200  # 2026-11-01 00:00 UTC; every time in a timeline counts from here
CHAT = -1_001_234_567_890
OWNER, CLIENT, BOT, OTHER_BOT = 1, 2, 10, 11
OPS, MONEY, SHOP = 2, 3, 4


class Fleet:
    def __init__(self, workspace):
        self.workspace = workspace
        self._messages, self._readings, self._rooms = [], {}, {}
        self._next_id = 100
        self.reader = EMBEDDED

    def post(
        self, at, text, grade=None, *, room=OPS, sender=BOT, trait=None, or_else=(), danger=None, line=0, **fields
    ):
        """Add a message and return its id. `or_else` names grades that the judge cannot rule out.

        `danger` is its chance of `act`, and `line` the line that weighs most.
        """
        self._next_id += 1
        self._messages.append(
            Message(CHAT, self._next_id, room, START + at, sender, text, outgoing=sender == OWNER, **fields)
        )
        if grade:
            for notice in read_notices(text):
                confidence = 0.6 if or_else else 0.99
                usual = confidence if grade == "act" else 1 - confidence if "act" in or_else else 0.001
                plausible = frozenset({grade, *or_else})
                reading = Reading(grade, confidence, plausible, line, trait, danger or usual, self.reader)
                if notice.status != "resolved":
                    self._readings[reading_key(notice.body, notice.status)] = reading
        return self._next_id

    def repeat(self, times, text, grade=None, **options):
        return [self.post(at, text, grade, **options) for at in times]

    def room(self, room, *, read_up_to=10**9, muted=False, never_opened=False):
        """Set a room's state. By default everything has been read and nothing is muted."""
        self._rooms[room] = (read_up_to, None, muted, never_opened)

    def save(self, until=30 * DAY):
        """Store the timeline as if a pull had ended at `until`. It can be called again after more posts."""
        with self.workspace.archive() as archive:
            archive.state.claim(Identity("sample", OWNER))
            archive.chats.put(Chat(CHAT, "Fleet", "supergroup", True, "sample"))
            archive.chats.set_reach(CHAT, Reach(0, START + until))
            archive.chats.put_topics(
                Topic(CHAT, id, title) for id, title in ((OPS, "Ops"), (MONEY, "Money"), (SHOP, "Shop"))
            )
            people = [Sender(OWNER, "Owner", "owner"), Sender(CLIENT, "Client", "human")]
            archive.senders.put([*people, Sender(BOT, "Bot", "bot"), Sender(OTHER_BOT, "Other Bot", "bot")], "sample")
            archive.messages.put(self._messages, "sample")
            states = {room: self._rooms.get(room, (10**9, None, False, False)) for room in (OPS, MONEY, SHOP)}
            archive.watermarks.record(
                Watermark(RoomKey(CHAT, room), START + until, START + until, *state) for room, state in states.items()
            )
            archive.state.put("judge", version())
            archive.state.put("deep", version() + version(HEAD))
            for key, reading in self._readings.items():
                if not archive.readings.find(key):
                    archive.readings.add(key, reading)

    def audit(self, until=30 * DAY, **query):
        """The audit of the 30 days before `until`."""
        self.save(until)
        return run_audit(self.workspace, Query(offline=True, **query))


def link(message_id, room=OPS):
    return f"https://t.me/c/1234567890/{room}/{message_id}"


def hermes(job, body, job_id="0123456789ab"):
    """A body in Hermes Agent's cron wrapper."""
    footer = f'To stop or manage this job, send me a new message (e.g. "stop reminder {job}").'
    return f"Cronjob Response: {job}\n(job_id: {job_id})\n-------------\n\n{body}\n\n{footer}"
