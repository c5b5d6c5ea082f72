"""The facts about an article, which travel as one value from extraction to the payload."""

from pydantic import AwareDatetime, BaseModel, ConfigDict


class Particulars(BaseModel):
    """Each is read in `extraction.article.particulars`, and crosses in the `Article` field of the same name."""

    model_config = ConfigDict(frozen=True)

    published: AwareDatetime | None = None
    author: str = ""
    origin: str = ""
    document_number: str = ""

    def stated(self) -> dict[str, object]:
        """By name, without those that the page does not give."""
        return {name: value for name, value in self if value}
