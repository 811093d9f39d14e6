"""The only requests that can leave this program, and the client that enforces it."""

from typing import Any

from telethon import TelegramClient, functions, utils

READS = frozenset(
    {
        # Telethon sends these by itself, to open a connection and keep it alive.
        functions.PingRequest,
        functions.help.GetConfigRequest,
        functions.updates.GetStateRequest,
        functions.updates.GetDifferenceRequest,
        functions.updates.GetChannelDifferenceRequest,
        # A name that starts with "Get" proves nothing: GetMessagesViews adds views.
        functions.users.GetUsersRequest,
        functions.account.GetNotifySettingsRequest,
        functions.channels.GetParticipantsRequest,
        functions.messages.GetDialogsRequest,
        functions.messages.GetForumTopicsRequest,
        functions.messages.GetForumTopicsByIDRequest,
        functions.messages.GetFullChatRequest,
        functions.messages.GetHistoryRequest,
        functions.messages.GetRichMessageRequest,
    }
)
SIGN_IN = frozenset(
    {
        functions.auth.SendCodeRequest,
        functions.auth.SignInRequest,
        functions.auth.ExportLoginTokenRequest,
        functions.auth.ImportLoginTokenRequest,
        functions.account.GetPasswordRequest,
        functions.auth.CheckPasswordRequest,
    }
)
SIGN_OUT = frozenset({functions.auth.LogOutRequest})

_ENVELOPES = (functions.InvokeWithLayerRequest, functions.InvokeWithoutUpdatesRequest, functions.InitConnectionRequest)


class ForbiddenRequest(Exception):
    """A bug in this program, stopped before it reached the account."""


def guard(client: TelegramClient, allowed: frozenset[type]) -> None:
    """Check each request where it joins the send queue, since the first one and the pings bypass `client(...)`."""
    send = client._sender.send

    def send_if_allowed(request: Any, ordered: bool = False) -> Any:
        batch = list(request) if utils.is_list_like(request) else None
        for inner in [request] if batch is None else batch:
            while isinstance(inner, _ENVELOPES):
                inner = inner.query
            if type(inner) not in allowed:
                raise ForbiddenRequest(f"{type(inner).__name__} is not on the allowlist, and was not sent.")
        return send(request if batch is None else batch, ordered=ordered)

    client._sender.send = send_if_allowed
