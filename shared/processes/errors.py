"""How work in a child process can fail."""

from shared.errors import GapferryError


class Overrun(Exception):
    """The work took too long, or its process died."""


class Interrupted(Exception):
    """The caller was told to stop while it waited."""


class StartError(GapferryError):
    """The process would not start. That is the machine's fault, so no file is blamed for it."""
