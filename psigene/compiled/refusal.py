"""Why a computation stays in Python."""


class Refusal(Exception):
    """The code or the data is outside the compiled subset."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason
        self.place: tuple[str, int] | None = None  # a file and a line
        self.within: str | None = None  # the runtime's function that it has come out of

    def locate(self, filename: str, line: int) -> None:
        """Keep the innermost place that is in a file which a user can open."""
        if self.place is None and not filename.startswith("<psigene"):
            self.place = filename, line
            if self.within:
                self.reason = f"this calls `{self.within}`, which runs only in Python"
