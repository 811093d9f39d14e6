"""Sending requests to an LLM, within the owner's bounds on concurrency, calls and time."""

import asyncio
from collections.abc import Iterator, Sequence
from typing import Any

from audit.home.workspace import Workspace
from audit.judge.llm.endpoint import NamedLlm, endpoint_of
from audit.judge.llm.program import ProgramChannel, command_of
from audit.judge.llm.request import Channel, Failure, Request, Spending, as_json

ATTEMPTS = 3
FIRST_PAUSE_SECONDS = 1.0
_LONGEST_PAUSE_SECONDS = 30.0
_OUTAGES_IN_A_ROW = 3
"""After this many requests lost to the server, the rest are not tried."""
_BATCH_CARDS, OLLAMA_BATCH_CARDS = 40, 5
"""Ollama gives a model a context of a few thousand tokens, and silently drops what does not fit."""


class Caller:
    """One budget of calls. Raises AuditError if the LLM cannot be addressed."""

    def __init__(self, workspace: Workspace, llm: NamedLlm, max_calls: int | None = None) -> None:
        self._settings = settings = workspace.config.llm
        self._max_calls = settings.max_calls if max_calls is None else max_calls
        self._channel = _channel(workspace, llm)
        self._outages = 0
        self._halted: Failure | None = None
        self.place = self._channel.place
        self.batch_cards = settings.batch_cards or (OLLAMA_BATCH_CARDS if llm.provider == "ollama" else _BATCH_CARDS)
        self.tally = Spending()

    @property
    def obstacle(self) -> Failure | None:
        """Why nothing more will be sent."""
        if not self._halted and self.tally.calls >= self._max_calls:
            return Failure(f"The limit on calls ({self._max_calls:,}) was reached; `max_calls` under [llm] sets it.")
        return self._halted

    def send(self, requests: Sequence[Request[Any]]) -> None:
        """In order. Each request takes its replies as they come, or gets a `failure`."""

        async def work(waiting: Iterator[Request[Any]]) -> None:
            for request in waiting:
                request.failure = self.obstacle or await self._settle(request)

        async def run() -> None:
            waiting, workers = iter(requests), min(max(self._settings.concurrency, 1), len(requests))
            async with self._channel.open():
                await asyncio.gather(*(work(waiting) for _ in range(workers)))

        try:
            asyncio.run(run())
        except Failure as unopened:
            self._halted = unopened
            for request in requests:
                request.failure = unopened

    async def _settle(self, request: Request[Any]) -> Failure | None:
        failure = await self._attempt(request, None)
        for retry in range(1, ATTEMPTS):
            if not failure or failure.fatal or not failure.retry:
                break
            if not failure.correction:
                await asyncio.sleep(min(failure.pause or FIRST_PAUSE_SECONDS * retry, _LONGEST_PAUSE_SECONDS))
            if self.obstacle:
                break
            failure = await self._attempt(request, failure.correction)
        if not failure:
            self._outages = 0
            return None
        self._outages += failure.retry and not failure.correction
        if failure.fatal or self._outages >= _OUTAGES_IN_A_ROW:
            self._halted = failure
        return failure

    async def _attempt(self, request: Request[Any], correction: str | None) -> Failure | None:
        self.tally.calls += 1
        seconds = self._settings.timeout_seconds
        instructions = f"{request.instructions}\n\n{correction}" if correction else request.instructions
        try:
            async with asyncio.timeout(seconds):
                reply = await self._channel.ask(instructions, as_json(request.data()), request.shape, self.tally)
            request.take(reply)
        except TimeoutError:
            return Failure(f"It did not answer within {seconds} s; `timeout_seconds` under [llm] sets that.")
        except Failure as failure:
            return failure
        return None


def _channel(workspace: Workspace, llm: NamedLlm) -> Channel:
    if llm.is_program:
        return ProgramChannel(command_of(workspace, llm.model), workspace.home)
    endpoint = endpoint_of(workspace, llm)

    from audit.judge.llm.client import ApiChannel

    return ApiChannel(endpoint)
