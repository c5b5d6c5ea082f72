"""What `gapferry portal expire` removes when it is given no limits."""

from shared.settings import Section, setting


class Expiry(Section):
    section = "expiry"

    older_than_days: float = setting(
        0,
        "`portal expire` removes articles that arrived more than this many days ago. 0 sets no limit.",
        "`portal expire` 会删除入库超过此天数的文章。0 表示不限。",
        ge=0,
    )
    max_gigabytes: float = setting(
        0,
        "`portal expire` removes the earliest arrivals until text, pictures and attachments fit this. 0 sets no limit.",
        "`portal expire` 会从最早入库的文章删起，直到正文、图片和附件的总量不超过此值（GB）。0 表示不限。",
        ge=0,
    )


def bytes_in(gigabytes: float | None) -> int | None:
    """A gigabyte is 2^30 bytes, as it is in every size that the portal shows."""
    return None if gigabytes is None else int(max(0, gigabytes) * (1 << 30))
