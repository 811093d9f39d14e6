"""An LLM as the judge, for an owner who names one. Only `client` loads pydantic-ai."""
