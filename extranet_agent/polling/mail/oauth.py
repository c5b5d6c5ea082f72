"""Gets an access token for XOAUTH2. Each poll asks for a new one, so none is ever stored or stale."""

import json
import re
from urllib.parse import urlencode

from extranet_agent import secrets
from extranet_agent.model.errors import SourceError
from extranet_agent.model.source import Source
from extranet_agent.pages.source_access import access_for
from extranet_agent.polling.context import Context
from shared.messages import Message

MAX_REPLY_BYTES = 100_000


def access_token(source: Source, context: Context) -> str:
    """By the refresh token if the source has one, else by the client's own secret."""
    # Two sources may share a refresh token, and using it may replace it.
    with context.home.lock("oauth", wait_seconds=300):
        answer = _ask(source, context)
        renewed = answer.get("refresh_token")
        if source.secret and isinstance(renewed, str) and renewed:
            secrets.put(context.home, source.secret, renewed)
    return str(answer["access_token"])


def _ask(source: Source, context: Context) -> dict[str, object]:
    form = {
        "grant_type": "refresh_token" if source.secret else "client_credentials",
        "refresh_token": source.secret and secrets.get(context.home, source.secret),
        "client_id": source.oauth_client,
        "client_secret": source.oauth_secret and secrets.get(context.home, source.oauth_secret),
        "scope": source.oauth_scope,
    }
    reply = context.fetcher.request(
        "POST",
        source.oauth_url,
        access=access_for(source, context.home),
        headers={"Content-Type": "application/x-www-form-urlencoded", "Accept": "application/json"},
        content=urlencode({name: value for name, value in form.items() if value}).encode(),
        limit_bytes=MAX_REPLY_BYTES,
        robots=False,
        follow=False,
    )
    if reply.status not in (400, 401):
        reply.raise_for_status()
    try:
        answer = dict(json.loads(reply.body))
    except (ValueError, TypeError, RecursionError):
        answer = {}
    if isinstance(answer.get("access_token"), str):
        return answer
    # Only the standard code is repeated: the server's description may quote a token.
    code = re.fullmatch("[a-z_]{1,40}", str(answer.get("error")))
    cause = code[0] if code else f"HTTP {reply.status}"
    raise SourceError(
        Message(
            f"The sign-in service gave no token ({cause}). Check the OAuth client; if the refresh token has expired, "
            "store a new one with `gapferry agent secret set`.",
            f"登录服务未发放令牌（{cause}）。请检查 OAuth 客户端设置；如果刷新令牌已过期，"
            "请用 `gapferry agent secret set` 保存新的令牌。",
        )
    )
