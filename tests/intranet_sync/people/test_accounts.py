from datetime import timedelta

from django.contrib.auth.models import User
from django.db.models import F

from intranet_sync.audit.trail import entries
from intranet_sync.people.accounts.management import create_account, describe
from intranet_sync.people.models import Attempt
from intranet_sync.web.views.sessions import setup_path
from tests.support.portal import PASSWORD, notices, sign_in, texts

TWICE = {"password": PASSWORD, "again": PASSWORD}


def test_the_setup_link_makes_one_administrator(person):
    visitor, link = person(), setup_path()
    assert "no administrator yet" in notices(visitor.get("/sign-in/"))
    assert visitor.post("/setup/guess/", {"name": "li", **TWICE}).status_code == 400
    assert "too short" in notices(visitor.post(link, {"name": "li", "password": "x1", "again": "x1"}))
    assert "differ" in notices(visitor.post(link, {"name": "li", **TWICE, "again": ""}))
    assert texts(visitor.post(link, {"name": "li", **TWICE}, follow=True), "//tbody//a") == ["li"]
    assert person().post(link, {"name": "wang", **TWICE}).status_code == 400


def test_an_administrator_makes_changes_and_disables_an_account(each_database, person):
    administrator, wang = person("a", "administrator"), person()
    administrator.post("/manage/groups/", {"group": "研究室"})
    administrator.post("/manage/accounts/", {"name": "Wang", "roles": "operator", "groups": "研究室", **TWICE})
    assert "already" in notices(administrator.post("/manage/accounts/", {"name": "wang", **TWICE}))
    user = User.objects.get(username="wang")
    assert describe(user) == {"full_name": "", "roles": ["operator"], "groups": ["研究室"], "active": True}
    assert sign_in(wang, " ＷＡＮＧ ") == ""
    assert wang.get("/ferry/").status_code == 200

    administrator.post(f"/manage/accounts/{user.id}/", {"active": "on"})
    assert wang.get("/ferry/").status_code == 403
    administrator.post(f"/manage/accounts/{user.id}/", {})
    assert wang.get("/").status_code == 302
    assert "wrong" in sign_in(wang, "wang")
    alone = administrator.post(f"/manage/accounts/{administrator.user.id}/", {"active": "on"}, follow=True)
    assert "no administrator" in notices(alone)
    assert [entry.action for entry in entries() if entry.actor == "a"].count("account-change") == 2


def test_a_new_password_ends_the_other_sessions(person):
    create_account("li", PASSWORD)
    here, there, new = person(), person(), dict.fromkeys(TWICE, "another long one")
    assert sign_in(here, "li") == sign_in(there, "li") == ""
    assert "wrong" in notices(here.post("/account/password/", {"current": "guess", **new}, follow=True))
    assert "changed" in notices(here.post("/account/password/", {"current": PASSWORD, **new}, follow=True))
    assert there.get("/").status_code == 302
    here.post("/sign-out/")
    assert here.get("/").status_code == 302


def test_wrong_passwords_make_that_computer_wait(each_database, person):
    create_account("li", PASSWORD)
    for _ in range(5):
        assert "is wrong" in sign_in(person(), "li", "guess")
    assert "15 min" in sign_in(person(), "li")
    assert sign_in(person(), "li", REMOTE_ADDR="127.0.0.2") == ""
    Attempt.objects.update(at=F("at") - timedelta(minutes=16))
    assert sign_in(person(), "li") == ""
    assert "is wrong" in sign_in(person(), "\0" + PASSWORD, "\0")
    assert not any(PASSWORD in entry.actor + entry.details for entry in entries())


def test_accounts_from_the_command_line(portal_home, gapferry):
    def user(*words, **options):
        return gapferry("portal", "user", *words, "--home", portal_home.path, **options)

    user("add", "李", "--role", "管理员", input=f"\ufeff{PASSWORD}\r\n")
    assert User.objects.get().username == "李"
    assert "no administrator" in user("change", "李", "--disable", exits=1).stderr
    assert [(row["name"], row["roles"]) for row in user("list", "--json").rows] == [("李", ["administrator"])]
