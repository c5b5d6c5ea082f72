"""A reader's mark belongs to a story, but is kept on one of its articles, since stories are merged and relabelled.

So a mark follows that article through a split. A model of such marks sets `marks_story = True`.
"""

from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress

from django.apps import apps
from django.db import IntegrityError, transaction

from intranet_sync.library.models import Article


def hand_on_marks(leaving: Collection[int]) -> None:
    """Before at most a few hundred articles are removed: their marks pass to a copy that stays."""
    rows = Article.objects.filter(id__in=leaving)
    staying = Article.objects.filter(story__in=rows.values("story")).exclude(id__in=leaving).order_by("hidden", "id")
    heirs = defaultdict(list)
    for story, article in staying.values_list("story", "id"):
        heirs[story].append(article)
    survived = {article: heirs[story] for article, story in rows.values_list("id", "story") if story in heirs}
    for marks in (model._default_manager for model in apps.get_models() if getattr(model, "marks_story", False)):
        for mark, article in list(marks.filter(article__in=survived).values_list("pk", "article")):
            for heir in survived[article]:
                # The same reader may have marked that copy too.
                with suppress(IntegrityError), transaction.atomic():
                    marks.filter(pk=mark).update(article=heir)
                    break
