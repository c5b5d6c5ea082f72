import ssl

import httpx
import pytest

from extranet_agent.fetching.connections import explain, tls_context
from extranet_agent.fetching.errors import Unreachable
from shared.errors import SettingsError
from tests.support.certificates import self_signed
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


def test_legacy_renegotiation_is_opt_in_and_its_error_names_the_setting():
    # No current OpenSSL will play a server without secure renegotiation, so this stops at the option and the words.
    legacy = tls_context((), legacy=True)
    assert legacy.options & ~tls_context(()).options == 0x4
    assert legacy.verify_mode == ssl.CERT_REQUIRED and legacy.check_hostname
    error = httpx.ConnectError("[SSL: UNSAFE_LEGACY_RENEGOTIATION_DISABLED] unsafe legacy renegotiation disabled")
    assert "legacy_tls_hosts" in explain("old.example", error, proxied=False).message.en
