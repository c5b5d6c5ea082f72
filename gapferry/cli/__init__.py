"""The command line: each command parses, calls one operation and prints."""

__all__: list[str] = []
