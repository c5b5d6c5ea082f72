"""The peer of bench.gathering: Scrapy follows the feeds, and trafilatura extracts each page into a JSON Lines file."""

import re
import sys
from collections.abc import AsyncIterator, Iterator
from typing import Any

import scrapy
import trafilatura
from scrapy.crawler import CrawlerProcess


class News(scrapy.Spider):
    name = "news"

    async def start(self) -> AsyncIterator[Any]:
        for url in self.start_urls:
            yield scrapy.Request(url, self.read_feed)

    def read_feed(self, response: Any) -> Iterator[Any]:
        for url in re.findall("<link>(.*?)</link>", response.text):
            yield scrapy.Request(url, self.read_page)

    def read_page(self, response: Any) -> Iterator[Any]:
        if article := trafilatura.extract(response.text, url=response.url, output_format="json", with_metadata=True):
            yield {"url": response.url, "article": article}


def crawl(output: str, feeds: list[str]) -> None:
    process = CrawlerProcess(
        {
            "CONCURRENT_REQUESTS": 48,
            "CONCURRENT_REQUESTS_PER_DOMAIN": 2,
            "DOWNLOAD_DELAY": 0,
            "ROBOTSTXT_OBEY": True,
            "SCHEDULER_PRIORITY_QUEUE": "scrapy.pqueues.DownloaderAwarePriorityQueue",
            "FEEDS": {output: {"format": "jsonlines"}},
            "LOG_ENABLED": False,
            **{f"{part}_ENABLED": False for part in ("REDIRECT", "METAREFRESH", "HTTPPROXY", "TELNETCONSOLE")},
        }
    )
    process.crawl(News, start_urls=feeds)
    process.start()


if __name__ == "__main__":
    crawl(sys.argv[1], sys.argv[2:])
