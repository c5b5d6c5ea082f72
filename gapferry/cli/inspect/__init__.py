"""`gapferry inspect`. Each command imports its work late, so that --help is quick."""

__all__: list[str] = []
