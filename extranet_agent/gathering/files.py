"""An article's pictures and attachments: fetched, and made harmless or withheld."""

import time

from extranet_agent.fetching.errors import FetchError, Hindered, StatusError
from extranet_agent.gathering.jobs import File
from extranet_agent.gathering.visit import Visit
from shared.disarm.disarmer import Disarmer
from shared.disarm.filetypes import safe_name
from shared.disarm.verdicts import Verdict, Withheld
from shared.messages import Message

_SECONDS_AN_ARTICLE = 600

TOO_MUCH = Message(
    "The article has more files than the limits under [gathering] allow.", "文章的文件超出了 [gathering] 中的上限。"
)


def checked_file(url: str, name: str, original: bytes, verdict: Verdict) -> File:
    if isinstance(verdict, Withheld):
        return File(url=url, name=name, data=original, withheld=verdict.reason)
    return File(url=url, name=safe_name(name, verdict.media_type) if name else "", data=verdict.data)


class Files:
    """Those of one article, under one budget of bytes and time. A failure costs only that file."""

    def __init__(self, visit: Visit, disarmer: Disarmer, page_url: str, file_bytes: int, total_bytes: int) -> None:
        self._visit = visit
        self._disarmer = disarmer
        self._page_url = page_url.partition("#")[0]
        self._file_bytes = file_bytes
        self._bytes_left = total_bytes
        self._ends_at = time.monotonic() + _SECONDS_AN_ARTICLE
        self.complete = True

    def picture(self, url: str) -> File:
        data = self._fetch(url)
        if isinstance(data, Message):
            return File(url=url, withheld=data)
        return checked_file(url, "", data, self._disarmer.picture(data))

    def attachment(self, url: str, name: str) -> File:
        data = self._fetch(url)
        if isinstance(data, Message):
            return File(url=url, name=name, withheld=data)
        return checked_file(url, name or "attachment", data, self._disarmer.attachment(data))

    def _fetch(self, url: str) -> bytes | Message:
        """The file, or why it could not be had."""
        if self._bytes_left <= 0:
            return TOO_MUCH
        limit_bytes = min(self._file_bytes, self._bytes_left)
        try:
            if time.monotonic() > self._ends_at:
                raise FetchError(Message("The article's files took too long to fetch.", "抓取文章的文件耗时过长。"))
            # Some hosts want the article's whole address as Referer, and others want none.
            response = self._visit.get(url, {"Referer": self._page_url}, limit_bytes)
            if response.status == 403:
                response = self._visit.get(url, {}, limit_bytes)
            response.raise_for_status()
        except Hindered:
            raise
        except FetchError as error:
            if not error.lasting and not (isinstance(error, StatusError) and error.gone):
                self.complete = False
            return error.message
        self._bytes_left -= len(response.body)
        return response.body
