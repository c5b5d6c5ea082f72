"""One run: poll the sources, hand out the leads, and record the results in the log."""

__all__: list[str] = []
