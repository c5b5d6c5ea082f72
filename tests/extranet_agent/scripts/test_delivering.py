"""What a script sends to the portal is the article, even from behind a sign-in."""

import pytest

from extranet_agent import secrets
from extranet_agent.sources import registry
from extranet_agent.store import sources
from tests.support.gathering import page, prose
from tests.support.needs import program
from tests.support.scripts import script_text

EMIT = '<BODEDLET code="EmitLeads"/>'


@pytest.fixture
def gather_with(agent, tmp_path):
    program("chromium", package="chromium")

    def gather(url, first, more=""):
        (file := tmp_path / "site.xml").write_text(script_text(url, first, more), "utf-8")
        source = registry.add(agent.db, agent.home, {"location": str(file)})
        agent.gather()
        return sources.health(agent.db, source, agent.now())

    return gather


def test_a_script_that_signs_in_delivers_the_pages_and_names_the_one_that_fails(agent, web, gather_with):
    def for_members(title):
        def answer(request):
            is_member = "member=1" in request.headers.get("Cookie", "")
            request.reply(page(title) if is_member else "Sign in first", status=200 if is_member else 403)

        return answer

    urls = [web.route(f"/{title}.html", for_members(title)) for title in ("Tides", "Quays")]
    links = "".join(f"<a href={url}>Story {n}</a>" for n, url in enumerate([urls[0], web.url("/gone.html"), urls[1]]))
    web.route("/in", lambda request: request.reply(links, headers={"Set-Cookie": "member=1"}))
    secrets.put(agent.home, "door", "open sesame")
    form = web.put("/", "<form method=post action=/in><input name=p type=password><button>Go</button></form>")
    signing_in = '<EVENT xpath="//input" type="FILL" secret="door"/><EVENT xpath="//button" page="List"/>'
    health = gather_with(form, signing_in, f'<PAGE name="List"><VAR name="Title" xpath="//a"/>{EMIT}</PAGE>')
    for url, title in zip(urls, ("Tides", "Quays"), strict=True):
        assert agent.text(url).split("\n") == prose(title)
        assert not agent.article(url).snippet_only
    assert (web.hits["/in"], web.hits["/Tides.html"]) == (1, 1)
    assert health.state == "failing" and "404" in health.detail.en


@pytest.mark.parametrize(
    "variables",
    [
        '<VAR name="Title" xpath="//h1"/><VAR name="Body" xpath="//div"/>',
        '<VAR name="Title" xpath="//h1"/><VAR name="Column2" xpath="//p"/>',
    ],
)
def test_a_page_opened_for_each_item_is_an_article_with_its_paragraphs(agent, web, gather_with, variables):
    url = web.put("/Tides.html", page("Tides"))
    opening = '<FOREACH name="Item" xpath="//a"><EVENT xpath="." page="One"/></FOREACH>'
    gather_with(web.put("/", f"<a href={url}>more</a>"), opening, f'<PAGE name="One">{variables}{EMIT}</PAGE>')
    assert agent.urls() == [url]
    assert (agent.article(url).current.title, agent.text(url).split("\n")) == ("Tides", prose("Tides"))


def test_a_script_that_finds_nothing_is_failing(web, gather_with):
    health = gather_with(web.put("/", "<p>Moved</p>"), f'<VAR name="Title" xpath="//li/a"/>{EMIT}')
    assert health.state == "failing" and "found nothing" in health.detail.en


def test_the_attachments_behind_a_sign_in_come_too_and_its_cookies_stay_out_of_the_database(agent, web, gather_with):
    def for_members(body, media_type):
        def answer(request):
            is_member = "member=s3ss10n" in request.headers.get("Cookie", "")
            headers = {"Content-Type": media_type}
            request.reply(body if is_member else "Sign in first", status=200 if is_member else 403, headers=headers)

        return answer

    file = web.route("/rates.txt", for_members("Berth fees by tonnage", "text/plain"))
    markup = page("Tides").replace("</article>", f'<p>Attachment: <a href="{file}">rates.txt</a></p></article>')
    url = web.route("/Tides.html", for_members(markup, "text/html"))
    given = {"Set-Cookie": "member=s3ss10n"}
    web.route("/in", lambda request: request.reply(f"<a href={url}>Tides</a>", headers=given))
    form = web.put("/", "<form method=post action=/in><button>Go</button></form>")
    listing = f'<PAGE name="List"><VAR name="Title" xpath="//a"/>{EMIT}</PAGE>'
    health = gather_with(form, '<EVENT xpath="//button" page="List"/>', listing)
    [attachment] = agent.article(url).current.attachments
    assert attachment.blob and not attachment.withheld

    def holders():
        return {
            one.parent.name for one in agent.home.path.rglob("*") if one.is_file() and b"s3ss10n" in one.read_bytes()
        }

    assert holders() == {"secrets"}
    registry.remove(agent.db, agent.home, sources.get(agent.db, health.source_id))
    assert holders() == set()
