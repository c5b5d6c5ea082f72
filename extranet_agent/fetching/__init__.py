"""Requests to the web, under the address policy, robots.txt, pacing and limits of size and time."""

__all__: list[str] = []
