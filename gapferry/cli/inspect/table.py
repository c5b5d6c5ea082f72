"""Every command of `gapferry inspect`."""

from gapferry.cli.inspect import article, duplicates, links, pages, templates

COMMANDS = [article.app, duplicates.app, links.app, pages.app, templates.app]
