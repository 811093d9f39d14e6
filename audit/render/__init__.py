"""Showing results. Renderers compute nothing, and text from Telegram stays text in every one of them."""
