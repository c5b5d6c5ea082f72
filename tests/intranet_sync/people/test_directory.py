"""Against real slapd."""

import base64
import socket
import struct
import subprocess
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.utils import timezone

from intranet_sync.people.accounts.management import create_account, describe
from intranet_sync.people.accounts.tokens import create_token
from intranet_sync.people.models import Attempt
from tests.support.certificates import self_signed
from tests.support.needs import program
from tests.support.portal import PASSWORD, sign_in
from tests.support.web import free_port, listening, wait_until

BASE = "dc=office,dc=example"
CONFIGURATION = """
include /etc/ldap/schema/core.schema
include /etc/ldap/schema/cosine.schema
include /etc/ldap/schema/inetorgperson.schema
attributetype ( 1.2.840.113556.1.4.146 NAME 'objectSid' EQUALITY octetStringMatch SYNTAX 1.3.6.1.4.1.1466.115.121.1.40 )
attributetype ( 1.2.840.113556.1.4.98 NAME 'primaryGroupID' SYNTAX 1.3.6.1.4.1.1466.115.121.1.27 )
attributetype ( 1.2.840.113556.1.4.8 NAME 'userAccountControl' SYNTAX 1.3.6.1.4.1.1466.115.121.1.27 )
modulepath /usr/lib/ldap
moduleload back_mdb
allow bind_anon_dn
TLSCertificateFile "{certificate}"
TLSCertificateKeyFile "{key}"
database mdb
suffix "{base}"
rootdn "cn=portal,{base}"
rootpw service-secret
directory "{folder}"
"""


def sid(last_part):
    """Active Directory's attributes are given to slapd under their own names."""
    raw = b"\1\5\0\0\0\0\0\5" + struct.pack("<5I", 21, 1111, 2222, 3333, last_part)
    return f"objectClass: extensibleObject\nobjectSid:: {base64.b64encode(raw).decode()}"


ENTRIES = [
    f"dn: {BASE}\nobjectClass: dcObject\nobjectClass: organization\no: Office",
    *(
        f"dn: uid={name},{BASE}\nobjectClass: inetOrgPerson\ncn: 测试 {name}\nsn: {name}\nuserPassword: {PASSWORD}"
        for name in ("li", "wang", "guest")
    ),
    f"dn: cn=staff,{BASE}\nobjectClass: groupOfNames\nmember: uid=li,{BASE}\nmember: uid=wang,{BASE}",
    f"dn: cn=ferry,{BASE}\nobjectClass: groupOfUniqueNames\nuniqueMember: uid=li,{BASE}",
    *(
        f"dn: uid={name},{BASE}\nobjectClass: inetOrgPerson\ncn: {name}\nsn: {name}\nuserPassword: {PASSWORD}\n"
        f"{sid(number)}\nprimaryGroupID: 513\nuserAccountControl: {flags}"
        for name, number, flags in (("zhao", 1104, 512), ("left", 1105, 514))
    ),
    f"dn: cn=Domain Users,{BASE}\nobjectClass: organizationalRole\n{sid(513)}",
    f"dn: cn=everyone,{BASE}\nobjectClass: groupOfNames\nmember: cn=Domain Users,{BASE}",
]


@pytest.fixture(scope="module")
def slapd(tmp_path_factory):
    command, folder = program("slapd", package="slapd"), tmp_path_factory.mktemp("slapd")
    certificate, key = self_signed(folder)
    settings = folder / "slapd.conf"
    settings.write_text(CONFIGURATION.format(certificate=certificate, key=key, base=BASE, folder=folder))
    subprocess.run([command, "-T", "add", "-f", settings], input="\n\n".join(ENTRIES).encode() + b"\n", check=True)
    ports = {"ldap": free_port(), "ldaps": free_port()}
    urls = {scheme: f"{scheme}://127.0.0.1:{port}" for scheme, port in ports.items()}
    with subprocess.Popen([command, "-d", "0", "-f", settings, "-h", " ".join(urls.values())]) as server:
        try:
            wait_until(lambda: all(map(listening, ports.values())), "slapd")
            yield {**urls, "ca_file": str(certificate)}
        finally:
            server.terminate()


@pytest.fixture
def directory(portal_home, slapd):
    def change(**values):
        portal_home.write_settings("directory", values)

    change(url=slapd["ldap"], ca_file=slapd["ca_file"], base_dn=BASE, required_group=f"cn=staff,{BASE}")
    change(bind_dn=f"cn=portal,{BASE}", bind_password="service-secret")
    return change


@pytest.mark.parametrize("scheme", ["ldap", "ldaps"])
def test_the_directory_gives_and_takes_roles_and_groups(slapd, directory, person, scheme):
    def account():
        assert sign_in(person(), "LI") == ""
        return describe(User.objects.get(username="li"))

    directory(url=slapd[scheme], roles={"operator": f"cn=ferry,{BASE}"}, groups={"研究室": f"cn=staff,{BASE}"})
    assert account() == {"full_name": "测试 li", "roles": ["operator"], "groups": ["研究室"], "active": True}
    directory(roles={"operator": BASE}, groups={"研究室": BASE})
    assert account() == {"full_name": "测试 li", "roles": ["reader"], "groups": [], "active": True}
    assert not User.objects.get().has_usable_password()


@pytest.mark.parametrize(
    ("name", "password"), [("li", "guess"), ("li", ""), ("l*", PASSWORD), ("nobody", PASSWORD), ("guest", PASSWORD)]
)
def test_whom_the_directory_does_not_vouch_for_stays_out(directory, person, name, password):
    assert "is wrong" in sign_in(person(), name, password)
    assert not User.objects.exists()


def test_a_local_account_is_not_the_directory_s(directory, person):
    create_account("wang", "a local password")
    assert "is wrong" in sign_in(person(), "wang")
    directory(url=f"ldap://127.0.0.1:{free_port()}")
    assert sign_in(person(), "wang", "a local password") == ""


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ({"ca_file": ""}, "CERTIFICATE_VERIFY_FAILED"),
        ({"bind_password": "stale"}, "bind_password"),
        ({"required_group": f"cn=absent,{BASE}"}, "NO_SUCH_OBJECT"),
    ],
)
def test_a_faulty_directory_is_named_and_costs_no_attempt(directory, person, fault, cause):
    directory(**fault)
    assert cause in sign_in(person(), "li")
    assert not Attempt.objects.exists()


def test_a_silent_directory_is_given_up_on(directory, person):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        directory(url=f"ldap://127.0.0.1:{silent.getsockname()[1]}", timeout_seconds=0.1)
        assert "timed out" in sign_in(person(), "li")


@pytest.mark.parametrize("group", ["Domain Users", "everyone"])
def test_the_primary_group_counts_though_it_lists_no_members(directory, person, group):
    directory(required_group=f"cn={group},{BASE}")
    assert [sign_in(person(), name) == "" for name in ("zhao", "li", "left")] == [True, False, False]


@pytest.fixture
def later(monkeypatch):
    now = timezone.now
    return lambda minutes: monkeypatch.setattr(timezone, "now", lambda: now() + timedelta(minutes=minutes))


@pytest.mark.parametrize("first", ["browser", "token"])
def test_within_the_hour_whoever_the_directory_has_dropped_loses_sessions_and_tokens(directory, person, later, first):
    browser = person()
    sign_in(browser, "wang")
    secret = create_token(User.objects.get(), "feeds")
    ways = {"browser": lambda: browser.get("/account/"), "token": lambda: person().get(f"/feed.atom?token={secret}")}
    later(31)
    assert ways[first]().status_code == 200
    directory(required_group=f"cn=ferry,{BASE}")
    later(62)
    assert ways[first]().status_code in (302, 401)
    directory(required_group="")
    assert [way().status_code for way in ways.values()] == [302, 401]


def test_a_role_is_lost_without_signing_in_again(directory, person, later):
    directory(roles={"operator": f"cn=ferry,{BASE}"})
    sign_in(browser := person(), "li")
    assert browser.get("/ferry/history/").status_code == 200
    directory(roles={"operator": BASE})
    later(31)
    assert browser.get("/ferry/history/").status_code == 403


def test_a_directory_that_is_down_is_borne_with_for_an_hour_and_costs_nobody_their_session(
    slapd, directory, person, later
):
    sign_in(browser := person(), "li")
    directory(ca_file="")
    later(45)
    assert browser.get("/account/").status_code == 200
    later(61)
    assert browser.get("/account/").status_code == 503
    directory(ca_file=slapd["ca_file"])
    assert browser.get("/account/").status_code == 200
