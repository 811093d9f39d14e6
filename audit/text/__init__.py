"""Words in and out: phrases, dates, links, files, JSON lines and secrets."""
