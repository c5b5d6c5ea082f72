import io
import re
from datetime import timedelta

import docx
from django.contrib.auth.models import Group
from django.test import Client
from django.utils import timezone

from intranet_sync.library.models import Attachment, Picture, Source
from intranet_sync.library.upkeep.curation import limit_source
from intranet_sync.people.digests import drafting, editing
from intranet_sync.people.digests.page import page_of
from intranet_sync.web.urls import urlpatterns
from tests.support.library import article, deliver, stored
from tests.support.portal import agree, headlines
from tests.support.shelf import BRIDGE

OPEN_TO_ALL = {"/sign-in/", "/sign-out/", "/preferences/", "/caught-up/", "/setup/1/", "/health"}


def every_path(item):
    for pattern in urlpatterns:
        if hasattr(pattern, "lookup_str"):
            route = re.sub(r"\(\?P<item>.*?\)", item, str(pattern.pattern)).replace("(?P<mark>read|star|pick)", "star")
            route = re.sub(r"\(\?P<key>.*?\)", "2026-03-05", route)
            yield "/" + re.sub(r"<.*?>", "1", route).strip("^$").replace("\\", "")


def test_every_address_needs_an_account_unless_reading_is_open(portal_home, person, plain):
    visitor = person()
    for path in set(every_path(plain.item)) - OPEN_TO_ALL:
        response = visitor.get(path)
        assert response.status_code == 401 or response["Location"].startswith("/sign-in/"), path
    portal_home.write_settings("web", {"open_reading": True})
    visitor = person()
    assert len(headlines(visitor.get("/"))) == 2
    assert visitor.get(plain.link).status_code == 200
    for path in ("/ferry/", "/briefing/", "/manage/accounts/", "/account/", "/browse/?show=unread"):
        assert visitor.get(path)["Location"].startswith("/sign-in/")


def test_roles_guard_the_ferry_and_administration(person, plain):
    approver, operator = person("li", "approver"), person("wang", "operator")
    guarded = [path for path in every_path(plain.item) if re.search("/ferry/|/manage/|/curate/", path)]
    assert len(guarded) >= 15
    for path in guarded:
        assert approver.post(path).status_code == 403, path
        for_administrators = re.search("/manage/(?!hidden)|/quarantine/1|/pairing/|/sticks/", path)
        assert (operator.post(path).status_code == 403) == bool(for_administrators), path


def test_a_limited_source_is_closed_on_every_path(each_database, person, rich):
    administrator, member, other = person("a", "administrator"), person("m", groups=["研究室"]), person("o", "operator")
    for action, value in (("star", {"on": "1"}), ("pick", {"on": "1"}), ("tags", {"tags": "Finance"})):
        other.post(f"{rich.link}{action}/", value)
    source, group = Source.objects.get(name="Finance"), Group.objects.get()
    administrator.post("/manage/sources/", {"source": source.id, "groups": group.id})

    for path in (
        *(rich.link, rich.link + "revisions/", rich.link + "fields.csv", f"/api/v1/articles/{rich.item}/"),
        f"/pictures/{Picture.objects.exclude(blob='').first().id}/",
        f"/attachments/{Attachment.objects.exclude(blob='').first().id}/",
    ):
        assert other.get(path).status_code == 404, path
        allowed = member.get(path)
        assert allowed.status_code == 200, path
        allowed.getvalue()
    lists = ("/", "/browse/", "/search/?q=央行", "/stories.csv", "/feed.atom", "/api/v1/stories/", "/api/v1/sources/")
    for path in lists:
        assert "Finance" in member.get(path).text, path
    for path in (
        *lists,
        f"/browse/?source={source.id}",
        "/saved/",
        "/briefing/",
        "/ferry/sources/",
        "/ferry/quarantine/",
    ):
        assert not re.search(f"Finance|{rich.title}|run.exe", other.get(path).text), path
    assert other.get("/link/", {"url": rich.url}).status_code == 200

    agree(administrator, administrator.post("/manage/groups/", {"delete": group.id}))
    assert member.get(rich.link).status_code == 404
    agree(administrator, administrator.post("/manage/sources/", {"source": source.id}))
    assert other.get(rich.link).status_code == 200


def test_what_a_limited_source_brings_changes_no_page_for_others(portal_home, person):
    facts = {"fields": {"跨度": ("900",)}, "source": "Daily", "category": "交通"}
    shared = article("https://news.example/bridge", "青川江大桥通车", BRIDGE, **facts)
    sealed = {"source": "Sealed", "category": "内参", "query": "暗号", "fields": {"密级": ("1",)}}
    reprint = article("https://sealed.example/copy", shared.current.title, BRIDGE, **sealed)
    alike = article("https://sealed.example/alike", "青川江大桥造价", "大桥造价很高，两岸居民担心大桥收费。", **sealed)
    deliver(portal_home, shared)
    member, other, public = person("m", groups=["研究室"]), person("o", "operator"), stored(shared.url)
    paths = (
        *(public.link, f"/api/v1/articles/{public.item}/", "/", "/browse/", "/browse/?category=内参", "/saved/"),
        *("/search/?q=大桥", "/search/?q=造价", "/search/?q=-天气", "/search/?q=大桥造价", "/feed.atom?q=大桥"),
        *("/stories.csv", "/records/", "/records.csv?q=大桥", "/api/v1/stories/", "/api/v1/sources/"),
        *("/briefing/", "/manage/hidden/", "/ferry/sources/", f"/link/?url={alike.url}"),
    )

    def everything(client):
        word = docx.Document(io.BytesIO(client.post("/briefing/", {"action": "download", "full_text": "on"}).content))
        pages = {path: re.sub(r'value="\w{64}"', "", client.get(path).text) for path in paths}
        return {**pages, "Word": [paragraph.text for paragraph in word.paragraphs]}

    other.post(public.link + "pick/", {"on": "1"})
    before = everything(other)
    found_twice = shared.model_copy(update={"findings": (*shared.findings, *alike.findings)})
    deliver(portal_home, found_twice, reprint, alike)
    for action in ("pick", "star"):
        other.post(f"{stored(alike.url).link}{action}/", {"on": "1"})
    limit_source(Source.objects.get(name="Sealed"), Group.objects.all())

    assert everything(other) == before
    page = member.get(public.link).text
    assert all(part in page for part in ("暗号", stored(reprint.url).link, stored(alike.url).link))


def test_a_notice_limited_after_its_digest_is_gone_from_deadlines_citations_and_issues(portal_home, person):
    due = timezone.localdate() + timedelta(5)
    title, number = "青川市财政局关于申报玄鸟专项资金的通知", "青财发〔2026〕77号"
    text = (
        f"{number}\n各有关单位：\n根据青政发〔2025〕3号，请于{due.year}年{due.month}月{due.day}日前报送玄鸟申报材料。"
    )
    sealed = article("https://sealed.example/n", title, text, source="Sealed")
    earlier = "青政发〔2025〕3号\n各区人民政府：\n现将资金管理办法印发给你们，请遵照执行。"
    public = article("https://gov.example/n", "青川市人民政府关于印发资金管理办法的通知", earlier)
    deliver(portal_home, sealed, public)
    member, other = person("m", groups=["研究室"]), person("o", "operator")
    draft = drafting.redraft(portal_home)
    issue = editing.publish(draft.id, editing.wording_of(page_of(draft)))
    paths = (
        *("/", "/deadlines/?show=all", "/deadlines.ics?show=all", stored(public.url).link),
        *("/digest/", f"/digest/{issue.id}/", f"/digest/{issue.id}/word/", f"/digest/{issue.id}/word/?appendix"),
    )

    def showing(client, paths):
        def words(page):
            if page.content.startswith(b"PK"):
                return docx.Document(io.BytesIO(page.content)).element.xml
            return page.text.replace("\r\n ", "")

        return [path for path in paths if re.search("玄鸟|Sealed|sealed|市财政局", words(client.get(path)))]

    assert showing(other, paths) == list(paths)
    limit_source(Source.objects.get(name="Sealed"), Group.objects.all())
    assert showing(member, paths) == list(paths)
    assert (
        showing(other, (*paths, "/browse/", "/digest/draft/", "/digest/draft/?words=专项", "/digest/?words=专项")) == []
    )
    assert other.get(f"/events/{stored(sealed.url).item}/").status_code == 404


def test_every_page_has_the_policy_and_forms_need_their_token(person, plain):
    reader = person("li")
    for path in ("/", "/absent/", plain.link):
        policy = reader.get(path)["Content-Security-Policy"]
        assert "default-src 'none'" in policy
        assert "unsafe" not in policy
    strict = Client(enforce_csrf_checks=True, headers={"Host": "localhost"})
    strict.force_login(reader.user)
    assert strict.post(plain.link + "star/", {"on": "1"}).status_code == 403
    assert reader.get(plain.link + "star/")["Location"] == "/"
    assert reader.get("/", headers={"Host": "other.example"}).status_code == 400
    assert reader.post("/preferences/", {"next": "//other.example/"})["Location"] == "/"
