"""Accuracy of the detail model, and pages a second through the filters, beside a bare lxml parse.

    python -m bench.filters --data FOLDER [--pages 200000] [--largest-bytes N]

FOLDER holds `truth.json` ({id: {"url", "target", "set", "site"}}) and a page `<id>.html.gz` for each id. The pages
are streamed round and round. Each goes to every contender in turn, from its bytes, and processor time is counted.

A target is a detail page. The slowest fusion asks all nine models about every page. The run of 200,000 pages in the
manual uses --largest-bytes to stream the 83 smallest, of 12 kB on average.

The manual's row for one Chinese site comes from `gapferry inspect pages --examples`, with each of 20 disjoint triples
of examples. Its labels follow from its addresses, which are withheld from the filter.
"""

import argparse
import gzip
import itertools
import json
import time
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import lxml.html
import psutil

from extranet_agent.extraction.filters import rules
from extranet_agent.extraction.filters.classifier import Classifier, train
from extranet_agent.extraction.filters.detail import Detail
from extranet_agent.extraction.filters.fusion import Filter
from extranet_agent.extraction.filters.model import Model
from extranet_agent.extraction.filters.page import Page
from extranet_agent.extraction.filters.similarity import Similarity


@dataclass(frozen=True)
class Sample:
    data: bytes
    url: str
    target: bool
    group: str

    def page(self) -> Page:
        return Page.from_bytes(self.data, self.url)


def load(folder: Path) -> list[Sample]:
    samples = []
    for key, truth in json.loads((folder / "truth.json").read_text(encoding="utf-8")).items():
        part = " held out" if truth["set"] == "wcxb" and zlib.crc32(truth["site"].encode()) % 3 == 0 else ""
        data = gzip.decompress((folder / f"{key}.html.gz").read_bytes())
        samples.append(Sample(data, truth["url"], truth["target"], truth["set"] + part))
    return samples


def report_accuracy(samples: list[Sample]) -> None:
    outcomes: defaultdict[str, Counter[tuple[bool, bool]]] = defaultdict(Counter)
    for sample in samples:
        outcomes[sample.group][Detail().judge(sample.page()).holds, sample.target] += 1
    for group, counts in sorted(outcomes.items()):
        hits = counts[True, True]
        precision, recall = (hits / max(1, hits + counts[wrong]) for wrong in ((True, False), (False, True)))
        print(f"{group:16} {counts.total():4} pages  precision {precision:.3f}  recall {recall:.3f}")


def contenders(samples: list[Sample]) -> dict[str, Callable[[Sample], object]]:
    """The rules are ones that no page meets, so that each searches the whole page."""
    tag = rules.Tag(tag="div", attributes={"class": "crumb-wrap"})
    models: dict[str, Model] = {
        "url": rules.Address(like=("/item/#*.html",)),
        "tag": tag,
        "subtree": rules.Subtree(html='<div class="crumb-wrap"><div class="w"><a></a></div></div>'),
        "metadata": rules.Declares(types=("JobPosting",)),
        "strings": rules.Strings(any=("京东价", "商品介绍", "flash purchase price")),
        "links": rules.LinkRatio(at_most=0.25),
        "similarity": Similarity([sample.page() for sample in samples if sample.target][-3:]),
        "detail": Detail(),
        "classifier": Classifier(train((sample.page(), sample.target) for sample in samples[::2])),
    }
    tag_alone = Filter({"tag": tag})

    def every_model(sample: Sample) -> object:
        """What a fusion of all nine costs when no answer spares another model."""
        page = sample.page()
        return [model.judge(page) for model in models.values()]

    return {
        "bare lxml parse": lambda sample: lxml.html.document_fromstring(sample.data),
        "tag model": lambda sample: tag_alone.judge(sample.page()),
        "all nine models": every_model,
    }


def report_speed(samples: list[Sample], count: int) -> None:
    entrants = contenders(samples)
    seconds = dict.fromkeys(entrants, 0.0)
    memory = []
    for number, sample in enumerate(itertools.islice(itertools.cycle(samples), count), 1):
        for name, run in entrants.items():
            started = time.process_time()
            run(sample)
            seconds[name] += time.process_time() - started
        if number % max(1, count // 10) == 0:
            memory.append(psutil.Process().memory_info().rss >> 20)
    size = sum(len(sample.data) for sample in samples) / len(samples)
    print(f"{count:,} pages, of {len(samples)} distinct, {size / 1000:.0f} kB on average")
    for name, spent in seconds.items():
        print(f"{name:16} {count / spent:8,.0f} pages a second  {spent / seconds['bare lxml parse']:.2f} parses")
    print("resident MB after each tenth:", *memory)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--pages", type=int, default=200_000)
    parser.add_argument("--largest-bytes", type=int, default=1 << 30, help="time only the pages up to this size")
    arguments = parser.parse_args()
    samples = load(arguments.data)
    report_accuracy(samples)
    report_speed([sample for sample in samples if len(sample.data) <= arguments.largest_bytes], arguments.pages)


if __name__ == "__main__":
    main()
