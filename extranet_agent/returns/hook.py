"""Posts a release to the operator's own service."""

import json
from typing import Any

import httpx

from extranet_agent import secrets
from extranet_agent.fetching.access import Access
from extranet_agent.fetching.fetcher import Fetcher
from extranet_agent.settings.fetching import Fetching
from extranet_agent.settings.returns import Returns
from shared.errors import GapferryError
from shared.home import Home
from shared.messages import Message
from shared.urls import host_of


def post(home: Home, name: str, manifest: dict[str, Any]) -> None:
    """One multipart form: the manifest, then each file. Raises GapferryError unless the answer is a 2xx."""
    settings = home.settings(Returns)
    url = settings.hook_url
    parts = [("manifest", ("manifest.json", json.dumps(manifest, ensure_ascii=False).encode(), "application/json"))]
    parts += [("file", (one["file"], home.blobs.get(one["sha256"]), one["media_type"])) for one in manifest["files"]]
    form = httpx.Request("POST", "/", files=parts)
    token = {"Authorization": f"Bearer {secrets.get(home, settings.hook_secret)}"} if settings.hook_secret else {}
    # The operator chose this host, so it may be a private one. No redirect is followed to any other.
    fetching = home.settings(Fetching)
    with Fetcher(fetching.model_copy(update={"allow_hosts": (*fetching.allow_hosts, host_of(url))})) as fetcher:
        status = fetcher.request(
            "POST",
            url,
            access=Access(site=url, headers=token),
            headers={"Content-Type": form.headers["Content-Type"], "Idempotency-Key": name},
            content=form.read(),
            robots=False,
            follow=False,
        ).status
    if not 200 <= status < 300:
        raise GapferryError(
            Message(
                f"The hook answered {status}. The release is in the outbox, and is tried again.",
                f"转发接口返回 {status}。外发内容已在发件箱中，稍后将重试。",
            )
        )
