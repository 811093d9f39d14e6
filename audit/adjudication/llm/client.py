"""One request to an LLM: a dossier in, a checked answer out."""

import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import pydantic_ai
from pydantic import BaseModel, Field
from pydantic_ai import Agent, NativeOutput, ToolOutput
from pydantic_ai.models import Model
from pydantic_ai.usage import RunUsage

from audit.adjudication.dossier import RUBRIC, Dossier, as_prose, find_quote
from audit.judge.llm.endpoint import Endpoint
from audit.model.cards import Grade

# The banner comes with a daily check for updates, which is a request to a host that the owner did not name.
pydantic_ai.BANNER_ENABLED = False

_INSTRUCTIONS = (
    "You triage alerts that bots sent to the person who runs a system. The user message is a JSON dossier on one "
    f"recurring condition. {RUBRIC}"
)
_MOST_TOKENS = 4096
"""The answer is short, but a reasoning model's thinking counts too."""


class LlmAnswer(BaseModel):
    """The grade of a condition."""

    quote: str = Field(description="The few words that decide the grade, copied exactly from the text of one card.")
    grade: Grade
    headline: str = Field(description="What happened, in under 100 characters, using only facts from the dossier.")
    next_step: str = Field(description="One sentence on what the owner should do.")


class InventedQuote(Exception):
    """The answer quotes words that are in no card."""


Judge = Agent[None, LlmAnswer]


@asynccontextmanager
async def open_judge(endpoint: Endpoint) -> AsyncIterator[Judge]:
    """Neither the client nor the agent retries, so the caller can count every request. Redirects are not followed."""
    url, key, name = endpoint.url, endpoint.key or "none", endpoint.llm.model
    if endpoint.llm.provider == "anthropic":
        import anthropic
        from pydantic_ai.models.anthropic import AnthropicModel
        from pydantic_ai.providers.anthropic import AnthropicProvider

        async with anthropic.DefaultAsyncHttpxClient(follow_redirects=False) as http:
            claude = anthropic.AsyncAnthropic(base_url=url, api_key=key, max_retries=0, http_client=http)
            yield _judge(AnthropicModel(name, provider=AnthropicProvider(anthropic_client=claude)))
        return

    import openai
    from pydantic_ai.models.ollama import OllamaModel
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.providers.ollama import OllamaProvider
    from pydantic_ai.providers.openai import OpenAIProvider
    from pydantic_ai.providers.openrouter import OpenRouterProvider

    async with openai.DefaultAsyncHttpxClient(follow_redirects=False) as http:
        client = openai.AsyncOpenAI(base_url=url, api_key=key, max_retries=0, http_client=http)
        if endpoint.llm.provider == "ollama":
            # Many local models cannot call tools, but the server can hold any of them to a schema.
            model = OllamaModel(name, provider=OllamaProvider(openai_client=client))
            yield _judge(model, native=bool(model.profile.get("supports_json_schema_output")))
        elif endpoint.llm.provider == "openrouter":
            yield _judge(OpenAIChatModel(name, provider=OpenRouterProvider(openai_client=client)))
        else:
            yield _judge(OpenAIChatModel(name, provider=OpenAIProvider(openai_client=client)))


def _judge(model: Model, *, native: bool = False) -> Judge:
    output = NativeOutput(LlmAnswer) if native else ToolOutput(LlmAnswer, name="grade_condition")
    return Agent(
        model, output_type=output, instructions=_INSTRUCTIONS, retries=0, model_settings={"max_tokens": _MOST_TOKENS}
    )


async def ask(judge: Judge, dossier: Dossier, usage: RunUsage, correction: str | None) -> LlmAnswer:
    """The cards travel as JSON strings in the user's turn, and the model has no tool but its answer."""
    result = await judge.run(json.dumps(dossier, ensure_ascii=False), instructions=correction, usage=usage)
    answer = result.output
    quote = find_quote(answer.quote, (card["text"] for card in dossier["cards"]))
    if quote is None:
        raise InventedQuote
    return LlmAnswer(
        quote=quote, grade=answer.grade, headline=as_prose(answer.headline), next_step=as_prose(answer.next_step)
    )
