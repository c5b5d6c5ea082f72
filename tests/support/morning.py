"""A morning's invented news: two earthquakes, a port strike in English, and a notice with a deadline."""

import io
from datetime import timedelta

import docx
from django.utils import timezone

from intranet_sync.library.events.placing import place_waiting
from intranet_sync.library.models import Report
from tests.support.library import WHEN, article, deliver

TOLD = {
    "quake-1": (
        "四川松岭县发生6.1级地震",
        "四川松岭县今晨发生6.1级地震，震源深度10千米。\n地震造成3人死亡，部分房屋倒塌，救援队伍已赶赴震区。",
    ),
    "quake-2": (
        "四川松岭地震致3人死亡 救援队伍抵达震区",
        "记者从应急部门获悉，松岭县6.1级地震已致3人死亡。\n首批救援队伍抵达震区，正在倒塌房屋中搜救。",
    ),
    "quake-3": (
        "四川松岭6.1级地震：震区道路抢通",
        "本台主持人今天换上了一条蓝色的新领带。\n松岭县6.1级地震发生后，救援队伍抢通了震区道路，地震已造成3人死亡。",
    ),
    "other-quake": (
        "新疆沙河县发生5.4级地震",
        "新疆沙河县今晨发生5.4级地震，震源深度12千米。\n地震未造成人员死亡，部分房屋开裂，救援队伍已赶赴震区。",
    ),
    "strike-1": (
        "Dockers strike shuts Port Alder",
        "Dockers at Port Alder began a strike over wages on Monday. The strike left 40 container ships at anchor.",
    ),
    "strike-2": (
        "Container ships queue as Port Alder dockers walk out",
        "About 40 container ships waited off Port Alder as dockers went on strike. Their union wants higher wages.",
    ),
    "tea": ("春茶提前一周开采", "受暖冬影响，云雾山的春茶比往年提前一周开采。\n茶农预计今年产量增加一成。"),
}


def report(name, title=None, text=None, **more):
    hours = list(TOLD).index(name) if name in TOLD else 12
    told = {"source": name, "origin": f"{name} 日报", "published": WHEN + timedelta(hours=hours)}
    return article(f"https://news.example/{name}", title or TOLD[name][0], text or TOLD[name][1], **told | more)


def notice(name="grant", days=5, **more):
    today = timezone.localdate()
    due = today + timedelta(days)
    text = (
        f"河科发〔{today.year}〕{days}号\n各区县科技局，各有关单位：\n"
        f"为深入实施创新驱动发展战略，我局决定组织开展{name}项目申报工作，现将有关事项通知如下：\n"
        "一、支持方向\n重点支持海洋装备和新材料领域的技术攻关。\n"
        f"（二）请各申报单位于{due.year}年{due.month}月{due.day}日前将申报书报送市科技局。\n"
        f"河湾市科学技术局\n{today.year}年{today.month}月{today.day}日"
    )
    return report(name, f"关于组织申报{name}项目的通知", text, published=timezone.now(), **more)


def ferry(home, *payloads):
    """Names of TOLD, or payloads."""
    deliver(home, *(report(one) if isinstance(one, str) else one for one in payloads))
    place_waiting(home)


def events():
    """Each event of several reports, as the sorted last parts of their URLs."""
    grouped = {}
    for event, url in Report.objects.values_list("event", "article__url"):
        grouped.setdefault(event, []).append(url.rpartition("/")[2])
    return sorted(sorted(names) for names in grouped.values() if len(names) > 1)


def word_text(data):
    return "\n".join(paragraph.text for paragraph in docx.Document(io.BytesIO(data)).paragraphs)
