"""From messages to cards: classes, formats, framing and wording. Patterns here extract shapes and never grade."""

from audit.cards.notices import read_notices

__all__ = ["read_notices"]
