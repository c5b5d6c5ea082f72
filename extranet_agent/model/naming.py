"""A source's display name. It crosses in bundles, so it never holds a token, a password or a whole address."""

import re
from pathlib import Path

from extranet_agent.model.clean_leads import one_line
from extranet_agent.model.mailbox import parse_mailbox
from extranet_agent.model.privacy import redact_text, tokens_in
from extranet_agent.model.source import Source
from shared.messages import Message
from shared.urls import host_of

MAX_NAME_CHARACTERS = 120


def default_name(source: Source) -> str:
    if source.kind == "imap":
        box = parse_mailbox(source.location)
        name = f"{box.host} {box.folder}"
    else:
        name = source.location if source.kind == "keyword" else host_of(source.location) or Path(source.location).name
    return one_line(name, MAX_NAME_CHARACTERS)


def safe_name(source: Source, wanted: str) -> str:
    """Feed readers use the address as a missing title, and a private feed's title may repeat its token."""
    return one_line(redact_text(wanted, tokens_in(source.location)), MAX_NAME_CHARACTERS) or default_name(source)


def without_host(problem: Message, host: str) -> Message:
    """For a line that has named the host already."""
    opening = re.compile(rf"^{re.escape(host)}(:\d+)? ")
    return Message(opening.sub("The site ", problem.en), opening.sub("该网站", problem.zh))
