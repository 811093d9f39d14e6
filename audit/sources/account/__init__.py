"""The owner's own Telegram account, read and never written."""

from audit.sources.account.pulling import PulledChat, PullResult, fetch_around, pull, survey

__all__ = ["PullResult", "PulledChat", "fetch_around", "pull", "survey"]
