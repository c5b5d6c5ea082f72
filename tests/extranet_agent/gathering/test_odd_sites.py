"""Ways in which sites and feeds hide, split or misname what they publish."""

import base64
from urllib.parse import quote

import pytest

from extranet_agent.extraction.article.marks import Gap
from extranet_agent.model.source import Source
from extranet_agent.store import log, sources
from tests.support.documents import pdf_bytes, picture_bytes
from tests.support.gathering import page, prose


def gathered(agent, web, inside):
    url = web.put("/a.html", page("Tender notice", inside=inside))
    agent.follow(url)
    agent.gather()
    return agent.article(url).current


def follow_entries(agent, web, *entries):
    items = "".join(f"<item><title>{title}</title><link>{url}</link>{more}</item>" for url, title, more in entries)
    feed = (
        f'<rss version="2.0" xmlns:content="http://purl.org/rss/1.0/modules/content/"><channel>{items}</channel></rss>'
    )
    location = web.put("/feed.xml", feed, "application/rss+xml")
    if not sources.get(agent.db, "feed"):
        sources.save(agent.db, Source(id="feed", name="feed", kind="feed", location=location))
    agent.gather()


def test_a_file_takes_the_servers_name_only_where_the_page_gives_none(agent, web):
    disposition = f"attachment; filename=a.pdf; filename*=UTF-8''{quote('申报指南.pdf')}"
    for path in ("/get.jsp", "/get.php"):
        web.put(path, pdf_bytes("Guide"), "application/x-download", headers={"Content-Disposition": disposition})
    links = '<p>附件：<a href="/get.jsp?fileid=7">点击下载</a></p><p>附件：<a href="/get.php?fileid=8">报名表</a></p>'
    assert [file.name for file in gathered(agent, web, links).attachments] == ["申报指南.pdf", "报名表.pdf"]


def test_a_captcha_in_a_files_place_is_marked_and_the_file_comes_later(agent, web):
    web.put("/get.jsp", '<html><body><form><p>请输入验证码下载附件</p><input name="code"></form></body></html>')
    (file,) = gathered(agent, web, '<p><a href="/get.jsp?id=8">须知.pdf</a></p>').attachments
    assert file.blob is None and "captcha" in file.withheld.en
    web.put("/get.jsp", pdf_bytes("Guide"), "application/pdf")
    assert agent.gather(minutes=16).revised == 0
    assert agent.article(web.url("/a.html")).current.attachments[0].blob


def test_a_picture_given_as_data_crosses_under_a_short_address(agent, web):
    data = base64.b64encode(picture_bytes()).decode()
    current = gathered(agent, web, f'<p><img src="data:image/png;base64,{data}" width="400"></p>')
    assert current.pictures[0].blob and len(current.pictures[0].url) < 100
    assert b'data-picture="0"' in agent.home.blobs.get(current.body)


def test_a_links_query_is_asked_for_in_the_pages_charset(agent, web):
    asked = []
    web.route(
        "/get.jsp", lambda request: (asked.append(request.path), request.reply(pdf_bytes("A"), "application/pdf"))
    )
    html = page("Tender notice", inside='<p><a href="/get.jsp?name=名单.pdf">名单.pdf</a></p>')
    agent.follow(web.put("/a.html", html.encode("gbk"), "text/html; charset=gbk"))
    agent.gather()
    assert asked == ["/get.jsp?name=%C3%FB%B5%A5.pdf"]


@pytest.mark.parametrize(
    ("paths", "pager"),
    [
        (["/story-81/", "/story-81/2/", "/story-81/3/"], '<a href="{}"><span>Next ›</span></a>'),
        (["/kq.html", "/zx.html", "/mw.html"], '<a href="{}">下一页</a>'),
        (["/kq.html", "/zx.html", "/mw.html"], '<link rel="next" href="{}">'),
        (["/a,7.html", "/a,7,2.html", "/a,7,3.html"], '<a href="{}">»</a>'),
    ],
)
def test_a_pager_of_any_shape_is_followed_as_far_as_the_headline_stays(agent, web, paths, pager):
    other = web.put("/other.html", page("Another story"))
    for number, (path, onward) in enumerate(zip(paths, [*paths[1:], other], strict=True)):
        title = "Long report" + f" ({number + 1})" * bool(number)
        web.put(path, page(title, paragraphs=prose(number), after=f"<div>{pager.format(onward)}</div>"))
    agent.follow(web.url(paths[0]))
    agent.gather()
    assert agent.text(web.url(paths[0])).split("\n") == [*prose(0), *prose(1), *prose(2)]


def test_entries_that_share_a_link_each_cross_once_and_an_update_is_a_revision(agent, web):
    url = web.put("/status/", page("Road status"))

    def entry(road, state="closed"):
        return url, f"{road} road", f"<description>The {road} road is {state} for works today.</description>"

    for entries in ([entry("East")], [entry("West"), entry("East")], [entry("North")], [entry("North", "open")]):
        follow_entries(agent, web, *entries)
    own = {article.current.title: article for article in log.articles(agent.db) if article.url != url}
    assert sorted(own) == ["East road", "North road", "West road"] and len(agent.urls()) == 4
    assert agent.text(own["North road"].url) == "The North road is open for works today."
    assert len(own["North road"].earlier) == 1


def test_the_feeds_whole_text_crosses_until_the_page_can_be_had(agent, web):
    url = web.put("/a.html", "Forbidden", status=403)
    content = "".join(f"<p>{text}</p>" for text in prose(1, 30)) + '<img src="/a.png">'
    more = f"<description>Short.</description><content:encoded><![CDATA[{content}]]></content:encoded>"
    follow_entries(agent, web, (url, "Bridge opens", more))
    assert agent.text(url).split("\n") == [*prose(1, 30), Gap.PICTURE.text] and agent.article(url).snippet_only
    web.put("/a.html", page("Bridge opens"))
    agent.gather(hours=2)
    assert not agent.article(url).snippet_only and not agent.lead(url).offer.content


@pytest.mark.parametrize(
    ("words", "refused"), [("Contenido retirado por el autor.", True), ("The bridge opens at noon, as planned.", False)]
)
def test_a_few_words_with_nothing_of_the_promised_title_are_a_message_and_are_quoted(agent, web, words, refused):
    url = web.put("/a.html", f"<html><body><p>{words}</p></body></html>")
    follow_entries(agent, web, (url, "Harbour bridge opens today", ""))
    reason = agent.article(url).snippet_only
    assert bool(reason) is refused and words in (reason.en if refused else agent.text(url))


def test_a_short_notice_under_the_promised_title_is_kept_though_it_speaks_of_the_site(agent, web):
    title, words = "This site will close tonight", "It will be back by the morning, after some repairs."
    url = web.put("/a.html", f"<html><body><h1>{title}</h1><p>{words}</p></body></html>")
    follow_entries(agent, web, (url, title, ""))
    assert agent.text(url) == words and not agent.article(url).snippet_only
