"""Pictures, attachments, articles of several pages, and the quarantine."""

import hashlib
from datetime import timedelta

import pytest

from extranet_agent.model.source import Source
from extranet_agent.operations import quarantine as decisions
from extranet_agent.operations.care import forget_old
from extranet_agent.store import audit, quarantine, sources
from shared.errors import InputError
from tests.support.clamav import MARKER, running_clamd
from tests.support.documents import docx_bytes, pdf_bytes, picture_bytes, zip_bytes
from tests.support.gathering import page, prose

PICTURE = '<p><img src="/a.png" width="400" height="300"></p>'
ARCHIVE = zip_bytes({"form.txt": b"form"})[:-10]


def notice(*names):
    return page("Tender notice", inside="".join(f'<p>附件：<a href="/{name}">{name}</a></p>' for name in names))


def test_a_lazy_picture_is_fetched_with_the_whole_article_address_as_referer(agent, web):
    url = web.put("/a.html?id=7", page("Bridge opens", inside='<p><img src="/blank.gif" data-src="/a.png"></p>'))
    web.route(
        "/a.png",
        lambda asked: asked.reply(picture_bytes(), "image/png", status=200 if asked.headers["Referer"] == url else 403),
    )
    agent.follow(url)
    agent.gather()
    current = agent.article(url).current
    assert [picture.url for picture in current.pictures if agent.home.blobs.has(picture.blob)] == [web.url("/a.png")]
    assert b'data-picture="0"' in agent.home.blobs.get(current.body)


def test_a_missing_picture_comes_later_without_a_revision(agent, web):
    url = web.put("/a.html", page("Bridge opens", inside=PICTURE))
    web.put("/a.png", status=500)
    agent.follow(url)
    agent.gather()
    assert "HTTP 500" in agent.article(url).current.pictures[0].withheld.en
    web.put("/a.png", picture_bytes(), "image/png")
    assert agent.gather(minutes=16).revised == 0
    assert agent.article(url).current.pictures[0].blob and not agent.article(url).earlier


def test_only_wanted_types_are_fetched_until_another_source_wants_more(agent, web):
    url = web.put("/a.html", page("Bridge opens", inside=PICTURE))
    web.put("/a.png", picture_bytes(), "image/png")
    agent.follow(url, types=("text",))
    agent.gather()
    assert not web.hits["/a.png"] and not agent.article(url).current.pictures
    agent.follow(url, name="second")
    agent.gather()
    assert agent.article(url).current.pictures[0].blob


def test_a_pdf_that_is_the_target_gives_its_text_and_itself(agent, web):
    disposition = {"Content-Disposition": "attachment; filename*=UTF-8''%E6%8A%A5%E5%91%8A.pdf"}
    url = web.put("/download?id=7", pdf_bytes("Harbour dues rise"), "text/html", headers=disposition)
    agent.follow(url)
    agent.gather()
    [attachment] = agent.article(url).current.attachments
    assert agent.text(url) == "Harbour dues rise" and attachment.name == "报告.pdf"
    assert agent.home.blobs.get(attachment.blob).startswith(b"%PDF")


def test_an_article_of_several_pages_is_one_and_a_missing_page_comes_later(agent, web):
    def part(number):
        onward = f'<div class="pages"><a href="/a_{number + 1}.html">下一页</a></div>' if number < 3 else ""
        return page("Bridge opens", paragraphs=prose(number), after=onward)

    url = web.put("/a.html", part(1))
    web.put("/a_2.html", part(2))
    web.put("/a_3.html", status=500)
    agent.follow(url)
    agent.gather()
    assert "The rest of this article is missing" in agent.text(url)
    web.put("/a_3.html", part(3))
    agent.gather(minutes=16)
    whole = agent.article(url)
    assert agent.text(url).split("\n") == prose(1) + prose(2) + prose(3) and not whole.earlier
    web.put("/a_2.html", status=500)
    agent.gather(hours=2)
    assert agent.article(url) == whole


@pytest.fixture
def held(agent, web):
    web.put("/terms.docx", docx_bytes("Terms"), "application/octet-stream")
    web.put("/forms.zip", ARCHIVE, "application/zip")
    url = web.put("/notice.html", notice("terms.docx", "forms.zip"))
    agent.follow(url)
    assert agent.gather().quarantined == 1
    return url


def test_an_unsafe_attachment_stays_outside_until_it_is_released(agent, web, held, gapferry):
    terms, forms = agent.article(held).current.attachments
    assert terms.blob and forms.withheld and not forms.blob
    [row] = gapferry("agent", "quarantine", "list", "--json", "--home", agent.home.path).rows
    assert (row["name"], row["url"], row["reason"]) == ("forms.zip", held, forms.withheld.en)
    gapferry("agent", "quarantine", "release", row["number"], "--home", agent.home.path, exits=1)
    gapferry("agent", "quarantine", "release", row["number"], "--yes", "--home", agent.home.path)
    assert agent.home.blobs.get(agent.article(held).current.attachments[1].blob) == ARCHIVE
    assert [entry.outcome for entry in audit.entries(agent.db) if entry.action == "quarantine"] == ["held", "released"]
    web.put("/notice.html", notice("terms.docx", "forms.zip").replace("Tender notice", "Amended notice"))
    assert agent.gather(hours=2).revised == 1
    assert agent.article(held).current.attachments[1].blob and not quarantine.held(agent.db)


@pytest.mark.parametrize("by_age", [False, True])
def test_a_deleted_file_is_gone_and_its_article_keeps_the_reason(agent, held, by_age):
    [entry] = quarantine.held(agent.db)
    if by_age:
        agent.ahead += timedelta(days=100)
        forget_old(agent)
    else:
        decisions.delete(agent, entry.number)
    assert not agent.home.blobs.has(hashlib.sha256(ARCHIVE).hexdigest())
    assert agent.article(held).current.attachments[1].withheld == entry.reason
    with pytest.raises(InputError, match="Nothing is in quarantine"):
        decisions.release(agent, entry.number)


def test_a_body_that_the_scanner_objects_to_is_held_and_nothing_passes_while_it_is_down(agent, web, tmp_path):
    marked = web.put(
        "/a.html", page("Bridge opens", paragraphs=[*prose(1), f"It says {MARKER.decode()} here, in a sentence."])
    )
    agent.follow(marked)
    with running_clamd(tmp_path / "clamd") as address:
        agent.home.write_settings("disarming", {"clamd": address})
        agent.gather()
    assert agent.text(marked) == "" and "Gapferry.Test" in agent.article(marked).snippet_only.en
    decisions.release(agent, quarantine.held(agent.db)[0].number)
    assert MARKER.decode() in agent.text(marked) and agent.article(marked).snippet_only is None

    agent.follow(web.put("/b.html", page("Canal shuts")))
    tally = agent.gather()
    assert (tally.postponed, len(tally.problems), agent.urls()) == (1, 1, [marked])
    agent.home.write_settings("disarming", {"clamd": None})
    assert agent.gather().articles == 1


def test_an_attachment_replaced_under_its_name_is_a_revision_though_the_page_is_the_same(agent, web):
    def same_page(asked):
        asked.reply(notice("terms.docx"), status=304 if asked.headers["If-None-Match"] else 200, headers={"ETag": "1"})

    url = web.route("/notice.html", same_page)
    web.put("/terms.docx", docx_bytes("Bids close in April"), headers={"ETag": "a"})
    agent.follow(url)
    agent.gather()
    before = agent.article(url).current
    web.put("/terms.docx", docx_bytes("Bids close in May"), headers={"ETag": "b"})
    assert agent.gather(hours=2).revised == 1
    after = agent.article(url)
    assert after.earlier == (before,) and after.current.attachments[0].blob not in (None, before.attachments[0].blob)
    web.put("/terms.docx", status=304)
    agent.gather(hours=6)
    assert web.requests[-1].headers["If-None-Match"] == "b" and agent.article(url) == after


@pytest.mark.parametrize(
    ("body", "status"),
    [(docx_bytes("Bids close", "in April"), 200), (page("Sign in"), 200), (b"", 200), (b"", 404), (b"", 500)],
    ids=["same words", "wall", "empty", "gone", "fault"],
)
def test_an_attachment_that_says_the_same_or_cannot_be_had_is_no_revision(agent, web, body, status):
    url = web.put("/notice.html", notice("terms.docx"))
    web.put("/terms.docx", docx_bytes("Bids close in April"))
    agent.follow(url)
    agent.gather()
    before = agent.article(url)
    web.put("/terms.docx", body, "application/octet-stream", status=status)
    agent.gather(hours=2)
    assert web.hits["/terms.docx"] == 2 and agent.article(url) == before


def test_a_watched_pages_attachments_are_checked_for_as_long_as_it_is_watched(agent, web):
    sources.save(agent.db, Source(kind="page", location=web.put("/notice.html", notice("terms.docx"))))
    web.put("/terms.docx", docx_bytes("Bids close in April"))
    agent.gather()
    assert agent.gather(days=60).revised == 0
    web.put("/terms.docx", docx_bytes("Bids close in May"))
    assert agent.gather(days=2).revised == 1
