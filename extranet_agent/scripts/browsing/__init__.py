"""Chromium, made repeatable: any page that a script has seen can be built again."""

__all__: list[str] = []
