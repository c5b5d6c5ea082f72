"""TLS as a current browser speaks it. Verification is never off."""

import ssl
from collections.abc import Sequence
from itertools import pairwise

import certifi
from cryptography import x509
from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.x509.oid import AuthorityInformationAccessOID

from shared.errors import SettingsError
from shared.messages import Message

# Chromium offers these after the ones that Python does, and many government sites have no other.
_BROWSER_CIPHERS = "ECDHE-RSA-AES128-SHA:ECDHE-RSA-AES256-SHA:AES128-GCM-SHA256:AES256-GCM-SHA384:AES128-SHA:AES256-SHA"
_LEGACY_SERVER_CONNECT = 0x4  # Python names this option only from 3.12.


def tls_context(ca_files: tuple[str, ...]) -> ssl.SSLContext:
    """Trusts the system's authorities, certifi's and `ca_files`."""
    context = ssl.create_default_context()
    # Python 3.13 sets both. Browsers and mail programs are not that strict, and only a root may end a chain.
    context.verify_flags &= ~(ssl.VERIFY_X509_STRICT | ssl.VERIFY_X509_PARTIAL_CHAIN)
    context.load_verify_locations(certifi.where())
    for file in ca_files:
        try:
            context.load_verify_locations(file)
        except OSError as error:
            raise SettingsError(
                Message(
                    f"{file} is not a readable PEM certificate file. Correct ca_files under [fetching].",
                    f"{file} 不是可读取的 PEM 证书文件。请修改 [fetching] 的 ca_files。",
                )
            ) from error
    return context


def web_context(ca_files: tuple[str, ...], *, legacy: bool = False, intermediates: bytes = b"") -> ssl.SSLContext:
    """Also speaks to the older servers that a browser does. `intermediates` must have passed `reach_a_root`."""
    context = tls_context(ca_files)
    context.options |= _LEGACY_SERVER_CONNECT
    usual = [cipher["name"] for cipher in context.get_ciphers() if cipher["protocol"] != "TLSv1.3"]
    context.set_ciphers(":".join([f"@SECLEVEL={0 if legacy else 2}", *usual, _BROWSER_CIPHERS]))
    if legacy:
        context.minimum_version = ssl.TLSVersion.MINIMUM_SUPPORTED
    if intermediates:
        context.load_verify_locations(cadata=intermediates)
    return context


def peeking_context() -> ssl.SSLContext:
    """For a handshake that only looks at the certificate. Nothing may be sent through it."""
    context = web_context(())
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    return context


def issuer_address(certificate: bytes) -> str:
    """Where a certificate (DER) says that its issuer's can be had, or nothing."""
    try:
        extensions = x509.load_der_x509_certificate(certificate).extensions
        places = extensions.get_extension_for_class(x509.AuthorityInformationAccess).value
    except (ValueError, x509.ExtensionNotFound, x509.DuplicateExtension, x509.InvalidVersion):
        return ""
    named = (
        str(place.access_location.value)
        for place in places
        if place.access_method == AuthorityInformationAccessOID.CA_ISSUERS
    )
    return next((address for address in named if address.startswith("http://")), "")


def reach_a_root(certificates: Sequence[bytes], ca_files: tuple[str, ...]) -> bool:
    """Whether each is signed by the next, and the last by a trusted authority. Anyone may have served them."""
    try:
        chain = [x509.load_der_x509_certificate(certificate) for certificate in certificates]
        name = chain[-1].issuer.public_bytes()
        roots = (root for root in tls_context(ca_files).get_ca_certs(binary_form=True) if name in root)
        return any(_is_chain([*chain, x509.load_der_x509_certificate(root)]) for root in roots)
    except (ValueError, x509.InvalidVersion):
        return False


def _is_chain(chain: Sequence[x509.Certificate]) -> bool:
    try:
        for certificate, issuer in pairwise(chain):
            certificate.verify_directly_issued_by(issuer)
    except (ValueError, TypeError, InvalidSignature, UnsupportedAlgorithm):
        return False
    return True
