"""Cases out for another reader to grade, and its answers back."""
