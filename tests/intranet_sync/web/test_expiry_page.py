from intranet_sync.library.models import Article
from intranet_sync.settings.expiry import bytes_in
from tests.support.library import WHEN, article, deliver
from tests.support.portal import notices, submit, texts


def test_a_confirmation_asks_again_after_an_import_or_a_changed_box(portal_home, person, plain):
    administrator = person("a", "administrator")
    Article.objects.filter(id=plain.id).update(arrived_at=WHEN)
    shown = submit(administrator, administrator.get("/manage/expiry/"), "Show what would go", days="30")
    assert texts(shown, "//main//li/a") == [plain.title]
    changed = submit(administrator, shown, "Remove 1 article", days="20000")
    assert "Nothing was removed" in notices(changed)
    assert "0 articles" in notices(changed)

    shown = submit(administrator, changed, "Show what would go", days="", gigabytes="0.00000006")
    deliver(portal_home, *(article(f"https://news.example/{n}", f"第 {n} 篇", f"{n}" * 30) for n in range(7)))
    assert "8 articles" in notices(submit(administrator, shown, "Remove 1 article"))
    assert administrator.get("/ferry/progress/").status_code == 204
    assert Article.objects.count() == 9


def test_the_page_gives_the_library_s_size_and_the_command_s_gigabyte(portal_home, person):
    administrator = person("a", "administrator")
    deliver(portal_home, article("https://news.example/a", "a", "a" * 1033))
    assert "1 article, in 1.0\xa0KB" in (page := administrator.get("/manage/expiry/")).text
    assert bytes_in(0.000001) == 1073
    assert "0 articles" in notices(submit(administrator, page, "Show what would go", gigabytes="0.000001"))
