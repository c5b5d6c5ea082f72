"""What a notice says about itself, read from plain text. Start at `facts.read_facts`."""

__all__: list[str] = []
