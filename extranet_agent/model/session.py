"""The cookies of a script that has signed in, which open its pages' pictures and attachments too."""

from pydantic import BaseModel, ConfigDict, Field


class SessionCookie(BaseModel):
    model_config = ConfigDict(frozen=True)

    name: str
    value: str = Field(repr=False)
    domain: str
    """With a leading dot if it is for subdomains too."""
    path: str
    secure: bool


Session = tuple[SessionCookie, ...]
