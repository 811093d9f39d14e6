"""How long work tells the owner that it is alive."""


class Progress:
    """Says nothing. The command line passes a subclass that writes to standard error."""

    def note(self, text: str) -> None:
        """Something worth a line of its own, such as a flood wait."""

    def step(self, label: str, done: int, total: int | None = None) -> None:
        """`done` units of the work called `label` are finished."""
