"""What can go wrong with a bundle, a key or a stick."""

from shared.errors import GapferryError


class FerryError(GapferryError):
    """An export or import cannot go ahead."""


class BundleError(FerryError):
    """A bundle, or one volume of it, is refused."""


class UnfinishedError(BundleError):
    """The bundle has no head: its export was cut short."""


class TrustError(FerryError):
    """A key, an identity or a trust statement cannot be used."""


class RecordError(FerryError):
    """A record is beyond the format's limits."""
