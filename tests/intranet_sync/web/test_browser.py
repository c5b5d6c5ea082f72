"""The main journeys in real Chromium. `visiting` fails if any request leaves the portal's origin."""

import docx
import pytest
from django.test import override_settings
from playwright.sync_api import expect

from intranet_sync.operations.setup import initialise
from intranet_sync.people.accounts.management import create_account
from tests.support.ferry import Agent, Portal, pair
from tests.support.portal import PASSWORD, chromium, served, visiting

LANGUAGES = ("en-US", "zh-CN")

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


def press(page, *labels):
    """The first control with the English or the Chinese label, whichever the page should be in."""
    name = labels[page.locator("html").get_attribute("lang") == "zh-hans"]
    page.get_by_role("button", name=name, exact=True).or_(page.get_by_role("link", name=name, exact=True)).first.click()


def test_a_reader_signs_in_searches_reads_and_makes_a_briefing(browser, portal_home, rich):
    with override_settings(PASSWORD_HASHERS=["django.contrib.auth.hashers.PBKDF2PasswordHasher"]):
        for locale in LANGUAGES:
            create_account(locale, PASSWORD)
    with served(portal_home) as origin:
        for locale, heading in zip(LANGUAGES, ("Latest stories", "最新报道"), strict=True):
            with visiting(browser, origin, locale=locale) as page:
                page.goto("/")
                page.locator("[name=name]").fill(locale)
                page.locator("[name=password]").fill(PASSWORD)
                press(page, "Sign in", "登录")
                expect(page.locator("h1")).to_have_text(heading)
                page.wait_for_load_state()
                for key in "jjb":
                    page.keyboard.press(key)
                expect(page.locator(".card").nth(1).locator("[aria-pressed=true]")).to_have_count(1)

                page.keyboard.press("/")
                page.keyboard.type("準備金\n")
                expect(page.locator(".snippet mark")).to_have_text("准备金")
                press(page, rich.title, rich.title)
                expect(page.locator(".prose img")).to_have_js_property("naturalWidth", 400)
                press(page, "Add to briefing", "加入简报")
                expect(page.locator("[data-key=b]")).to_have_attribute("aria-pressed", "true")
                press(page, "公报", "公报")
                expect(page.locator("code.block")).to_have_text("https://far.example/a")

                press(page, "Briefing", "简报")
                page.locator(".picks textarea").last.fill("值得关注")
                page.locator(".picks [value^=up]").last.click()
                expect(page.locator(".picks h2").first).to_have_text(rich.title)
                with page.expect_download() as download:
                    press(page, "Download Word", "下载 Word")
                assert "值得关注" in [line.text for line in docx.Document(download.value.path()).paragraphs]


def test_a_phone_with_no_scripts_can_read_search_and_star(browser, portal_home, person, rich):
    options = {"java_script_enabled": False, "viewport": {"width": 320, "height": 640}}
    client = person("li")
    with served(portal_home) as origin, visiting(browser, origin, client=client, locale="en-US", **options) as page:
        page.goto("/")
        press(page, "中文", "")
        press(page, "", "深色模式")
        expect(page.locator("body")).to_have_css("background-color", "rgb(20, 25, 28)")
        page.locator("[type=search]").fill("降准")
        press(page, "", "搜索")
        expect(page.locator(".card")).to_have_count(1)
        press(page, "", "加入简报")
        expect(page.locator("[data-key=b]")).to_have_attribute("aria-pressed", "true")
        assert "/search/" in page.url
        for path in ("/", "/browse/", rich.link, "/briefing/"):
            page.goto(path)
            assert page.evaluate("document.documentElement.scrollWidth") == 320, path


def test_an_operator_previews_imports_and_heals_a_gap(browser, portal_home, person, tmp_path):
    agent, portal = Agent.new(tmp_path / "outside"), Portal(initialise(portal_home.path))
    pair(agent, portal)
    agent.gather(1)
    missed = agent.export().path
    agent.gather(2)
    later, client = agent.export().path, person("li", "operator")
    with served(portal_home) as origin:
        with visiting(browser, origin, client=client, locale="en-US") as page:
            page.goto("/ferry/")
            page.get_by_label("Or a folder").fill(str(later))
            press(page, "Preview")
            expect(page.locator("#work")).to_contain_text("would be imported")
            press(page, "Import this now")
            expect(page.locator("#work")).to_contain_text("imported (new: 1)")
            expect(page.locator("main")).to_contain_text("Records are missing")
            expect(page.locator("main")).to_contain_text("Send again” with the number 0")
        with visiting(browser, origin, client=client, locale="zh-CN") as page:
            page.goto("/")
            press(page, "", "摆渡有问题需要处理。")
            page.get_by_label("或填写").fill(str(missed))
            press(page, "", "导入")
            expect(page.locator("main")).to_contain_text("没有缺口")
            press(page, "", "历史")
            expect(page.locator("tbody .badge")).to_have_text(["已导入", "已导入"])
            press(page, "", "最新")
            press(page, "", "按时间")
            expect(page.locator(".card")).to_have_count(2)
    assert [entry.actor for entry in portal.entries() if entry.action == "import"][-1] == "li"
