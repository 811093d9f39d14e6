"""Settling the listed and the doubtful conditions, one key each."""
