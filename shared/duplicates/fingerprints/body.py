"""A document's text, simplified and cut into words once for both the story finder and the portal's index."""

from functools import cached_property

from shared.duplicates.fingerprints.credits import without_credits
from shared.text.normalising import simplify
from shared.text.segmenting import word_counts

COUNTED_CHARACTERS = 20_000


class Body:
    def __init__(self, text: str) -> None:
        self.simplified = simplify(text)
        self.lines = without_credits(self.simplified)
        """The paragraphs that are compared: in their own case, and without credits."""

    @property
    def counted(self) -> str:
        """The part that keywords come from."""
        return "\n".join(self.lines)[:COUNTED_CHARACTERS].lower()

    @cached_property
    def counts(self) -> dict[str, int]:
        """Of the words in `counted`. Do not change it."""
        return word_counts(self.counted)

    def forget_counts(self) -> None:
        """They are most of its size."""
        vars(self).pop("counts", None)
