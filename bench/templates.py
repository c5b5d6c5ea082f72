"""Template detection: learning time against size, matching beside a bare parse, and how well designs are told apart.

python -m bench.templates --data FOLDER [--browser]

FOLDER holds detail/SITE/N.html.gz and lists/NAME.html.gz. Times are this process's CPU time, but for --browser.

Learning takes up to ten pages, and leaves out scikit-learn's import. --browser is by the clock, with Chromium's
start.

The manual's accuracy comes from `gapferry inspect fields` and `inspect records`. A true field is scored by the site's
best column, and a record by its link. The baselines (the same XPath; the largest group of links) come with the data.
"""

import argparse
import gzip
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

from extranet_agent.extraction.templates.fields import MIN_FIT, learn_template, read_fields
from extranet_agent.extraction.templates.records import find_list
from extranet_agent.html.parsing import parse_html
from extranet_agent.pages.sizes import measure_pages
from extranet_agent.settings.fetching import Fetching
from shared.text.decoding import decode_foreign

EXAMPLES = 10


def cpu_seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def read_pages(folder: Path) -> list[str]:
    return [decode_foreign(gzip.decompress(path.read_bytes())) for path in sorted(folder.glob("*.html.gz"))]


def against_parsing(what: str, work: list[tuple[str, Callable[..., object]]]) -> None:
    parsing = sum(cpu_seconds(partial(parse_html, page)) for page, _ in work)
    working = sum(cpu_seconds(partial(function, parse_html(page))) for page, function in work)
    print(f"{what}: {1000 * working / len(work):.0f} ms a page, {working / parsing:.0f} times a bare parse")


def real_sites(sites: list[list[str]]) -> None:
    templates, seconds = [], []
    for pages in sites:
        examples = [parse_html(page) for page in pages[: min(EXAMPLES, len(pages) - 2)]]
        started = time.process_time()
        templates.append(learn_template(examples))
        seconds.append(time.process_time() - started)
    print(f"learning from up to {EXAMPLES} pages: median {median(seconds):.2f} s, slowest {max(seconds):.2f} s")
    unseen = [(page, one) for one, pages in zip(templates, sites, strict=True) for page in pages[one.pages :]]
    against_parsing("matching", [(page, partial(read_fields, template)) for page, template in unseen])
    own = [read_fields(template, parse_html(page)).fit >= MIN_FIT for page, template in unseen]
    firsts = [parse_html(pages[0]) for pages in sites]
    other = [
        read_fields(template, page).fit >= MIN_FIT
        for template, first in zip(templates, firsts, strict=True)
        for page in firsts
        if page is not first
    ]
    print(f"pages that fit: {sum(own)} of {len(own)} unseen ones of the site, {sum(other)} of {len(other)} of others")


def made_up_page(number: int, sections: int) -> str:
    return f"<h1>Report {number}</h1>" + "".join(
        f'<div class="part"><h2>Part {number}.{part}</h2><p>Author: Writer {number * part}</p><ul>'
        + "".join(
            f"<li><b>{number + row}</b> item {number}-{part}-{row}</li>" for row in range(3 + (number + part) % 5)
        )
        + "</ul></div>"
        for part in range(sections)
    )


def growth() -> None:
    for sections in (25, 100, 400):
        texts = [made_up_page(number, sections) for number in range(EXAMPLES)]
        pages, kilobytes = list(map(parse_html, texts)), len(texts[0]) / 1000
        learning = cpu_seconds(partial(learn_template, pages))
        template = learn_template(pages)
        matching = median(cpu_seconds(partial(read_fields, template, page)) for page in pages[:5])
        print(f"pages of {kilobytes:.0f} kB: learning {learning:.2f} s, matching {1000 * matching:.0f} ms")


def in_browser(sites: list[list[str]]) -> None:
    seconds = []
    for pages in sites[::4]:
        examples, started = list(map(parse_html, pages[:EXAMPLES])), time.monotonic()
        if not measure_pages(Fetching(), examples):
            raise SystemExit("Chromium gave no sizes.")
        seconds.append(time.monotonic() - started)
    print(f"sizes of {EXAMPLES} pages from Chromium: median {median(seconds):.1f} s by the clock")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--browser", action="store_true", help="time only the layout in Chromium")
    options = parser.parse_args()
    sites = [read_pages(site) for site in sorted((options.data / "detail").iterdir())]
    if options.browser:
        in_browser(sites)
        return
    learn_template([parse_html("")])  # Imports scikit-learn, which is no part of the times.
    real_sites(sites)
    against_parsing("finding records", [(page, find_list) for page in read_pages(options.data / "lists")])
    growth()


if __name__ == "__main__":
    main()
