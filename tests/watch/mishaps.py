"""What can befall a timeline while it is watched."""

from dataclasses import replace

from audit.archive.chats import ChatStore
from tests.fleet import START


def edit(fleet, message_id, text, grade, at):
    place = next(place for place, it in enumerate(fleet._messages) if it.id == message_id)
    fleet.post(at, text, grade)
    fleet._messages.pop()
    fleet._messages[place] = fleet._messages[place]._replace(text=text, edited_at=START + at)


def lose_chat(patch):
    """From now on, each pull notes that it could not open the chat."""
    store = ChatStore.set_reach
    patch.setattr(ChatStore, "set_reach", lambda it, id, to: store(it, id, replace(to, problem="access was lost.")))
