"""Accuracy and speed of article extraction, beside trafilatura.

    python -m bench.extraction --data FOLDER [--part all|tuning|held-out]
    python -m bench.extraction --growth

FOLDER holds one folder for each set, with `truth.json` ({id: {"url", "body", "title"?, "date"?}}) and a page
`<id>.html.gz` or `<id>.html` for each id.

Bodies are compared as multisets of 4-token shingles, each Chinese character being a token. Body F1 is of the mean
precision and recall; page F1 is the mean of the pages' own F1. A title must match but for case and punctuation, and a
date to the day. Most English titles that count as wrong are labelled with the title for search engines, where
Gapferry gives the headline. Authors, origins and document numbers are not scored.

The held-out third is chosen by site; score it only as a whole. Speed is CPU time from bytes to article with
metadata. --growth times an invented notice with a table of 500 rows, and of ten times as many.
"""

import argparse
import gzip
import hashlib
import json
import re
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from statistics import fmean, harmonic_mean

import trafilatura

from extranet_agent.extraction.article.extract import extract_article
from shared.processes.pool import collect_seldom
from shared.text.decoding import decode_foreign
from shared.urls import host_of

Fields = dict[str, str]
Page = tuple[bytes, Fields]

IDEOGRAPHS = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003134f"
TOKEN = re.compile(rf"[^\W{IDEOGRAPHS}]+|\w")


def ours(data: bytes, url: str) -> Fields:
    found = extract_article(decode_foreign(data), url)
    return {"body": found.text, "title": found.title, "date": str(found.particulars.published or "")}


def peer(data: bytes, url: str) -> Fields:
    output = trafilatura.extract(
        data, url=url or None, with_metadata=True, include_comments=False, output_format="json"
    )
    found = json.loads(output or "{}")
    return {"body": found.get("text") or "", "title": found.get("title") or "", "date": found.get("date") or ""}


def site_of(url: str) -> str:
    names = host_of(url).split(".")
    if len(names) < 2:
        return ""
    return ".".join(names[-3:] if names[-2] in ("com", "co", "gov", "org", "edu", "net") else names[-2:])


def growth() -> None:
    seconds = []
    for rows in (5, 500, 5_000):
        cells = "".join(f"<tr><td>{n}</td><td>东岸中学</td><td>请于3月5日前报送。</td></tr>" for n in range(rows))
        page = f"<h1>获奖项目公示</h1><div><p>经专家评审，现将拟获奖项目予以公示。</p><table>{cells}</table></div>"
        start = time.process_time()
        ours(page.encode(), "")
        seconds.append(time.process_time() - start)
    print(f"5,000 rows take {seconds[2]:.2f} CPU seconds, {seconds[2] / seconds[1]:.1f} times as long as 500")


def load(folder: Path, part: str) -> list[Page]:
    pages = []
    for key, truth in json.loads((folder / "truth.json").read_text(encoding="utf-8")).items():
        held_out = hashlib.sha256(f"x{site_of(truth.get('url', '')) or key}".encode()).digest()[0] % 3 == 0
        if part in ("all", "held-out" if held_out else "tuning"):
            packed = folder / f"{key}.html.gz"
            data = gzip.decompress(packed.read_bytes()) if packed.exists() else (folder / f"{key}.html").read_bytes()
            pages.append((data, truth))
    return pages


def shingles(text: str) -> Counter[tuple[str, ...]]:
    tokens = TOKEN.findall(text)
    return Counter(tuple(tokens[at : at + 4]) for at in range(max(len(tokens) - 3, bool(tokens))))


def body_scores(pairs: list[tuple[Fields, Fields]]) -> tuple[float, float]:
    """F1 of the mean precision and recall, and the mean of the pages' own F1, in which giving up costs more."""
    precisions, recalls, own = [], [], []
    for truth, found in pairs:
        wanted, given = shingles(truth["body"]), shingles(found["body"])
        shared = (wanted & given).total()
        if given:
            precisions.append(shared / given.total())
        if wanted:
            recalls.append(shared / wanted.total())
        own.append(2 * shared / max(1, wanted.total() + given.total()))
    return harmonic_mean([fmean(precisions or [0]), fmean(recalls or [0])]), fmean(own)


def accuracy(pairs: list[tuple[Fields, Fields]], field: str, plain: Callable[[str], object]) -> str:
    hits = [plain(truth[field]) == plain(found[field]) for truth, found in pairs if plain(truth.get(field) or "")]
    return f"{fmean(hits):.3f}" if hits else "-"


def letters(title: str) -> str:
    return re.sub(r"\W", "", title).lower()


def day(date: str) -> list[int]:
    found = re.search(r"(\d{4})\D+(\d\d?)\D+(\d\d?)", date)
    return [int(part) for part in found.groups()] if found else []


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, metavar="FOLDER")
    parser.add_argument("--growth", action="store_true")
    parser.add_argument("--part", choices=("all", "tuning", "held-out"), default="all")
    options = parser.parse_args()
    collect_seldom()  # As the processes that read pages do. It serves the peer too.
    if options.growth:
        growth()
        return
    if options.data is None:
        parser.error("give --data or --growth")
    sets = {path.parent.name: load(path.parent, options.part) for path in sorted(options.data.glob("*/truth.json"))}
    if not any(sets.values()):
        parser.error(f"no folder in {options.data} has a truth.json with pages; see --help")
    extractors = {"Gapferry": ours, "trafilatura": peer}
    for extract in extractors.values():
        # What either loads on first use is no cost of a page.
        extract(next(filter(None, sets.values()))[0][0], "")
    seconds = dict.fromkeys(extractors, 0.0)
    print("| set | pages | extractor | body F1 | mean page F1 | title | date | CPU ms a page |\n" + "|---" * 8 + "|")
    for name, pages in sets.items():
        for label, extract in extractors.items() if pages else ():
            start = time.process_time()
            pairs = [(truth, extract(data, truth.get("url", ""))) for data, truth in pages]
            spent = time.process_time() - start
            seconds[label] += spent
            f1, page_f1 = body_scores(pairs)
            print(
                f"| {name} | {len(pages)} | {label} | {f1:.3f} | {page_f1:.3f} | {accuracy(pairs, 'title', letters)} "
                f"| {accuracy(pairs, 'date', day)} | {1_000 * spent / len(pages):.0f} |"
            )
    print(f"\n{seconds['trafilatura'] / seconds['Gapferry']:.1f} times trafilatura's pages a CPU second")


if __name__ == "__main__":
    main()
