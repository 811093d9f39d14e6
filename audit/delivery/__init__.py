"""Whether a card speaks: episodes, the reminder ladder, "clearly worse", and policies."""
