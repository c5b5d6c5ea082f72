"""The inside half: imports bundles and serves the library. Private."""

__all__: list[str] = []
