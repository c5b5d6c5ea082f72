"""Gapferry's search against Tantivy's, on the same texts and queries, without the web page.

python -m bench.search_peer --data DIR HOME FOLDER

HOME comes from `bench.library_build`. Tantivy's index is built in FOLDER on the first run, from the very tokens that
the library holds, and both are asked for the same terms with their aliases. Each gives its best 20: Tantivy by BM25,
and Gapferry by its tiers, one a story, counted up to 300 and checked against what the reader may see. Times are CPU.
"""

import argparse
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import tantivy

from bench.news import DATA_HELP, real_texts
from bench.portal_latency import report, workload
from intranet_sync.database import open_portal
from intranet_sync.library.index import tokens as marks
from intranet_sync.library.index.conditions import Condition, Every, Phrase, Some, Without, every
from shared.home import Home

_FOR_TIERS = (marks.IN_TITLE, marks.TRUE_WORD, marks.REPEATED, marks.FREQUENT)
_MUST, _SHOULD, _MUST_NOT = tantivy.Occur.Must, tantivy.Occur.Should, tantivy.Occur.MustNot
_COMPARED = 300


def open_peer(folder: Path) -> tantivy.Index:
    from intranet_sync.library.index.inverted import open_index
    from intranet_sync.library.models import Article
    from intranet_sync.library.transactions import in_batches

    schema = tantivy.SchemaBuilder().add_text_field("tokens", tokenizer_name="whitespace")
    folder.mkdir(exist_ok=True)
    index = tantivy.Index(schema.add_unsigned_field("position", stored=True, fast=True).build(), str(folder))
    if index.searcher().num_docs != Article.objects.count():
        writer = index.writer(heap_size=1 << 30, num_threads=1)
        writer.delete_all_documents()
        for batch in in_batches(list(Article.objects.values_list("id", flat=True))):
            for position, tokens in open_index().entries(batch):
                document = tantivy.Document()
                document.add_text("tokens", " ".join([one for one in tokens.split() if one[0] not in _FOR_TIERS]))
                document.add_unsigned("position", position)
                writer.add_document(document)
        writer.commit()
        writer.wait_merging_threads()
        index.reload()
    return index


def translated(schema: tantivy.Schema, condition: Condition) -> tantivy.Query:
    inner = partial(translated, schema)
    match condition:
        case Phrase((token,)):
            return tantivy.Query.term_query(schema, "tokens", token, "freq")
        case Phrase(tokens):
            return tantivy.Query.phrase_query(schema, "tokens", list(tokens))
        case Every(parts):
            return tantivy.Query.boolean_query([(_MUST, inner(part)) for part in parts])
        case Some(parts):
            return tantivy.Query.boolean_query([(_SHOULD, inner(part)) for part in parts])
        case Without(wanted, unwanted):
            return tantivy.Query.boolean_query([(_MUST, inner(wanted)), (_MUST_NOT, inner(unwanted))])


def cpu_milliseconds(work: Callable[[], Any]) -> float:
    started = time.process_time()
    work()
    return (time.process_time() - started) * 1000


def compare(peer: tantivy.Index, path: str) -> tuple[float, float, bool]:
    """Gapferry's time, Tantivy's, and whether the two indexes have the same newest hits."""
    from intranet_sync.library.index.inverted import END, open_index
    from intranet_sync.library.reading.filters import Filters
    from intranet_sync.library.reading.search.query import Query
    from intranet_sync.library.reading.search.results import best_hits, widened
    from intranet_sync.library.visibility import Viewer

    asked, searcher = dict(parse_qsl(urlsplit(path).query)), peer.searcher()
    query, by_date = widened(Viewer(), Query.parse(asked["q"])), "order" in asked
    sources = (int(asked["source"]),) if "source" in asked else ()
    condition = every([query.condition(), *(Phrase((f"{marks.FACET}{one}",)) for one in sources)])

    def ask_peer(limit: int, by_date: bool) -> list[Any]:
        order = "position" if by_date else None
        found = searcher.search(translated(peer.schema, condition), limit, count=False, order_by_field=order)
        return [searcher.doc(address)["position"][0] for _, address in found.hits]

    own = cpu_milliseconds(partial(best_hits, Viewer(), query, Filters(sources=sources), by_date=by_date, end=20))
    other = cpu_milliseconds(partial(ask_peer, 20, by_date))
    return own, other, ask_peer(_COMPARED, True) == open_index().positions(condition, 0, END, _COMPARED)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("home", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--data", type=Path, required=True, help=DATA_HELP)
    parser.add_argument("--requests", type=int, default=40, help="of each kind")
    arguments = parser.parse_args()
    open_portal(Home.open("portal", arguments.home))
    peer, rows = open_peer(arguments.folder), defaultdict[str, list[tuple[float, float, bool]]](list)
    compare(peer, "?q=新闻")
    for kind, paths in workload(real_texts(arguments.data), arguments.requests).items():
        rows[kind] += [compare(peer, path) for path in paths if path.startswith("/search/")]
    rows["all searches"] = [row for some in rows.values() for row in some]
    for kind, some in rows.items():
        if some:
            report(kind, [own for own, _, _ in some])
            report("  Tantivy", [other for _, other, _ in some])
    print(f"the same newest {_COMPARED} hits for {sum(row[2] for row in some)} of {len(some)} searches")


if __name__ == "__main__":
    main()
