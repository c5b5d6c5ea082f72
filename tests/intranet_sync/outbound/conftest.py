import pytest

from tests.support.outbound import Person


@pytest.fixture
def reader(circle):
    return Person(circle.portal.home, "zhang.wei")


@pytest.fixture
def approver(circle):
    return Person(circle.portal.home, "wangfang", "approver")


@pytest.fixture
def operator(circle):
    return Person(circle.portal.home, "liuyang", "operator")
