"""What can go wrong with a source."""

from shared.errors import GapferryError


class SourceError(GapferryError):
    """A source cannot be polled or set up. The message holds no secret, so it may be logged and may cross."""


class NotAFeed(SourceError):
    """The bytes are a web page, or something else that lists no links."""
