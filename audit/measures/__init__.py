"""Counting: urgency, unread, volume and load. Every figure keeps its denominator, and unknown stays unknown."""
