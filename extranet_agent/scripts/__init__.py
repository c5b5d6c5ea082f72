"""Browser scripts in the BODED language."""

__all__: list[str] = []
