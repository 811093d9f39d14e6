"""Exports in the shapes that Telegram Desktop writes."""

OWNER, BOT, PERSON = 7, 501, 8
NAMES = {OWNER: "Olive Owner", BOT: "Night Watch", PERSON: "Pat Person"}
FORUM = -1_000_000_004_242
NOON = 1_793_534_400  # 1 November 2026, UTC


def post(id, text="All is well", *, by=BOT, to=None, at=None, **more):
    entry = {"id": id, "type": "message", "date_unixtime": str(at or NOON + abs(id) % 1000 * 60), "text": text}
    entry |= {"from": NAMES.get(by), "from_id": f"user{by}"} | ({"reply_to_message_id": to} if to else {}) | more
    return {key: value for key, value in entry.items() if value is not ...}


def service(id, action, **more):
    entry = {"id": id, "type": "service", "date_unixtime": str(NOON + id * 60), "action": action, "text": ""}
    return entry | {"actor": NAMES[OWNER], "actor_id": f"user{OWNER}"} | more


def topic(id, title):
    return service(id, "topic_created", title=title)


def chat(*messages, name="Fleet", type="private_supergroup", id=4242):
    return {"name": name, "type": type, "id": id, "messages": list(messages)}


def account(*chats, left=(), owner=OWNER):
    return {
        "about": "Your data.",
        "personal_information": {"user_id": owner, "first_name": "Olive", "last_name": "Owner"},
        "contacts": {"list": [{"first_name": "Pat", "phone_number": "+1 555 0100"}]},
        "chats": {"about": "Your chats.", "list": list(chats)},
        "left_chats": {"list": list(left)},
    }
