"""Pairwise precision and recall of both modes on labelled documents.

python -m bench.duplicates_quality --data DIR

DIR/duplicates/set.jsonl.gz has {"id", "title", "text", "lang", "cluster", "group"} on each line. A group holds
look-alike stories. A third of the groups and stories, chosen by hash, is kept aside while rules are tuned.

Reprints and look-alike notices are generated, and real text is model-labelled by rule. The part kept aside has edits
from the same generator, and the synonym list holds most of the pairs that it swaps, so "not generated" is the row
that a user would meet. A hidden story is one that is folded behind another.
"""

import argparse
import gzip
import json
import time
import zlib
from collections import Counter
from collections.abc import Hashable, Iterable
from pathlib import Path
from typing import Any

from extranet_agent.store.stories import group
from shared.duplicates.settings import Duplicates
from shared.duplicates.storage import Document

Row = dict[str, Any]


def pairs(labels: Iterable[Hashable]) -> int:
    return sum(count * (count - 1) // 2 for count in Counter(labels).values())


def parts(rows: list[Row]) -> dict[str, list[Row]]:
    groups = {row["cluster"]: row["group"] for row in rows if row["group"]}
    return {
        "all": rows,
        "kept aside": [
            row for row in rows if not zlib.crc32(str(groups.get(row["cluster"], row["cluster"])).encode()) % 3
        ],
        "Chinese": [row for row in rows if row["lang"] == "zh"],
        "English": [row for row in rows if row["lang"] == "en"],
        "not generated": [row for row in rows if row.get("label") == "rule"],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    with gzip.open(parser.parse_args().data / "duplicates/set.jsonl.gz", "rt", encoding="utf-8") as file:
        rows = [json.loads(line) for line in file]
    documents = [Document(str(row["id"]), row["title"], row["text"]) for row in rows]
    print("| mode | part | documents | precision | recall | stories hidden |\n|---|---|---|---|---|---|")
    costs = []
    for settings in (Duplicates(mode="verified"), Duplicates(mode="paper")):
        started = time.process_time()
        for row, placed in zip(rows, group(documents, settings), strict=True):
            row["story"] = placed.story
        costs.append(f"{settings.mode}: {(time.process_time() - started) / len(rows) * 1000:.2f} CPU ms a document")
        for name, part in parts(rows).items():
            right = pairs((row["cluster"], row["story"]) for row in part)
            precision, recall = (right / max(pairs(row[key] for row in part), 1) for key in ("story", "cluster"))
            true_stories = {row["cluster"] for row in part}
            hidden = true_stories - set({row["story"]: row["cluster"] for row in reversed(part)}.values())
            print(
                f"| {settings.mode} | {name} | {len(part):,} | {precision:.4f} | {recall:.4f} "
                f"| {len(hidden)} of {len(true_stories):,} |"
            )
    print(*costs, sep="\n")


if __name__ == "__main__":
    main()
