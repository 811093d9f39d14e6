"""Where messages come from. No other package knows Telethon."""
