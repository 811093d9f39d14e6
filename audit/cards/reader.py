"""Bringing the archive's cards up to date with its messages. Each message is read once, unless it changes."""

from collections import Counter
from collections.abc import Collection

from audit.archive import Archive
from audit.archive.cards import NewCard
from audit.cards import formats
from audit.cards.classes import CONTEXT, Classifier
from audit.cards.notices import read_notices
from audit.cards.wording import word
from audit.home.config import Config
from audit.home.scope import senders_called
from audit.model.history import Chat
from audit.progress import Progress

_VERSION = 3
"""Raise this when a change to this package or to secret masking should make archives read their messages again."""
_BATCH = 20_000


def read_messages(archive: Archive, config: Config, since: int, until: int, progress: Progress) -> None:
    """Class the new and changed messages of a period and store their cards, committing batch by batch."""
    limits = config.thresholds
    rules = repr((_VERSION, config.markers, limits.answer_minutes, limits.crash_loop_restarts_per_hour))
    if archive.state.get("reader") != rules:
        archive.messages.clear_classes()
        archive.state.put("reader", rules)
    machines = _find_machines(archive, config, since, until)
    chats = archive.chats.all()
    waiting = archive.messages.count_unclassed(since, until)
    done = 0
    for chat_id in waiting:
        while times := archive.messages.unclassed_times(chat_id, since, until, _BATCH):
            _read_stretch(archive, config, chats[chat_id], machines, times[0] - CONTEXT, times[-1] + CONTEXT)
            archive.commit()
            done += len(times)
            progress.step("Reading messages", done, sum(waiting.values()))


def _read_stretch(
    archive: Archive, config: Config, chat: Chat, machines: Collection[int], since: int, until: int
) -> None:
    messages = list(archive.messages.between(chat.id, since - CONTEXT, until + CONTEXT))
    replied_to = {message.reply_to for message in messages if message.reply_to}
    parents = filter(None, (archive.messages.get(chat.id, message_id) for message_id in replied_to))
    authors = {parent.id: parent.sender_id for parent in parents if not parent.service}

    classes, cards = [], []
    for parts, kind, notices in Classifier(chat, machines, authors, config).run(messages):
        classes += [(part.id, kind) for part in parts if since <= part.at < until]
        if since <= parts[0].at < until:
            for place, notice in enumerate(notices):
                template, figures, occurrence = word(notice.body)
                cards.append(NewCard(parts, place, notice, template, " ".join(map(repr, figures)), occurrence))
    archive.cards.replace(chat.id, (message_id for message_id, _ in classes), cards)
    archive.messages.set_classes(chat.id, classes)


def _find_machines(archive: Archive, config: Config, since: int, until: int) -> set[int]:
    """Bots, the accounts that `audit.toml` calls agents, and unknown senders that write in a known format."""
    senders = archive.senders.declared().values()
    before = archive.senders.machines()
    unknown = {sender.id for sender in senders if sender.kind == "unknown"}
    machines = {sender.id for sender in senders if sender.kind == "bot"} | (before & unknown)
    machines |= {sender.id for name in config.agents for sender in senders_called(senders, str(name))}
    if unknown - machines and archive.messages.count_unclassed(since, until):
        machines |= _writing_known_formats(archive, unknown - machines, since, until)
    for sender_id in machines ^ before:
        archive.senders.set_machine(sender_id, sender_id in machines)
    return machines


def _writing_known_formats(archive: Archive, sender_ids: set[int], since: int, until: int) -> set[int]:
    """A person may paste an alert now and then, so it takes three, or half of what the sender wrote."""
    enough = 3
    written: Counter[int] = Counter()
    known: Counter[int] = Counter()
    for sender_id, text in archive.messages.own_words(sender_ids, since, until):
        if known[sender_id] < enough:
            written[sender_id] += 1
            bubble = text.startswith("⏳") and formats.is_progress(text)
            known[sender_id] += bubble or read_notices(text)[0].format is not None
    return {sender_id for sender_id in written if known[sender_id] >= min(enough, written[sender_id] / 2)}
