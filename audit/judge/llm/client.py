"""An LLM behind an HTTP API."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any

import pydantic_ai
from pydantic_ai import Agent, NativeOutput, ToolOutput, exceptions
from pydantic_ai.models import Model
from pydantic_ai.usage import RunUsage

from audit.judge.llm.endpoint import Endpoint
from audit.judge.llm.request import Failure, Shape, Spending, misshapen
from audit.text.phrases import clip
from audit.text.secrets import MASK, mask_secrets

# The banner comes with a daily check for updates, which is a request to a host that the owner did not name.
pydantic_ai.BANNER_ENABLED = False

_MOST_TOKENS = 16_000
"""An answer takes a quarter of this, but a reasoning model's thinking counts too."""
_SECONDS_TO_CONNECT = 5


class ApiChannel:
    """The data goes in the user's turn, and the model has no tool but its answer."""

    _model: Model
    _is_native: bool

    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self.place = f"at {endpoint.place}"

    @asynccontextmanager
    async def open(self) -> AsyncIterator[None]:
        async with AsyncExitStack() as stack:
            try:
                self._model = await self._connect(stack)
                self._is_native = self._is_held_to_a_schema()
            except Exception as error:
                check = "Check the model's name, the URL, and any proxy or certificate in the environment."
                raise Failure(f"Its client could not be set up ({self._safe(error)}). {check}", fatal=True) from error
            yield

    async def _connect(self, stack: AsyncExitStack) -> Model:
        """Neither the client nor the agent retries, so every request is counted. Redirects are not followed."""
        url, key, llm = self._endpoint.url, self._endpoint.key or "none", self._endpoint.llm
        options: dict[str, Any] = {
            "follow_redirects": False,
            "trust_env": not self._endpoint.is_direct,
            "timeout": (_SECONDS_TO_CONNECT, None, None, None),  # the rest is bounded by `timeout_seconds` alone
        }
        if llm.provider == "anthropic":
            import anthropic
            from pydantic_ai.models.anthropic import AnthropicModel
            from pydantic_ai.providers.anthropic import AnthropicProvider

            http = await stack.enter_async_context(anthropic.DefaultAsyncHttpxClient(**options))
            claude = anthropic.AsyncAnthropic(base_url=url, api_key=key, max_retries=0, http_client=http)
            return AnthropicModel(llm.model, provider=AnthropicProvider(anthropic_client=claude))

        import openai
        from pydantic_ai.models.ollama import OllamaModel
        from pydantic_ai.models.openai import OpenAIChatModel
        from pydantic_ai.providers.ollama import OllamaProvider
        from pydantic_ai.providers.openai import OpenAIProvider
        from pydantic_ai.providers.openrouter import OpenRouterProvider

        http = await stack.enter_async_context(openai.DefaultAsyncHttpxClient(**options))
        client = openai.AsyncOpenAI(base_url=url, api_key=key, max_retries=0, http_client=http)
        if llm.provider == "ollama":
            return OllamaModel(llm.model, provider=OllamaProvider(openai_client=client))
        if llm.provider == "openrouter":
            return OpenAIChatModel(llm.model, provider=OpenRouterProvider(openai_client=client))
        return OpenAIChatModel(llm.model, provider=OpenAIProvider(openai_client=client))

    async def ask(self, instructions: str, data: str, shape: type[Shape], tally: Spending) -> Shape:
        output = NativeOutput(shape) if self._is_native else ToolOutput(shape, name="answer")
        agent = Agent(self._model, output_type=output, instructions=instructions, retries=0)
        usage = RunUsage()
        try:
            return (await agent.run(data, usage=usage, model_settings={"max_tokens": _MOST_TOKENS})).output
        except Exception as error:
            # A server can send anything at all, and the clients fail on it in many ways. None may cost the report.
            raise self._failure(error) from error
        finally:
            tally.input_tokens += usage.input_tokens
            tally.output_tokens += usage.output_tokens

    def _is_held_to_a_schema(self) -> bool:
        """Compatible servers know tool calls best. But many local models make none, and reasoning ones refuse."""
        profile = self._model.profile
        shuns_tools = (
            self._endpoint.llm.provider == "ollama"
            or profile.get("openai_chat_function_tools_require_reasoning_off")
            or not profile.get("supports_forced_tool_choice", True)
        )
        return bool(shuns_tools and profile.get("supports_json_schema_output"))

    def _failure(self, error: Exception) -> Failure:
        place = self._endpoint.place
        if getattr(error.__cause__, "status_code", None) in range(300, 400):
            return Failure(f"{place} redirects, which is not followed. Give the final URL.", fatal=True)
        match error:
            case exceptions.OutputTokenLimitExceeded():
                return Failure("Its reply was cut off; lower `batch_cards` under [llm].", "Keep the answer short.")
            case exceptions.ContentFilterError():
                return Failure("The provider's content filter stopped the answer. Try another model.", retry=False)
            case exceptions.ModelHTTPError():
                return self._refusal(error)
            case exceptions.ModelConnectionError() | exceptions.ModelTimeoutError():
                return Failure(f"{place} could not be reached. Check the URL and that the server is up.")
            case exceptions.UnexpectedModelBehavior() if not isinstance(error, exceptions.ModelAPIError):
                return misshapen()
        return Failure(f"{place} did not reply as an LLM does ({self._safe(error)}). Check the URL.")

    def _refusal(self, error: exceptions.ModelHTTPError) -> Failure:
        status, llm = error.status_code, self._endpoint.llm
        body = error.body.get("error", error.body) if isinstance(error.body, dict) else error.body
        said = self._safe((body.get("message", body) if isinstance(body, dict) else body) or "no reason given")
        if status in (401, 403):
            return Failure(f"The key was refused (HTTP {status}: {said}). Check {llm.key_variable}.", fatal=True)
        if status == 404:
            unserved = f"{self._endpoint.place} does not serve {llm.model}"
            return Failure(f"{unserved} (HTTP {status}: {said}). Check the name and URL.", fatal=True)
        return Failure(
            f"The server said HTTP {status} ({said}).",
            retry=status in (408, 409, 429) or status >= 500,
            fatal=isinstance(error, exceptions.ModelQuotaExceededError),
            pause=error.retry_after or 0,
        )

    def _safe(self, said: object) -> str:
        """A server's words may repeat the key."""
        key = self._endpoint.key
        return clip(mask_secrets(str(said).replace(key, MASK) if key else str(said)), 160)
