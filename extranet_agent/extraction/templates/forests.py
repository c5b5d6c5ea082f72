"""Equivalence forests: the token trees in a slot that one piece of the template generated."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy
from sklearn.cluster import AgglomerativeClustering

from extranet_agent.extraction.templates.features import size_features
from extranet_agent.extraction.templates.tree import TEXT, Node

SIMILARITY_THRESHOLD = 0.5
# Linkage is quadratic. Rarer shapes beyond this many join the forest of the nearest common one.
_MAX_SHAPES = 200
_MAX_COLUMNS = 2_000

Shape = tuple[str, frozenset[str]]


def equivalence_forests(nodes: Sequence[Node]) -> list[list[Node]]:
    """Partition by root tag, then cluster by average linkage on the cosine similarity of binary features."""
    by_tag: dict[tuple[str, bool], list[Node]] = defaultdict(list)
    for node in nodes:
        by_tag[node.tag, node.tag == TEXT and node.names].append(node)
    forests: dict[tuple[object, int], list[Node]] = defaultdict(list)
    for tag, group in by_tag.items():
        own = [(node.label, node.features | size_features(node)) for node in group]
        shapes = [shape for shape, _ in Counter(own).most_common()]
        numbers = dict(zip(shapes, _cluster(shapes), strict=True))
        for node, shape in zip(group, own, strict=True):
            forests[tag, numbers[shape]].append(node)
    return list(forests.values())


def _cluster(shapes: list[Shape]) -> list[int]:
    if len(shapes) == 1:
        return [0]
    counts = Counter(feature for _, features in shapes for feature in sorted(features))
    columns = {feature: index for index, (feature, _) in enumerate(counts.most_common(_MAX_COLUMNS))}
    vectors = numpy.zeros((len(shapes), len(columns)), dtype=numpy.float32)
    for row, (_, features) in enumerate(shapes):
        vectors[row, [columns[feature] for feature in features if feature in columns]] = len(features) ** -0.5
    distances = (1 - numpy.einsum("if,jf->ij", vectors, vectors[:_MAX_SHAPES])).clip(0, 1)
    # Rows that look alike but carry different labels hold different fields.
    labels = numpy.array([label for label, _ in shapes])
    down, across = labels[:, None], labels[None, :_MAX_SHAPES]
    distances[(down != across) & (down != "") & (across != "")] = _MAX_SHAPES
    common, limit = distances[:_MAX_SHAPES], 1 - SIMILARITY_THRESHOLD
    if common.max() < limit:
        return [0] * len(shapes)
    clustering = AgglomerativeClustering(None, metric="precomputed", linkage="average", distance_threshold=limit)
    numbers = [int(number) for number in clustering.fit_predict(common)]
    return numbers + [numbers[nearest] for nearest in distances[_MAX_SHAPES:].argmin(axis=1)]
