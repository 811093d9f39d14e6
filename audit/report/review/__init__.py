"""Showing the monthly review: on the terminal, and as Markdown, HTML and JSON."""
