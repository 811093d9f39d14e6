"""Handing a fix brief to the agent that owns a room, through Hermes's signed webhook or OpenClaw's hook."""

import hmac
import json

import httpx

from audit.archive import Archive
from audit.errors import AuditError, UsageError
from audit.home.config import Agent
from audit.home.scope import chats_called, find_room
from audit.home.workspace import Workspace
from audit.model.history import RoomKey

_WAIT_SECONDS = 20
"""OpenClaw takes up to 15 s to admit a run."""


def agents_by_place(workspace: Workspace, archive: Archive) -> dict[RoomKey | int | None, str]:
    """By room, by chat, and under None for the rest. A name that fits nothing must not send a brief elsewhere."""
    chats, topics = archive.chats.all().values(), archive.chats.topics()
    found: dict[RoomKey | int | None, str] = {}
    for name, agent in workspace.config.bot.agents.items():
        places: list[RoomKey | int | None] = [] if agent.rooms else [None]
        for room in map(str, agent.rooms):
            try:
                places.append(find_room(chats, topics, room, in_full=True))
            except UsageError as error:
                if not (whole := chats_called(chats, room)):
                    raise AuditError(f"[bot.agents.{name}] in {workspace.config_path}: {error}") from None
                places += (chat.id for chat in whole)
        for place in places:
            if found.setdefault(place, name) != name:
                raise AuditError(f"{workspace.config_path} gives {found[place]} and {name} the same `rooms`. Pick one.")
    return found


def agent_for(workspace: Workspace, archive: Archive, room: RoomKey) -> str | None:
    agents = agents_by_place(workspace, archive)
    return agents.get(room) or agents.get(room.chat_id) or agents.get(None)


def secret_of(workspace: Workspace, name: str) -> str:
    """The setting is never quoted back, since people paste the secret itself there."""
    secret = workspace.setting(workspace.config.bot.agents[name].secret_env)
    if not (secret and secret.isascii() and secret.isprintable()):
        raise AuditError(
            f"`secret_env` of [bot.agents.{name}] must name a variable that holds the hook's secret, in ASCII. "
            f"Set that variable in {workspace.env_path}."
        )
    return secret


def hand_over(workspace: Workspace, name: str, brief: str, key: str) -> None:
    """Both runtimes start one run for a `key`, so a brief that may have arrived can be sent again."""
    agent, secret = workspace.config.bot.agents[name], secret_of(workspace, name)
    body, headers = (
        _hermes(brief, key, secret, workspace.now()) if agent.hermes else _openclaw(brief, key, secret, agent)
    )
    try:
        response = httpx.post(
            agent.hermes or agent.openclaw,
            content=body,
            headers={"Content-Type": "application/json", **headers},
            timeout=_WAIT_SECONDS,
            trust_env=False,
        )
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise AuditError(
            f"Could not reach {name} ({type(error).__name__}). Check that it runs, and its address."
        ) from None
    if not response.is_success:
        fix = "Check its secret." if response.status_code == httpx.codes.UNAUTHORIZED else "Check its address and log."
        raise AuditError(f"{name} refused the brief with HTTP {response.status_code}. {fix}")
    if agent.hermes and b'"ignored"' in response.content:
        raise AuditError(f"{name}'s route ignored the brief. Let it take the event `fix_brief`.")


def _hermes(brief: str, key: str, secret: str, now: int) -> tuple[bytes, dict[str, str]]:
    body = json.dumps({"event_type": "fix_brief", "brief": brief}).encode()
    signature = hmac.new(secret.encode(), b"%d.%b" % (now, body), "sha256").hexdigest()
    return body, {"X-Webhook-Timestamp": str(now), "X-Webhook-Signature-V2": signature, "X-Request-ID": key}


def _openclaw(brief: str, key: str, secret: str, agent: Agent) -> tuple[bytes, dict[str, str]]:
    """It names no destination, since the room may be a client's."""
    fields = {"name": "forum-audit", "message": brief} | ({"agentId": agent.agent_id} if agent.agent_id else {})
    return json.dumps(fields).encode(), {"Authorization": f"Bearer {secret}", "Idempotency-Key": key}
