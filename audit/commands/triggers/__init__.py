"""`triggers`: alarm words, tested against the grades."""
