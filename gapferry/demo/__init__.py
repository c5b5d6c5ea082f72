"""`gapferry demo`: the whole ferry on one machine, around an invented town."""

__all__: list[str] = []
