from datetime import timedelta
from functools import partial

import pytest
from django.test import override_settings

from extranet_agent.operations import setup as agent_setup
from intranet_sync.operations import setup as portal_setup
from tests.support.documents import docx_bytes, picture_bytes
from tests.support.ferry import Agent, Portal, pair
from tests.support.library import WHEN, article, deliver, revision, stored
from tests.support.outbound import Circle
from tests.support.portal import client_for

BODY = (
    "<p>中国人民银行今日宣布，下调金融机构存款准备金率0.5个百分点，释放长期资金约一万亿元，以支持实体经济发展。</p>"
    '<img data-picture="0" alt="大楼">'
    "<table><tr><th rowspan=2>项目<th>三月<tr><td>9.6%</table><ol><li>第一<li>第二</ol>"
    '<p>见<a data-url="https://news.example/wind?utm_source=x">风电</a>和<a data-url="https://far.example/a">公报</a>。</p>'
)


@pytest.fixture
def quick_passwords():
    with override_settings(PASSWORD_HASHERS=["django.contrib.auth.hashers.MD5PasswordHasher"]):
        yield


@pytest.fixture
def person(portal_home, quick_passwords):
    """Makes a client: `person("li", "operator")`, or `person()` for a visitor."""
    return partial(client_for, portal_home)


@pytest.fixture
def plain(portal_home):
    """Two stories with no files, which need no disarming worker. Gives the English one."""
    wind = article("https://news.example/wind", "Wind auction draws bids", "Offshore wind is cheap.", source="Wire")
    port = article(
        "https://news.example/port",
        "港口吞吐量增长",
        "沿海港口集装箱吞吐量同比增长。",
        category="经济",
        published=WHEN - timedelta(days=3),
        fields={"港口": ("宁波", "舟山"), "增幅": ("=1+1",)},
    )
    deliver(portal_home, wind, port)
    return stored(wind.url)


@pytest.fixture
def rich(portal_home, plain):
    """A story with a picture, attachments, a revision and a reprint. Gives its first copy."""
    first = article(
        "https://news.example/bank",
        "央行宣布降准",
        html=BODY,
        source="Finance",
        query="降准",
        origin="海港日报",
        published=WHEN + timedelta(days=1),
        pictures=[picture_bytes()],
        attachments={"通知.docx": docx_bytes("附件里的碳中和目标"), "run.exe": b"MZ" + bytes(200)},
        earlier=[revision("央行宣布降准", html=BODY.replace("0.5", "0.25"))],
        withdrawn_at=WHEN + timedelta(days=2),
    )
    deliver(portal_home, first, article("https://copy.example/bank", "央行宣布降准", html=BODY, source="Finance"))
    return stored(first.url)


@pytest.fixture
def circle(tmp_path, portal_home):
    agent = Agent(agent_setup.initialise(tmp_path / "agent", allow_hosts=["127.0.0.1"], host_delay_seconds=0))
    portal = Portal(portal_setup.initialise(portal_home.path))
    pair(agent, portal)
    return Circle(agent, portal)
