"""Celery workers over Redis. They fetch, render, extract and disarm; only the agent has keys and a database."""

__all__: list[str] = []
