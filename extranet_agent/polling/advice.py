"""What keeps a valid source from gathering, told while the operator is still at the keyboard."""

from datetime import UTC, datetime

from extranet_agent.model.mailbox import NO_PASSWORD
from extranet_agent.model.source import Source
from extranet_agent.polling.providers import NO_PROVIDER, chosen_providers
from extranet_agent.settings.sources import Sources
from shared.home import Home
from shared.messages import Message


def advice(source: Source, home: Home) -> Message | None:
    if source.has_ended(datetime.now(UTC)):
        return Message(
            f"Its last day, {source.ends}, has passed, so it is not polled. Edit it with --ends.",
            f"其截止日期 {source.ends} 已过，因此不会采集。请用 --ends 修改。",
        )
    if source.kind == "imap" and not source.secret and not source.oauth_url:
        return NO_PASSWORD
    if source.kind == "keyword" and not chosen_providers(source, home.settings(Sources)):
        return NO_PROVIDER
    return None
