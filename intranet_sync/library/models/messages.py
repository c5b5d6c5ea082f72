"""A reason, as a JSON column keeps it in both languages."""

from shared.messages import Message


def stored_message(value: dict[str, str] | None) -> Message | None:
    return Message(**value) if value else None
