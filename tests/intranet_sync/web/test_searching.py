"""What the search page says of a search that it could not make in full."""

from playwright.sync_api import expect

from intranet_sync.library.transactions import set_mark
from tests.support.library import article, deliver
from tests.support.portal import chromium, client_for, headlines, notices, served, texts, visiting
from tests.support.shelf import url

MANY = " OR ".join(f"w{number}" for number in range(32))


def test_terms_past_the_limit_are_named_and_kept_out_of_the_heading(person, portal_home):
    deliver(portal_home, article(url("a"), "Kept", "w31 advert", fields={"Sum": ("1",)}))
    reader = person("li")
    assert not notices(reader.get("/search/", {"q": MANY}))
    page = reader.get("/search/", {"q": f"{MANY} -advert <b>"})
    assert (headlines(page), texts(page, "//h1")) == (["Kept"], [f"Results for “{MANY}”"])
    assert notices(page).endswith("left out: -advert <b>")
    assert "left out: more" in notices(reader.get("/records/", {"q": f"{MANY} more"}))
    assert "left out: more" in reader.get("/api/v1/stories/", {"q": f"{MANY} more"}).json()["warnings"][0]
    assert notices(reader.get("/search/", {"q": "字" * 500 + "多余"})).endswith("left out: 多余")


def test_readers_are_told_while_the_index_is_rebuilt(person, portal_home):
    reader = person("li")
    assert not notices(reader.get("/search/?q=w31"))
    deliver(portal_home, article(url("a"), "Kept", "w31"))
    set_mark("index", "1")
    page = reader.get("/search/?q=w31")
    assert headlines(page) == ["Kept"] and "brought up to date" in notices(page)


def test_a_typed_search_marks_other_spellings_and_names_what_it_left_out(portal_home):
    deliver(portal_home, article(url("a"), "隨著帳戶開放", "依財辦會〔2020〕21號辦理。w1"))
    client = client_for(portal_home, "li")
    with served(portal_home) as origin, chromium() as browser, visiting(browser, origin, client=client) as page:
        page.goto("/")
        page.fill("[name=q][type=search]", f"账户 财办会 2020 21 {' OR '.join(['w1'] * 30)} 多余")
        page.keyboard.press("Enter")
        expect(page.locator(".card mark")).to_have_text(["帳戶", "財辦會〔2020〕21號", "w1"], timeout=60_000)
        expect(page.locator(".notice.warn")).to_contain_text("多余")
        expect(page.locator("h1")).not_to_contain_text("多余")
