"""`gapferry agent`. Each module's `app` joins the group, and imports its work late."""

__all__: list[str] = []
