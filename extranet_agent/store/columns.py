"""Times and messages as the gathering tables hold them."""

import json
from datetime import UTC, datetime

from shared.messages import Message


def seconds_of(moment: datetime | None) -> float | None:
    return moment.timestamp() if moment else None


def moment_of(seconds: float | None) -> datetime | None:
    return None if seconds is None else datetime.fromtimestamp(seconds, UTC)


def text_of(message: Message | None) -> str | None:
    return json.dumps(message.to_json(), ensure_ascii=False) if message else None


def message_of(text: str | None) -> Message | None:
    return Message(**json.loads(text)) if text else None
