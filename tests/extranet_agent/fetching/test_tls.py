import socketserver
import ssl
import threading
import warnings
from types import SimpleNamespace

import pytest
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from extranet_agent.fetching.errors import Unreachable
from shared.errors import SettingsError
from tests.support.certificates import issue, self_signed
from tests.support.web import Web


@pytest.fixture
def certificate(tmp_path):
    return self_signed(tmp_path)


@pytest.fixture
def web(certificate):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(*certificate)
    with Web(tls=context) as site:
        yield site


@pytest.mark.parametrize("legacy_tls_hosts", [[], ["127.0.0.1"]])
def test_an_unknown_authority_is_refused_until_its_file_is_given(web, fetcher, certificate, legacy_tls_hosts):
    url = web.put("/a", "secure")
    with pytest.raises(Unreachable, match="ca_files"):
        fetcher(legacy_tls_hosts=legacy_tls_hosts).get(url)
    assert fetcher(legacy_tls_hosts=legacy_tls_hosts, ca_files=[str(certificate[0])]).get(url).body == b"secure"


def test_a_wrong_ca_file_is_named(fetcher, tmp_path):
    (tmp_path / "notes.pem").write_text("not a certificate")
    with pytest.raises(SettingsError, match=r"notes\.pem"):
        fetcher(ca_files=[str(tmp_path / "notes.pem")])


def test_a_server_without_secure_renegotiation_is_spoken_to(fetcher):
    # No current OpenSSL will play such a server, so this one sends an old one's first message, and hangs up.
    hello = b"\x03\x03" + bytes(range(32)) + b"\x00" + b"\xc0\x2f" + b"\x00"
    handshake = b"\x02" + len(hello).to_bytes(3) + hello

    class OldServer(socketserver.BaseRequestHandler):
        def handle(self):
            self.request.recv(65_536)
            self.request.sendall(b"\x16\x03\x03" + len(handshake).to_bytes(2) + handshake)

    with socketserver.TCPServer(("127.0.0.1", 0), OldServer) as server:
        address = f"127.0.0.1:{server.server_address[1]}"
        answering = threading.Thread(target=server.handle_request)
        answering.start()
        with pytest.raises(Unreachable, match="did not complete the TLS handshake") as caught:
            fetcher(allow_hosts=[address]).get(f"https://{address}/", robots=False)
        answering.join()
    assert "RENEGOTIATION" not in str(caught.value.__cause__)


@pytest.fixture(scope="module")
def keys():
    return [rsa.generate_private_key(65537, 2048) for _ in range(3)]


@pytest.fixture
def office(tmp_path, keys, fetcher):
    """A root that the agent trusts, sites under it, and a plain server for the certificates that they leave out."""
    root = issue("Root", keys[0])
    (trusted := tmp_path / "root.pem").write_bytes(root.public_bytes(Encoding.PEM))

    def get(leaf, *, ciphers="DEFAULT", newest=ssl.TLSVersion.TLSv1_2, **settings):
        key = keys[2].private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
        (tmp_path / "site.pem").write_bytes(leaf.public_bytes(Encoding.PEM) + key)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.set_ciphers(ciphers)
        with warnings.catch_warnings(action="ignore"):
            context.minimum_version, context.maximum_version = ssl.TLSVersion.MINIMUM_SUPPORTED, newest
        context.load_cert_chain(tmp_path / "site.pem")
        with Web(tls=context) as site:
            usual = {"ca_files": [str(trusted)], "allow_hosts": [f"127.0.0.1:{each.port}" for each in (site, plain)]}
            try:
                return fetcher(**usual | settings).get(site.put("/a", "通知"), robots=False).body.decode()
            finally:
                asked.extend(site.requests)

    asked = []
    with Web() as plain:
        yield SimpleNamespace(root=(root, keys[0]), get=get, plain=plain, asked=asked)


@pytest.mark.parametrize("cipher", ["AES128-GCM-SHA256", "ECDHE-RSA-AES128-SHA", "AES256-SHA"])
def test_a_server_with_only_an_older_cipher_that_browsers_offer_is_gathered(office, keys, cipher):
    assert office.get(issue("Site", keys[2], office.root, address="127.0.0.1"), ciphers=cipher) == "通知"


def test_what_browsers_have_given_up_needs_the_setting(office, keys):
    leaf = issue("Site", keys[2], office.root, address="127.0.0.1")
    old = {"ciphers": "DEFAULT:@SECLEVEL=0", "newest": ssl.TLSVersion.TLSv1}
    with pytest.raises(Unreachable, match="legacy_tls_hosts"):
        office.get(leaf, **old)
    assert office.get(leaf, **old, legacy_tls_hosts=["127.0.0.1"]) == "通知"


@pytest.mark.parametrize(
    ("fault", "cause"), [({"address": "127.0.0.2"}, "another name"), ({"address": "127.0.0.1", "days": -1}, "expired")]
)
def test_a_bad_certificate_is_refused_with_its_real_cause(office, keys, fault, cause):
    with pytest.raises(Unreachable, match=cause):
        office.get(issue("Site", keys[2], office.root, **fault))


def _site_under(office, keys, middle, server):
    served = server.put("/middle.crt", middle.public_bytes(Encoding.DER), "application/pkix-cert")
    return issue("Site", keys[2], (middle, keys[1]), address="127.0.0.1", issuer_url=served)


def test_an_intermediate_that_the_server_leaves_out_is_fetched(office, keys):
    assert office.get(_site_under(office, keys, issue("Middle", keys[1], office.root), office.plain)) == "通知"
    assert [request.method for request in office.asked] == ["GET"]


@pytest.mark.parametrize("name", ["Middle", "Root"])
def test_a_fetched_certificate_never_becomes_a_root(office, keys, name):
    with pytest.raises(Unreachable, match="no authority"):
        office.get(_site_under(office, keys, issue(name, keys[1]), office.plain))
    assert not office.asked


def test_an_intermediate_is_fetched_under_the_address_policy(office, keys):
    with Web() as private, pytest.raises(Unreachable, match="no authority"):
        office.get(_site_under(office, keys, issue("Middle", keys[1], office.root), private))
    assert not private.requests
