"""Choosing who reads the cards: what this machine offers, and the exam."""
