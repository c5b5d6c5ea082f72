"""The agent's end of the ferry: exports, return bundles, retractions and pruning."""

__all__: list[str] = []
