from tests.bundle_format.conftest import agent, other_stick, portal, stick  # noqa: F401
