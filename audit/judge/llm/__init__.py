"""An LLM as a reader of cards, for an owner who names one. Only `client` loads pydantic-ai."""
