"""The public API for scripts' plug-ins. A plug-in is a function that takes a PageContext: see docs/scripts.md."""

from extranet_agent.scripts.plugins.context import Item, PageContext, PluginError

__all__ = ["Item", "PageContext", "PluginError"]
