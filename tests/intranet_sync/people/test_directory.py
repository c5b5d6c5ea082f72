"""Against real slapd."""

import socket
import subprocess

import pytest
from django.contrib.auth.models import User

from intranet_sync.people.accounts.management import create_account, describe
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
ENTRIES = [
    f"dn: {BASE}\nobjectClass: dcObject\nobjectClass: organization\no: Office",
    *(
        f"dn: uid={name},{BASE}\nobjectClass: inetOrgPerson\ncn: 测试 {name}\nsn: {name}\nuserPassword: {PASSWORD}"
        for name in ("li", "wang", "guest")
    ),
    f"dn: cn=staff,{BASE}\nobjectClass: groupOfNames\nmember: uid=li,{BASE}\nmember: uid=wang,{BASE}",
    f"dn: cn=ferry,{BASE}\nobjectClass: groupOfUniqueNames\nuniqueMember: uid=li,{BASE}",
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
