"""Finding the system's Chromium, and starting it behind the guard."""

import asyncio
import contextlib
import os
import shutil
import sys
import threading
from collections.abc import Coroutine
from concurrent.futures import Future
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

from extranet_agent.fetching.errors import BrowserUnavailable
from extranet_agent.fetching.guard import Guard
from extranet_agent.settings.fetching import Fetching
from shared.messages import Message

if TYPE_CHECKING:
    from playwright.async_api import Browser, Playwright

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
_CLOSING_SECONDS = 30
_WILL_NOT_START = Message(
    "Chromium would not start. Check browser_path under [fetching]; "
    "in a container that has no user namespaces, set browser_sandbox = false.",
    "Chromium 无法启动。请检查 [fetching] 的 browser_path；"
    "在不支持用户命名空间的容器中，请设置 browser_sandbox = false。",
)

_Result = TypeVar("_Result")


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


class Chromium:
    """Playwright's asynchronous form in a thread of its own: only it can walk away from a page that never yields.

    Thread-safe. Nothing starts until it is needed, and closing ends every browser that was launched.
    """

    def __init__(self, settings: Fetching) -> None:
        self._settings = settings
        self._lock = threading.Lock()
        self._loop: asyncio.AbstractEventLoop | None = None
        self._playwright: Playwright | None = None
        self._opened = contextlib.ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._opened.close()

    def submit(self, work: Coroutine[Any, Any, _Result]) -> Future[_Result]:
        with self._lock:
            if self._loop is None:
                loop = self._loop = asyncio.new_event_loop()
                thread = threading.Thread(target=loop.run_forever, daemon=True)
                thread.start()
                self._opened.callback(loop.close)
                self._opened.callback(thread.join)
                self._opened.callback(loop.call_soon_threadsafe, loop.stop)
                self._opened.callback(lambda: self.submit(self._stop()).result())
        return asyncio.run_coroutine_threadsafe(work, self._loop)

    async def launch(self, guard: Guard) -> "Browser":
        """For work that was submitted, one launch at a time. Raises BrowserUnavailable."""
        from playwright.async_api import Error, async_playwright

        path = find_chromium(self._settings)
        is_root = sys.platform != "win32" and os.geteuid() == 0
        self._playwright = self._playwright or await async_playwright().start()
        try:
            return await self._playwright.chromium.launch(
                executable_path=path,
                args=_ARGUMENTS,
                # Left to itself, Chromium reaches loopback and link-local addresses without its proxy.
                proxy={"server": guard.url, "bypass": "<-loopback>"},
                chromium_sandbox=self._settings.browser_sandbox and not is_root,
            )
        except Error as error:
            raise BrowserUnavailable(_WILL_NOT_START) from error

    async def _stop(self) -> None:
        if self._playwright:
            # After Ctrl-C the driver may be gone already.
            with contextlib.suppress(Exception):
                await asyncio.wait_for(self._playwright.stop(), _CLOSING_SECONDS)
        left = asyncio.all_tasks() - {asyncio.current_task()}
        for task in left:
            task.cancel()
        await asyncio.gather(*left, return_exceptions=True)


def chromium_version(settings: Fetching) -> str:
    """Starts it as gathering would, and opens no page. Raises BrowserUnavailable."""
    with Guard(settings) as guard, Chromium(settings) as chromium:
        return chromium.submit(chromium.launch(guard)).result().version
