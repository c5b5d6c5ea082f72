"""A first draft of a page's variables, from the records that template detection finds."""

from extranet_agent.console.editor.locating import xpath_for
from extranet_agent.extraction.templates.records import find_list
from extranet_agent.scripts.snapshot import Document, Found, Node
from shared.urls import canonical


def draft_variables(document: Document) -> dict[str, str]:
    """Each variable's name and XPath. Empty when the page has no list."""
    records = find_list(document.full.root, document.url).records
    wanted = {canonical(record.link): record for record in records}
    titles: dict[str, Found] = {}
    for found in sorted(document.select("//a[@href]"), key=lambda each: len(each.text)):
        if (link := canonical(found.link)) in wanted:
            titles[link] = found  # A picture or "more" may lead there too, and has the fewer words.
    columns = {"Title": [found.node.index for found in titles.values() if found.node]}
    for name, field in (("Date", "date"), ("Snippet", "summary")):
        near = (_nearest(found.node, getattr(wanted[link], field)) for link, found in titles.items() if found.node)
        columns[name] = [index for index in near if index is not None]
    paths = {name: xpath_for(document, indexes) for name, indexes in columns.items() if len(indexes) > 1}
    counts = {name: len(document.select(xpath)) for name, xpath in paths.items() if xpath}
    # A column with more values than there are titles would make rows of its own.
    return {name: xpath for name, xpath in paths.items() if xpath and 1 < counts[name] <= counts.get("Title", 0)}


def _nearest(link: Node, text: str) -> int | None:
    """The smallest element that holds `text`, in the smallest box around the link that does."""
    for box in link.lineage()[:-5:-1] if text else ():
        holders = [found for found in link.document.select("descendant-or-self::*", box.index) if text in found.text]
        if holders and (node := min(reversed(holders), key=lambda found: len(found.text)).node):
            return node.index
    return None
