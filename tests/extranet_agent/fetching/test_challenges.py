"""Sites that answer every address, robots.txt too, with a script that sets a cookie."""

import pytest

from extranet_agent.fetching.errors import RobotsRefused, Unreachable
from extranet_agent.fetching.renderer import Renderer
from tests.support.needs import program

RULES = "User-agent: *\nDisallow: /staff/\n"


def guard(web, status, *, browser_only=False):
    def behind_challenge(body, content_type):
        def answer(request):
            is_browser = "Upgrade-Insecure-Requests" in request.headers
            if "pass=1" in (request.headers["Cookie"] or "") and (is_browser or not browser_only):
                request.reply(body, content_type)
            else:
                request.reply("<script>document.cookie = 'pass=1; path=/'; location.reload()</script>", status=status)

        return answer

    web.route("/robots.txt", behind_challenge(RULES, "text/plain"))
    return web.route("/notice.html", behind_challenge("<p>" + "公示内容。" * 50, "text/html; charset=utf-8"))


@pytest.mark.parametrize(("status", "browser_only"), [(521, False), (503, True), (412, False)])
def test_the_challenge_is_passed_and_then_robots_txt_is_obeyed(web, fetcher, status, browser_only):
    program("chromium", package="chromium")
    notice, polite = guard(web, status, browser_only=browser_only), fetcher(browser_sandbox=False)
    with Renderer(polite) as renderer:
        assert "公示内容" in renderer.render(notice).text
        with pytest.raises(RobotsRefused):
            renderer.render(web.url("/staff/list.html"))
    assert not web.hits["/staff/list.html"]


def test_without_a_browser_the_site_waits_and_the_message_says_why(web, fetcher):
    with pytest.raises(Unreachable, match=r"HTTP 521.*use_browser"):
        fetcher(use_browser=False).get(guard(web, 521))
    assert not web.hits["/notice.html"]
