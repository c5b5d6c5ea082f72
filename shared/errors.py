"""The root of every package's error tree."""

from shared.messages import Message


class GapferryError(Exception):
    """Something a person can put right. The command prints the message and exits with 1."""

    def __init__(self, message: Message) -> None:
        super().__init__(message)
        self.message = message


class HomeError(GapferryError):
    """A home is missing, in use, or written by a newer Gapferry."""


class SettingsError(GapferryError):
    """settings.toml cannot be read, or holds a wrong value."""


class InputError(GapferryError):
    """A file or value that the user gave cannot be used."""
