"""Chinese headlines and gists for the foreign press, from a service that the office runs."""

__all__: list[str] = []
