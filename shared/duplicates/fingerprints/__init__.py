"""What is computed from a document so that its copies can be found."""

__all__: list[str] = []
