"""Sets variables side by side as rows."""

from collections import Counter
from collections.abc import Mapping, Sequence

from extranet_agent.scripts.snapshot import Found, Node

_EMPTY = Found("")


def side_by_side(columns: Mapping[str, Sequence[Found]]) -> list[dict[str, Found]]:
    """As many rows as the longest column has values. A missing cell stays empty, and does not shift those below it."""
    longest = max(columns.values(), key=len, default=())
    records = _records(longest)
    aligned = {name: _aligned(values, records, len(longest)) for name, values in columns.items()}
    return [{name: values[row] for name, values in aligned.items()} for row in range(len(longest))]


def _records(column: Sequence[Found]) -> dict[Node, int]:
    """For each value, the largest element that holds it and no other: its table row, say."""
    lineages = [found.node.lineage() if found.node else [] for found in column]
    held = Counter(node for lineage in lineages for node in lineage)
    return {
        record: row
        for row, lineage in enumerate(lineages)
        if (record := next((node for node in lineage if held[node] == 1), None))
    }


def _aligned(values: Sequence[Found], records: Mapping[Node, int], length: int) -> Sequence[Found]:
    if len(values) == length:
        return values
    rows = [
        next((records[node] for node in found.node.lineage() if node in records), None) if found.node else None
        for found in values
    ]
    if rows == [None]:
        return [values[0]] * length  # A heading, or a value from an earlier page.
    if None in rows:
        return [*values, *[_EMPTY] * (length - len(values))]
    cells = [_EMPTY] * length
    for row, found in zip(rows, values, strict=True):
        assert row is not None
        cells[row] = found if cells[row] is _EMPTY else Found(f"{cells[row].text}; {found.text}")
    return cells
