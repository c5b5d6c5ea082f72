"""Accuracy of a notice's facts and deadlines.

    python -m bench.notices --data FOLDER

FOLDER holds `truth.json` ({id: {"url", "issuer": [names], "document_number", "index_number", "written", "published",
"deadlines", "arguable_deadlines"}}) and a page `<id>.html.gz` for each id. A fact that is null or missing is not
scored, and an arguable deadline counts neither way. Punctuation is ignored. `bench.extraction` measures the speed.
"""

import argparse
import gzip
import json
from collections import defaultdict
from pathlib import Path

from extranet_agent.extraction.article.extract import extract_article
from shared.text.decoding import decode_foreign
from shared.text.normalising import normalise


def plain(fact: object) -> str:
    return "".join(filter(str.isalnum, normalise(str(fact or ""))))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    folder = parser.parse_args().data
    verdicts: dict[str, list[bool]] = defaultdict(list)
    for name, truth in json.loads((folder / "truth.json").read_bytes()).items():
        page = decode_foreign(gzip.decompress((folder / f"{name}.html.gz").read_bytes()))
        found = extract_article(page, truth["url"]).particulars
        if truth.get("issuer"):
            verdicts["issuer"].append(plain(next(iter(found.issuers), "")) in map(plain, truth["issuer"]))
        if truth.get("document_number") is not None:
            verdicts["document number"].append(plain(found.document_number) == plain(truth["document_number"]))
        published = found.published and found.published.date()
        for fact, value in {
            "index_number": found.index_number,
            "written": found.written,
            "published": published,
        }.items():
            if truth.get(fact):
                verdicts[fact].append(plain(value) == plain(truth[fact]))
        days = {str(one.date) for one in found.deadlines} - set(truth["arguable_deadlines"])
        verdicts["deadlines found"] += [day in days for day in truth["deadlines"]]
        verdicts["deadlines right"] += [day in truth["deadlines"] for day in days]
    for fact, each in sorted(verdicts.items()):
        print(f"{fact}: {sum(each)} of {len(each)}")


if __name__ == "__main__":
    main()
