"""What the ferry pages offer as sticks."""

import os
from pathlib import Path

from intranet_sync.database import current_home
from intranet_sync.web.application import web_settings
from shared.media import removable_media


def offered_sticks() -> list[Path]:
    """Those that are plugged in, then those of `[web] stick_folders` that are there."""
    folders = (Path(os.path.realpath(current_home().path / name)) for name in web_settings().stick_folders)
    return list(dict.fromkeys([*removable_media(), *filter(os.path.isdir, folders)]))
