"""The setting under which nothing is written to a stick from inside."""

from pathlib import Path

from bundle_format.errors import FerryError
from intranet_sync.settings.ferry import Ferry
from shared.home import Home
from shared.media import FindSticks, removable_media
from shared.messages import Message


def is_one_way(home: Home) -> bool:
    return home.settings(Ferry).one_way


def require_return_trip(home: Home) -> None:
    """Raises FerryError on a one-way site."""
    if is_one_way(home):
        raise FerryError(
            Message(
                "This is a one-way site: nothing is written to a stick from inside. "
                "Only the security officer should change [ferry] one_way in settings.toml.",
                "本单位为单向摆渡：内网端不向 U 盘写入任何内容。settings.toml 中的 [ferry] one_way 只应由安全员更改。",
            )
        )


def refuse_stick(home: Home, target: Path, find_sticks: FindSticks = removable_media) -> None:
    """For other commands that write files. Raises FerryError for a target on removable media, on a one-way site."""
    if is_one_way(home) and any(target.resolve().is_relative_to(stick) for stick in find_sticks()):
        require_return_trip(home)
