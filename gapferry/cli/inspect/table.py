"""Every command of `gapferry inspect`."""

from gapferry.cli.inspect import article, duplicates, events, links, pages, templates

COMMANDS = [article.app, duplicates.app, events.app, links.app, pages.app, templates.app]
