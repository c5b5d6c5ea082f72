"""The words of a file that has passed the security check: one reader for each type, and OCR for what is a picture."""

__all__: list[str] = []
