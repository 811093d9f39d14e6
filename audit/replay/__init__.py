"""From verdict to fix: briefs, delivery policies tried on history, alarm words, and proof that a fix held."""
