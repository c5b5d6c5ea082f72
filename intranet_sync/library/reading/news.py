"""What has come since an arrival: new stories, and amendments. A reprint of a story that is already here is neither."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from django.db.models import Exists, OuterRef

from intranet_sync.library.models import Uncorrected
from intranet_sync.library.reading.amendments import visible_amendments
from intranet_sync.library.transactions import mark
from intranet_sync.library.visibility import Viewer

# Every reader starts from another arrival. Stretches with fixed ends can be worked out once for them all.
_STRETCH = 500


class Coming(NamedTuple):
    arrival: int
    article: int
    story: int
    is_amendment: bool


def comings(viewer: Viewer, after: int, through: int) -> Iterator[Coming]:
    """The latest first. It reads only as far back as it is taken."""
    generation = mark("generation")
    for start in reversed(range(after - after % _STRETCH, through, _STRETCH)):
        yield from (one for one in _stretch(generation, viewer, start) if after < one.arrival <= through)


@lru_cache(maxsize=128)
def _stretch(generation: str, viewer: Viewer, start: int) -> list[Coming]:
    within = {"arrival__gt": start, "arrival__lte": start + _STRETCH}
    earlier = viewer.articles().filter(story=OuterRef("story"), id__lt=OuterRef("id"))
    # A correction parts a copy from its uncorrected reprints, but they are no more news for that.
    correction = (
        visible_amendments(viewer).filter(id=OuterRef("amendment")).exclude(article__story=OuterRef(OuterRef("story")))
    )
    is_parted = Exists(Uncorrected.objects.filter(Exists(correction), article=OuterRef("id")))
    firsts = viewer.articles().filter(~Exists(earlier), ~is_parted, **within).values_list("arrival", "id", "story")
    amended = visible_amendments(viewer).filter(**within).values_list("arrival", "article", "article__story")
    return sorted([*(Coming(*row, False) for row in firsts), *(Coming(*row, True) for row in amended)], reverse=True)
