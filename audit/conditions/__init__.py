"""From cards to conditions: what is the same thing, why, and how its episodes ran."""
