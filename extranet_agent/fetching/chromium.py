"""Finding the system's Chromium, and starting it behind the guard."""

import os
import shutil
import sys
from pathlib import Path
from typing import Any

from extranet_agent.fetching.errors import BrowserUnavailable
from extranet_agent.fetching.guard import Guard
from extranet_agent.settings.fetching import Fetching
from shared.messages import Message

_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "microsoft-edge", "chrome", "msedge")
_WINDOWS_PLACES = (r"Google\Chrome\Application\chrome.exe", r"Microsoft\Edge\Application\msedge.exe")
_ARGUMENTS = (
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
    # These would go round the guard: QUIC and WebRTC use UDP, and names are for the guard to look up.
    "--disable-quic",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--js-flags=--max-old-space-size=512",
)


def find_chromium(settings: Fetching) -> str:
    """Raises BrowserUnavailable when there is none."""
    roots = filter(None, map(os.environ.get, ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")))
    usual = [*_NAMES, *(str(Path(root, place)) for root in roots for place in _WINDOWS_PLACES)]
    if found := next(
        filter(None, map(shutil.which, [settings.browser_path] if settings.browser_path else usual)), None
    ):
        return found
    raise BrowserUnavailable(
        Message(
            "Chromium was not found. Install it, or set browser_path under [fetching].",
            "未找到 Chromium。请安装，或在 [fetching] 中设置 browser_path。",
        )
    )


def launch_options(settings: Fetching, guard: Guard) -> dict[str, Any]:
    """For Playwright's `chromium.launch`. Raises BrowserUnavailable."""
    is_root = sys.platform != "win32" and os.geteuid() == 0
    return {
        "executable_path": find_chromium(settings),
        "args": list(_ARGUMENTS),
        # Left to itself, Chromium reaches loopback and link-local addresses without its proxy.
        "proxy": {"server": guard.url, "bypass": "<-loopback>"},
        "chromium_sandbox": settings.browser_sandbox and not is_root,
    }


def launch_failure() -> BrowserUnavailable:
    return BrowserUnavailable(
        Message(
            "Chromium would not start. Check browser_path under [fetching]; "
            "in a container that has no user namespaces, set browser_sandbox = false.",
            "Chromium 无法启动。请检查 [fetching] 的 browser_path；"
            "在不支持用户命名空间的容器中，请设置 browser_sandbox = false。",
        )
    )
