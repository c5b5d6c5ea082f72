"""The gapferry command. docs/architecture.md lists the few Python names that are public."""

__all__: list[str] = []
