"""The [duplicates] section, which both sides share."""

from shared.duplicates.settings import Duplicates as Duplicates
