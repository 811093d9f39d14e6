"""Asking about many dossiers, within the owner's bounds on concurrency, calls and time."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from pydantic_ai import exceptions
from pydantic_ai.usage import RunUsage

from audit.adjudication.dossier import Dossier
from audit.adjudication.llm.client import InventedQuote, Judge, LlmAnswer, ask, open_judge
from audit.home.config import Llm
from audit.judge.llm.endpoint import Endpoint
from audit.progress import Progress
from audit.text.phrases import clip
from audit.text.secrets import MASK, mask_secrets

ATTEMPTS = 3
FIRST_PAUSE_SECONDS = 1.0
_LONGEST_PAUSE_SECONDS = 30.0
_OUTAGES_IN_A_ROW = 3
"""After this many dossiers lost to the server, the rest are not tried."""


class _Failure(NamedTuple):
    reason: str
    correction: str | None = None
    """What to tell the model, where its answer was at fault."""
    retry: bool = True
    fatal: bool = False
    """Every other request would fail too."""
    pause: float = 0


class Batch:
    def __init__(self, endpoint: Endpoint, settings: Llm, progress: Progress) -> None:
        self._endpoint = endpoint
        self._settings = settings
        self._progress = progress
        self._outages = 0
        self._halted: str | None = None
        self.calls = self.input_tokens = self.output_tokens = self.answered = 0
        self.failures: list[str] = []
        """Why, for each dossier that got no answer."""

    def run(self, dossiers: Sequence[Dossier], keep: Callable[[int, LlmAnswer], None]) -> None:
        """Work through the dossiers in order. `keep` gets each answer as it comes, with its dossier's index."""
        asyncio.run(self._run(dossiers, keep))

    async def _run(self, dossiers: Sequence[Dossier], keep: Callable[[int, LlmAnswer], None]) -> None:
        async def work(judge: Judge, waiting: Iterator[tuple[int, Dossier]]) -> None:
            for place, dossier in waiting:
                outcome = await self._settle(judge, dossier)
                if isinstance(outcome, LlmAnswer):
                    keep(place, outcome)
                    self.answered += 1
                else:
                    self.failures.append(outcome)
                self._progress.step("Asking the LLM", self.answered + len(self.failures), len(dossiers))

        waiting = enumerate(dossiers)
        workers = min(max(self._settings.concurrency, 1), len(dossiers))
        async with open_judge(self._endpoint) as judge:
            await asyncio.gather(*(work(judge, waiting) for _ in range(workers)))

    async def _settle(self, judge: Judge, dossier: Dossier) -> LlmAnswer | str:
        """An answer, or why there is none."""
        if obstacle := self._obstacle():
            return obstacle
        outcome = await self._attempt(judge, dossier, None)
        for retry in range(1, ATTEMPTS):
            if isinstance(outcome, LlmAnswer) or outcome.fatal or not outcome.retry:
                break
            if not outcome.correction:
                await asyncio.sleep(min(outcome.pause or FIRST_PAUSE_SECONDS * retry, _LONGEST_PAUSE_SECONDS))
            if self._obstacle():
                break
            outcome = await self._attempt(judge, dossier, outcome.correction)
        if isinstance(outcome, LlmAnswer):
            self._outages = 0
            return outcome
        self._outages += outcome.retry and not outcome.correction
        if outcome.fatal or self._outages >= _OUTAGES_IN_A_ROW:
            self._halted = outcome.reason
        return outcome.reason

    def _obstacle(self) -> str | None:
        if not self._halted and self.calls >= self._settings.max_calls:
            return f"The limit on calls ({self._settings.max_calls:,}) was reached; `max_calls` under [llm] sets it."
        return self._halted

    async def _attempt(self, judge: Judge, dossier: Dossier, correction: str | None) -> LlmAnswer | _Failure:
        self.calls += 1
        usage = RunUsage()
        try:
            async with asyncio.timeout(self._settings.timeout_seconds):
                return await ask(judge, dossier, usage, correction)
        except Exception as error:
            # A server can send anything at all, and the clients fail on it in many ways. None may cost the report.
            return self._failure(error)
        finally:
            self.input_tokens += usage.input_tokens
            self.output_tokens += usage.output_tokens

    def _failure(self, error: Exception) -> _Failure:
        if getattr(error.__cause__, "status_code", None) in range(300, 400):
            return _Failure(f"{self._endpoint.place} redirects, which is not followed. Give the final URL.", fatal=True)
        match error:
            case InventedQuote():
                return _Failure("Its quote was not in the cards.", "Copy `quote` from a card, character for character.")
            case exceptions.OutputTokenLimitExceeded():
                return _Failure("Its reply was cut off.", "Keep the answer short.")
            case exceptions.ModelHTTPError():
                return self._refusal(error)
            case TimeoutError() | exceptions.ModelTimeoutError():
                seconds = self._settings.timeout_seconds
                return _Failure(f"It did not answer within {seconds} s; `timeout_seconds` under [llm] sets that.")
            case exceptions.ModelConnectionError():
                return _Failure(
                    f"{self._endpoint.place} could not be reached. Check the URL and that the server is up."
                )
            case exceptions.UnexpectedModelBehavior() if not isinstance(error, exceptions.ModelAPIError):
                return _Failure("Its reply did not fit the schema.", "Answer with every field of the schema.")
        return _Failure(f"{self._endpoint.place} did not reply as an LLM does ({self._safe(error)}). Check the URL.")

    def _refusal(self, error: exceptions.ModelHTTPError) -> _Failure:
        status, llm = error.status_code, self._endpoint.llm
        if status in (401, 403):
            return _Failure(f"The key was refused (HTTP {status}). Check {llm.key_variable}.", fatal=True)
        if status == 404:
            place = self._endpoint.place
            return _Failure(f"{place} does not serve {llm.model} (HTTP {status}). Check the name and URL.", fatal=True)
        body = error.body.get("error", error.body) if isinstance(error.body, dict) else error.body
        said = self._safe(body.get("message", body) if isinstance(body, dict) else body or "no reason given")
        return _Failure(
            f"The server said HTTP {status} ({said}).",
            retry=status in (408, 409, 429) or status >= 500,
            fatal=isinstance(error, exceptions.ModelQuotaExceededError),
            pause=error.retry_after or 0,
        )

    def _safe(self, said: object) -> str:
        """A server's words may repeat the key."""
        key = self._endpoint.key
        return clip(mask_secrets(str(said).replace(key, MASK) if key else str(said)), 160)
