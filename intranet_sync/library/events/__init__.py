"""Events: stories that report one happening in different words. Derived, like the index."""

__all__: list[str] = []
