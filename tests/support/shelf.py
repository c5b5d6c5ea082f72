"""Short names and ready texts for the library's tests."""

from intranet_sync.library.reading.search.results import search
from intranet_sync.library.visibility import Viewer

BRIDGE = (
    "青川江大桥今天上午正式通车，两岸居民过江的时间由一小时缩短到十分钟。\n"
    "大桥采用双塔斜拉结构，建设者克服了水深流急、地质复杂等困难，历时四年建成。\n"
    "交通部门表示，大桥将带动沿江乡镇的物流和旅游发展，配套的公交线路下月开通。"
)
ORCHARD = (
    "秋收时节，云岭县的苹果园里一片繁忙，果农们忙着采摘、分拣和装箱。\n"
    "当地推广矮化密植技术，又建起冷库和电商中心，苹果卖到了全国各地。\n"
    "农技人员说，合作社明年还要引进新品种，并为社员开办修剪培训班。"
)


def url(name):
    return f"https://news.example/{name}"


def names(cards):
    return [card.article.url.rpartition("/")[2] for card in cards]


def find(query, filters=None, viewer=None, **options):
    return names(search(viewer or Viewer(), query, filters, **options).cards)
