import pytest
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.test import override_settings
from playwright.sync_api import expect

from intranet_sync.people.accounts.management import create_group, set_password
from intranet_sync.people.models import Pick
from tests.support.portal import PASSWORD, chromium, served, submit, visiting

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


def press(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name, exact=True).or_(
            page.get_by_role("link", name=name, exact=True)
        ).first.click()


def test_typing_outlives_a_theme_another_tab_a_refusal_and_a_lapsed_sign_in(browser, portal_home, person, plain):
    client = person("li", "administrator")
    with override_settings(PASSWORD_HASHERS=["django.contrib.auth.hashers.PBKDF2PasswordHasher"]):
        set_password(client.user, PASSWORD)
    client.force_login(User.objects.get())
    client.post(plain.link + "pick/", {"on": "1"})
    create_group("研究室")
    with served(portal_home) as origin, visiting(browser, origin, client=client, locale="en-US") as page:
        remark, restored = page.locator(".picks textarea"), page.get_by_role("button", name="Discard it")
        page.goto("/briefing/")
        remark.fill("值得关注")
        submit(client, client.get("/briefing/"), "Save", **{f"remark-{Pick.objects.get().id}": "另一页写的"})
        press(page, "Dark colours")
        expect(remark).to_have_value("值得关注")
        press(page, "Save")
        expect(page.locator("dd")).to_have_text("另一页写的")
        press(page, "Cancel")
        expect(remark).to_have_value("值得关注")
        press(page, "Discard it")
        expect(remark).to_have_value("另一页写的")

        remark.fill("  登录过期前写的")
        Session.objects.all().delete()
        press(page, "Save")
        page.locator("[name=name]").fill("li")
        page.locator("[name=password]").fill(PASSWORD)
        press(page, "Sign in")
        press(page, "Send it now")
        expect(remark).to_have_value("登录过期前写的")
        assert (Pick.objects.get().remark, restored.count()) == ("登录过期前写的", 0)

        page.goto(plain.link)
        page.get_by_text("Correct the library").click()
        page.get_by_label("The same story as").fill("不是网址")
        page.locator("#tags").fill("能源")
        press(page, "Merge the two")
        expect(page.get_by_label("The same story as")).to_have_value("不是网址")
        expect(page.locator("#tags")).to_have_value("能源")

        page.goto("/manage/sources/")
        page.get_by_label("研究室").last.check()
        press(page, "Light colours")
        expect(page.get_by_label("研究室").last).to_be_checked()
        press(page, "Save")
        expect(page.locator("main .badge")).to_have_text(["Open", "Limited"])

        page.goto("/account/")
        page.locator("[name=current]").fill("不可保存的密码")
        assert "不可保存" not in page.evaluate("JSON.stringify(sessionStorage)")
        press(page, "Sign out")
        assert "能源" not in page.evaluate("JSON.stringify(sessionStorage)")
