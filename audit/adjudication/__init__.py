"""Verdicts: each card's reading, weighed with its condition's history and with rulings."""
