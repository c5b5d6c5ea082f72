"""Sending and receiving, written once for both sides over the protocols in `station`."""

__all__: list[str] = []
