"""Who may enter a folder that Gapferry makes."""

import sys


def inner_mode(platform: str = sys.platform) -> int:
    """For a private folder within a home, or within the folder of backups.

    On Windows, Python turns 0o700 into an access list of its own, which shuts out the service's account. There the
    folder must inherit its parent's list.
    """
    return 0o777 if platform == "win32" else 0o700
