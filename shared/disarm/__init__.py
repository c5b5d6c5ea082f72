"""The security check of content. Both sides run it, since a signature says only who sent something."""

__all__: list[str] = []
