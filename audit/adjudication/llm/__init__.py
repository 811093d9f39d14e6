"""Storing an LLM's answers, and applying them to cards and conditions."""
