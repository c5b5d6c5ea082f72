"""The frame, styles and wording that the portal and the console share. A Django app without tables."""

__all__: list[str] = []
