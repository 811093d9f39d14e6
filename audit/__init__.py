"""Audit the alerts that machines post into Telegram forums."""
