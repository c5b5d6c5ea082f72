"""What can go wrong with a source."""

from shared.errors import GapferryError
from shared.messages import Message


class SourceError(GapferryError):
    """A source cannot be polled or set up. The message holds no secret, so it may be logged and may cross."""


class NotAFeed(SourceError):
    """The bytes are a web page, or something else that lists no links."""


class AlreadyAdded(SourceError):
    """Another source has this location."""

    def __init__(self, message: Message, source_id: str) -> None:
        super().__init__(message)
        self.source_id = source_id
