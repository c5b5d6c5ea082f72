"""`gapferry inspect`: what the agent makes of an input, one module for each kind."""

__all__: list[str] = []
