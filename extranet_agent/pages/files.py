"""An article's pictures and attachments: fetched, and made harmless or withheld."""

import hashlib
import time
from collections.abc import Mapping, Sequence
from urllib.parse import unquote, urlsplit

from w3lib.url import parse_data_uri

from extranet_agent.fetching.errors import FetchError, Hindered, StatusError
from extranet_agent.fetching.fetcher import conditions
from extranet_agent.fetching.response import Response
from extranet_agent.model.stored_lead import FileMark, FileMarks
from extranet_agent.pages.documents import file_hash, words_of
from extranet_agent.pages.jobs import FetchedFile
from extranet_agent.pages.visit import Visit
from shared.disarm.disarmer import Disarmer
from shared.disarm.filetypes import safe_name
from shared.disarm.verdicts import CheckedFile, Verdict, Withheld
from shared.documents.confined import DocumentReader
from shared.messages import Message

MEMBER = "#member-"
_SECONDS_AN_ARTICLE = 600
# An article's record must stay within its limit.
_MOST_MEMBERS_AN_ARTICLE = 400

TOO_MUCH = Message(
    "The article has more files than the limits under [gathering] allow.", "文章的文件超出了 [gathering] 中的上限。"
)
_DAMAGED = Message("The page holds the picture as data, which is damaged.", "图片以数据形式内嵌于页面，但数据已损坏。")
_PAGE_INSTEAD = Message(
    "The site answered with a web page, such as a captcha or a login, in place of the file.",
    "网站返回的是网页（如验证码或登录页），而不是该文件。",
)
_SHORTEST_DOCUMENT_CHARACTERS = 500


def checked_file(url: str, name: str, original: bytes, verdict: Verdict) -> FetchedFile:
    if isinstance(verdict, Withheld):
        return FetchedFile(url=url, name=name, data=original, withheld=verdict.reason)
    name = safe_name(name, verdict.media_type) if name else ""
    return FetchedFile(url=url, name=name, data=verdict.data, note=verdict.note)


def checked_files(url: str, files: Sequence[CheckedFile]) -> list[FetchedFile]:
    """What `Disarmer.files` made of one download. Each member of an archive gets an address of its own."""
    return [
        checked_file(
            f"{url}{MEMBER}{number}" if file.archive else url, file.name, file.original, file.verdict
        ).model_copy(update={"archive": file.archive})
        for number, file in enumerate(files, 1)
    ]


class Files:
    """Those of one article, under one budget of bytes and time. A failure costs only that file."""

    def __init__(
        self, visit: Visit, disarmer: Disarmer, reader: DocumentReader, page_url: str, file_bytes: int, total_bytes: int
    ) -> None:
        self._visit = visit
        self._disarmer = disarmer
        self._reader = reader
        self._members_left = _MOST_MEMBERS_AN_ARTICLE
        self._page_url = page_url.partition("#")[0]
        self._file_bytes = file_bytes
        self._bytes_left = total_bytes
        self._ends_at = time.monotonic() + _SECONDS_AN_ARTICLE
        self.complete = True
        self.marks: FileMarks = {}

    def picture(self, url: str) -> FetchedFile:
        if url.startswith("data:"):
            return self._inline_picture(url)
        response = self._fetch(url)
        if isinstance(response, Message):
            return FetchedFile(url=url, withheld=response)
        return checked_file(url, "", response.body, self._disarmer.picture(response.body))

    def _inline_picture(self, uri: str) -> FetchedFile:
        address = f"{self._page_url}#picture-{hashlib.sha256(uri.encode()).hexdigest()[:12]}"
        try:
            data = parse_data_uri(uri).data
        except ValueError:
            return FetchedFile(url=address, withheld=_DAMAGED)
        if len(data) > min(self._file_bytes, self._bytes_left):
            return FetchedFile(url=address, withheld=TOO_MUCH)
        self._bytes_left -= len(data)
        return checked_file(address, "", data, self._disarmer.picture(data))

    def attachments(self, offered: Sequence[tuple[str, str]]) -> list[FetchedFile]:
        """Those at these (address, name) pairs. Fills `marks`."""
        return [file for place, (url, name) in enumerate(offered) for file in self._attachment(place, url, name)]

    def any_replaced(self, offered: Sequence[tuple[str, str]], known: FileMarks) -> bool:
        """Whether an attachment is no longer what `known` says. One that cannot be had is no change. Fills `marks`."""
        for place, (url, name) in enumerate(offered):
            if mark := known.get(key := _key(place, name)):
                response = self._fetch(url, conditions(mark.etag, mark.last_modified))
                if isinstance(response, Response) and not response.not_modified:
                    self._marked(place, name, name, response)
                if self.marks.get(key, mark).content_hash != mark.content_hash:
                    return True
        return False

    def _attachment(self, place: int, url: str, name: str) -> list[FetchedFile]:
        response = self._fetch(url)
        if isinstance(response, Message):
            return [FetchedFile(url=url, name=name, withheld=response)]
        if self._stands_in(response):
            self.complete = False
            return [FetchedFile(url=url, name=name, withheld=_PAGE_INSTEAD)]
        unnamed = name in ("", unquote(urlsplit(url).path.rpartition("/")[2]))
        shown = response.file_name if unnamed else name
        files = self._marked(place, name, shown, response)
        if members := [len(file.original) for file in files if file.archive]:
            growth = sum(members) - len(response.body)
            if len(members) > self._members_left or growth > self._bytes_left:
                return [FetchedFile(url=url, name=shown, data=response.body, withheld=TOO_MUCH)]
            self._members_left -= len(members)
            self._bytes_left -= growth
        return checked_files(url, files)

    def _stands_in(self, response: Response) -> bool:
        """Whether a page came in the file's place. Some sites do export their tables as HTML, and those are files."""
        is_download = "attachment" in response.headers.get("content-disposition", "").lower()
        if is_download or not (response.is_page and "html" in response.content_type.lower()):
            return False
        try:
            article = self._visit.read(response).article
        except Hindered:
            raise
        except FetchError:
            return False
        is_slight = len(article.text) < _SHORTEST_DOCUMENT_CHARACTERS and "<table" not in article.html
        return is_slight or article.obstacle is not None

    def _marked(self, place: int, name: str, shown: str, response: Response) -> list[CheckedFile]:
        files = self._disarmer.files(shown, response.body)
        # A login or error page in the file's place does not replace it.
        if response.body and not response.is_page:
            content_hash = file_hash(response.body, words_of(files, self._reader))
            self.marks[_key(place, name)] = FileMark(
                content_hash=content_hash, etag=response.etag, last_modified=response.last_modified
            )
        return files

    def _fetch(self, url: str, headers: Mapping[str, str] = {}) -> Response | Message:
        """The reply, or why it could not be had."""
        if self._bytes_left <= 0:
            return TOO_MUCH
        limit_bytes = min(self._file_bytes, self._bytes_left)
        try:
            if time.monotonic() > self._ends_at:
                raise FetchError(Message("The article's files took too long to fetch.", "抓取文章的文件耗时过长。"))
            # Some hosts want the article's whole address as Referer, and others want none.
            response = self._visit.get(url, {**headers, "Referer": self._page_url}, limit_bytes)
            if response.status == 403:
                response = self._visit.get(url, {**headers}, limit_bytes)
            response.raise_for_status()
        except Hindered:
            raise
        except FetchError as error:
            if not error.lasting and not (isinstance(error, StatusError) and error.gone):
                self.complete = False
            return error.message
        self._bytes_left -= len(response.body)
        return response


def _key(place: int, name: str) -> str:
    return f"{place} {name}"
