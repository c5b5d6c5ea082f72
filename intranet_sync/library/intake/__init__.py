"""From verified records to the library's rows."""

__all__: list[str] = []
