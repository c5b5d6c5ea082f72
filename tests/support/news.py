"""A reader's days: ferries that bring stories and corrections, and the hours between visits."""

import hashlib
from datetime import timedelta

from django.utils import timezone
from lxml import html

from tests.support.library import WHEN, article, revision
from tests.support.portal import submit, texts
from tests.support.shelf import url

GRANT = "关于组织申报grant项目的通知"


def unlike(count, first=0, **more):
    """Stories that have no word in common, called S0, S1 and on."""
    return [
        article(
            url(n),
            f"S{n}",
            " ".join(hashlib.sha1(f"{n} {word}".encode()).hexdigest()[:9] for word in range(12)),
            **more,
        )
        for n in range(first, first + count)
    ]


def due_in(days):
    return timezone.localdate() + timedelta(days)


def grant(days=10, name="grant", *, was=None, subject="海洋装备", **more):
    """One notice, at the address `name`, whose deadline is `days` off. `was` gives it an earlier revision."""

    def text(days):
        due, today = due_in(days), due_in(0)
        return (
            f"河科发〔{today.year}〕7号\n各区县科技局，各有关单位：\n"
            "为深入实施创新驱动发展战略，我局决定组织开展项目申报工作，现将有关事项通知如下：\n"
            f"重点支持{subject}和新材料领域的技术攻关，鼓励企业与高校联合申报。\n"
            f"请各申报单位于{due.year}年{due.month}月{due.day}日前将申报书报送市科技局。\n"
            f"河湾市科学技术局\n{today.year}年{today.month}月{today.day}日"
        )

    if was:
        more = {"earlier": [revision(GRANT, text(was))], "fetched_at": WHEN + timedelta(1), **more}
    facts = {"source": name, "published": timezone.now(), **more}
    return article(url(name), GRANT, text(days), **facts)


def pass_time(monkeypatch, **span):
    later = timezone.now() + timedelta(**span)
    monkeypatch.setattr(timezone, "now", lambda: later)


def heading(page):
    return texts(page, "//h1")[0]


def new_on(page):
    """The headlines above "Earlier"."""
    earlier = "preceding::p[@class = 'divider'][. = 'Earlier' or contains(., 'last day')]"
    return texts(page, f"//article[contains(@class, 'card')][not({earlier})]//h2")


def next_page(reader, page):
    [link] = html.fromstring(page.text).xpath("//a[@rel = 'next']/@href")
    return reader.get(page.request["PATH_INFO"] + link, follow=True)


def catch_up(reader):
    page = reader.get("/")
    [button] = texts(page, "//button[@formaction = '/caught-up/']")
    return submit(reader, page, button)
