"""The facts about an article, which travel as one value from extraction to the payload."""

from collections.abc import Sequence
from datetime import date

from pydantic import AwareDatetime, BaseModel, ConfigDict

from bundle_format.payloads.article import Deadline
from shared.notices.facts import read_facts


class Particulars(BaseModel):
    """Each is read in `extraction.article.particulars`, and crosses in the `Article` field of the same name."""

    model_config = ConfigDict(frozen=True)

    published: AwareDatetime | None = None
    author: str = ""
    origin: str = ""
    document_number: str = ""
    issuers: tuple[str, ...] = ()
    index_number: str = ""
    written: date | None = None
    effective: date | None = None
    lapses: date | None = None
    deadlines: tuple[Deadline, ...] = ()

    def stated(self) -> dict[str, object]:
        """By name, without those that the page does not give."""
        return {name: value for name, value in self if value}

    def with_facts_of(self, title: str, text: str, day: date | None, beside: Sequence[str] = ()) -> "Particulars":
        """What is already known stands, but for the deadlines, which hang on the whole text and on `day`."""
        facts = read_facts(title, text, day, beside, written=self.written)
        deadlines = tuple(Deadline(**vars(one)) for one in facts.deadlines)
        # A signature on a later page outranks the first page's headline.
        issuers = facts.issuers if facts.written and not self.written else ()
        known = self.stated() | {"deadlines": deadlines, "issuers": issuers or self.issuers or facts.issuers}
        return self.model_copy(update=vars(facts) | known)
