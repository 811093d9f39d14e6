"""Checks of the bot, for an owner who has set one up."""

import time
from collections.abc import Iterator

from audit.commands.bot.api import TOKEN, connect_bot
from audit.commands.bot.handoff import agents_by_place, secret_of
from audit.commands.bot.memory import bot_memory_path, recall_bot
from audit.commands.doctor.check import Check
from audit.home.workspace import Workspace
from audit.model.time import HOUR, MINUTE
from audit.text.phrases import listing, span


def examine_bot(workspace: Workspace, *, offline: bool) -> Iterator[Check]:
    if not (workspace.setting(TOKEN) or bot_memory_path(workspace).exists()):
        return
    yield _last_round(workspace)
    if agents := workspace.config.bot.agents:
        with workspace.archive() as archive:
            agents_by_place(workspace, archive)
        for name in agents:
            secret_of(workspace, name)
        yield Check("bot", "ok", f"Fix it has the rooms and the secret of {listing(list(agents))}.")
    if offline or not workspace.setting(TOKEN):
        why = "because of --offline" if offline else f"since {TOKEN} is not set here"
        yield Check("bot", "note", f"Its token was not checked, {why}.")
        return
    with connect_bot(workspace, time.sleep) as api:
        api.greet()
        yield Check("bot", "ok", f"Telegram accepts the token of {api.name}, which has no webhook.")


def _last_round(workspace: Workspace) -> Check:
    memory = recall_bot(workspace)
    if memory.chat_closed:
        return Check("bot", "failed", "It cannot write to you. Open its chat from the audited account and press Start.")
    if memory.delivered_at is None:
        return Check("bot", "note", "It has never finished a round here. Start it with `forum-audit bot`.")
    age = max(workspace.now() - memory.delivered_at, 0)
    when = f"Its chat was last up to date {span(age)} ago."
    if age > HOUR + workspace.config.bot.pull_minutes * MINUTE:
        return Check("bot", "warning", f"{when} Check that `forum-audit bot` is running, and read its log.")
    if memory.watch.streak < 0:
        return Check("bot", "warning", f"{when} Its last pull failed, and its log says why.")
    return Check("bot", "ok", when)
