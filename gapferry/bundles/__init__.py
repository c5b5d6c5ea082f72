"""`gapferry bundle`: checks that need no home."""

__all__: list[str] = []
