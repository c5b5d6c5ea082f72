import socketserver
import ssl
import threading

import pytest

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


def test_legacy_renegotiation_is_opt_in_and_its_error_names_the_setting(fetcher):
    # No current OpenSSL will play such a server, so this one sends an old one's first message, and hangs up.
    hello = b"\x03\x03" + bytes(range(32)) + b"\x00" + b"\xc0\x2f" + b"\x00"
    handshake = b"\x02" + len(hello).to_bytes(3) + hello

    class OldServer(socketserver.BaseRequestHandler):
        def handle(self):
            self.request.recv(65_536)
            self.request.sendall(b"\x16\x03\x03" + len(handshake).to_bytes(2) + handshake)

    def complaint(**settings):
        answering = threading.Thread(target=server.handle_request)
        answering.start()
        with pytest.raises(Unreachable) as caught:
            fetcher(allow_hosts=[address], **settings).get(f"https://{address}/", robots=False)
        answering.join()
        return caught.value.message.en

    with socketserver.TCPServer(("127.0.0.1", 0), OldServer) as server:
        address = f"127.0.0.1:{server.server_address[1]}"
        assert "legacy_tls_hosts" in complaint()
        assert "Could not connect" in complaint(legacy_tls_hosts=["127.0.0.1"])
