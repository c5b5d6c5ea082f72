"""The library's tables.

A `Copy` is one sender's account of a URL, and is the truth. An `Article` is derived from the copies of its URL,
and its story and index entry are derived from it. `Retracted`, `Ruling` and `Quarantined` name articles by item,
not by row, so that they outlive the article and bind every later import.
"""

from intranet_sync.library.models.amendments import Amendment, Uncorrected
from intranet_sync.library.models.articles import (
    ARTICLE_PATH,
    KIND_LABELS,
    LABELS,
    Article,
    Copy,
    Finding,
    Kind,
    Source,
    Star,
)
from intranet_sync.library.models.contents import (
    Attachment,
    CheckedFile,
    CheckedPart,
    Discarded,
    FileText,
    Picture,
    Revision,
)
from intranet_sync.library.models.decisions import EventRuling, Quarantined, Retracted, Ruling
from intranet_sync.library.models.indexes import Fingerprint, Mark, Report, Resemblance, Scheme
from intranet_sync.library.models.messages import stored_message
from intranet_sync.library.models.notices import Citation, Deadline, Issuer
