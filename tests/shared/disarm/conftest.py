import pytest

from shared.disarm.disarmer import Disarmer
from shared.disarm.settings import Disarming


@pytest.fixture(scope="package")
def disarmer():
    limits = Disarming(max_megapixels=4, max_picture_width=1000, max_archive_members=10, max_unpacked_megabytes=2)
    with Disarmer(limits) as checker:
        yield checker
