"""Where a reply sends us next: a redirect, a Refresh header, a meta refresh, or a page that is one line of script."""

import re

from extranet_agent.fetching.errors import AddressRefused
from extranet_agent.fetching.policy import Target, parse_target
from extranet_agent.fetching.response import Response
from extranet_agent.html.parsing import meta_refresh, parse_html, refresh_target, script_redirect
from shared.text.decoding import decode_served

_REDIRECTS = (301, 302, 303, 307, 308)
_SCANNED_BYTES = 65_536
_STUB_BYTES = 2_048
_META_HINT = re.compile(rb"""http-equiv\s*=\s*["']?refresh""", re.IGNORECASE)


def next_hop(response: Response) -> Target | None:
    """Raises AddressRefused for a redirect to anything but a web address."""
    if response.status in _REDIRECTS:
        raw = next((value for name, value in response.headers.raw if name.lower() == b"location"), None)
        if raw is None:
            return None
        # Servers put bare UTF-8 or GBK here, and expect the same bytes back.
        return parse_target("".join(chr(byte) if byte < 128 else f"%{byte:02X}" for byte in raw), response.url)
    if response.status != 200:
        return None
    try:
        address = refresh_target(response.headers.get("refresh", ""), response.url) or _hop_in_page(response)
        target = parse_target(address, response.url) if address else None
    except AddressRefused:
        return None  # A page that tries to open an app is still a page.
    return target if target and target.url != response.url else None


def _hop_in_page(response: Response) -> str:
    head = response.body[:_SCANNED_BYTES]
    is_stub = len(head) <= _STUB_BYTES and b"location" in head
    if "html" not in (response.content_type.lower() or "html") or not (is_stub or _META_HINT.search(head)):
        return ""
    root = parse_html(decode_served(head, response.content_type, response.url)[1])
    return meta_refresh(root, response.url) or (script_redirect(root, response.url) if is_stub else "")
