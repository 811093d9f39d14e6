"""`replay`: delivery policies tried on history, and the fix briefs that follow from them."""
