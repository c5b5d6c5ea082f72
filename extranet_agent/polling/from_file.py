"""The leads in a saved file, by the code that polls, but with no home."""

from dataclasses import replace
from datetime import tzinfo
from pathlib import Path

from extranet_agent.model.clean_leads import one_for_each_url, tidy
from extranet_agent.model.lead import Batch, joined
from extranet_agent.model.source import Source
from extranet_agent.polling.feeds.documents import MAX_DOCUMENT_BYTES, saved_document
from extranet_agent.polling.feeds.listing import read_listing
from extranet_agent.polling.mail.files import holds_mail, read_path
from shared.files import read_limited


def read_saved_leads(path: Path, zone: tzinfo) -> Batch:
    """Raises GapferryError when the file is no mail, feed, sitemap or OPML file."""
    if holds_mail(path):
        found = joined(list(read_path(Source.make({"kind": "mail", "location": str(path)}), {})), None)
        return replace(found, leads=tuple(one_for_each_url(found.leads)))
    listing = read_listing(saved_document(read_limited(path, MAX_DOCUMENT_BYTES)), zone)
    # An OPML file lists the operator's own feeds, and a Google Alerts feed looks like an account link.
    return Batch(listing.leads if listing.form == "opml" else tuple(tidy(listing.leads)), notes=listing.notes)
