"""A source's terms and age limit."""

import re
from datetime import datetime, timedelta

from extranet_agent.model.source import Source
from shared.messages import Message
from shared.text.normalising import normalise
from shared.text.variants import other_spellings


def _holds(text: str, term: str) -> bool:
    """Chinese has no spaces, so only a Latin term must stand as a whole word. A final * lets it run on."""
    plain = normalise(term).removesuffix("*")
    spellings = (plain, *other_spellings(plain, term))
    return any(_holds_spelling(text, spelling, runs_on=term.endswith("*")) for spelling in spellings)


def _holds_spelling(text: str, spelling: str, *, runs_on: bool) -> bool:
    pattern = r"\s*".join(map(re.escape, spelling.split()))
    start = r"(?<![a-z0-9])" if re.match("[a-z0-9]", pattern) else ""
    end = r"(?![a-z0-9])" if re.search("[a-z0-9]$", pattern) and not runs_on else ""
    return bool(re.search(start + pattern + end, text))


def early_refusal(source: Source, text: str, published: datetime | None, now: datetime) -> Message | None:
    """What a lead alone can settle. A wanted term that its title lacks may yet be in the page."""
    if source.max_age_days and published and published < now - timedelta(days=source.max_age_days):
        return Message(
            f"It is older than the source's limit of {source.max_age_days} days.",
            f"已超过该信息源 {source.max_age_days} 天的时限。",
        )
    plain = normalise(text) if source.none_terms else ""
    if term := next((term for term in source.none_terms if _holds(plain, term)), None):
        return Message(f'It has the excluded term "{term}".', f"含有排除词“{term}”。")
    return None


def refusal(source: Source, title: str, text: str, published: datetime | None, now: datetime) -> Message | None:
    """Why the source does not want this article, if it does not. An undated one is never too old."""
    whole = f"{title}\n{text}"
    if reason := early_refusal(source, whole, published, now):
        return reason
    plain = normalise(whole) if source.all_terms or source.any_terms else ""
    if term := next((term for term in source.all_terms if not _holds(plain, term)), None):
        return Message(f'It lacks the required term "{term}".', f"缺少必含词“{term}”。")
    if source.any_terms and not any(_holds(plain, term) for term in source.any_terms):
        return Message("It has none of the source's terms.", "不含该信息源的任何包含词。")
    return None
