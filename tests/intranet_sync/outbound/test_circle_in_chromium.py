"""The whole circle, as a reader, an approver and two operators make it."""

from playwright.sync_api import expect

from tests.support.documents import docx_bytes
from tests.support.ferry import files_of
from tests.support.gathering import feed, page
from tests.support.portal import chromium, served, visiting

PATIENCE = {"timeout": 150_000}


def test_a_subscription_a_link_and_a_release_go_round(circle, reader, approver, operator, web):
    further = web.put("/study.html", page("The full study"))
    story = page(
        "Tidal power begins", inside=f"<p>The council has published <a href='{further}'>a study</a> of it.</p>"
    )
    address = web.put("/feed.xml", feed(web.put("/tidal.html", story)), "application/rss+xml")
    stick = circle.portal.stick()

    with (
        served(circle.portal.home) as origin,
        chromium() as browser,
        visiting(browser, origin, client=reader.client) as reading,
        visiting(browser, origin, client=approver.client, locale="zh-CN") as approving,
        visiting(browser, origin, client=operator.client) as operating,
    ):

        def import_on_the_ferry_page(exported):
            operating.get_by_label("Or a folder on that computer").fill(str(exported.path))
            operating.locator("form.row button[value=import]").click()
            expect(operating.get_by_text(": imported")).to_be_visible(**PATIENCE)

        def approve_and_ferry(name, import_inside=circle.portal.take):
            approving.goto("/approvals/")
            approving.get_by_role("link", name=name).click()
            approving.get_by_role("button", name="批准").click()
            expect(approving.get_by_role("status")).to_contain_text("已批准", **PATIENCE)
            operating.goto("/ferry/")
            operating.get_by_role("link", name="See what would leave").click()
            expect(operating.locator("dd", has_text=name)).to_have_count(1, **PATIENCE)
            operating.get_by_label("A folder on the computer").fill(str(stick))
            operating.get_by_role("button", name="Write there").click()
            expect(operating.get_by_role("status")).to_contain_text("safe to remove", **PATIENCE)
            reading.reload()
            assert reading.inner_text("#standing") == "On the stick"
            assert circle.agent.take(stick).status == "done"
            circle.gather()
            import_inside(circle.agent.export(stick))
            reading.reload()
            return reading.inner_text("#standing")

        reading.goto("/releases/")
        reading.get_by_label("Your default grade").select_option("public")
        reading.get_by_role("button", name="Save", exact=True).click()
        reading.get_by_role("link", name="Subscriptions").click()
        reading.get_by_role("link", name="New subscription").click()
        reading.get_by_label("All of these words").fill("begins")
        reading.get_by_label("Search the web").uncheck()
        reading.get_by_label("New feeds").fill(address)
        reading.get_by_label("I authorise").check()
        reading.get_by_role("button", name="Save", exact=True).click()
        assert approve_and_ferry("begins") == "Delivering"

        reading.get_by_role("link", name="Tidal power begins").click()
        reading.get_by_role("link", name="a study").click()
        reading.get_by_role("button", name="Fetch on the next ferry").click()
        assert approve_and_ferry(further) == "Fetched"

        reading.goto("/releases/new/")
        reading.get_by_label("Title").fill("开放日通知")
        upload = {"name": "通知.docx", "mimeType": "application/octet-stream", "buffer": docx_bytes("欢迎参观。")}
        reading.locator("input[type=file]").set_input_files(upload)
        reading.get_by_label("I authorise").check()
        reading.get_by_role("button", name="Save", exact=True).click()
        assert approve_and_ferry("开放日通知", import_on_the_ferry_page) == "In the outbox"

    assert {path.name for path in files_of(circle.agent.home.path / "outbox")} == {"manifest.json", "1-通知.docx"}
