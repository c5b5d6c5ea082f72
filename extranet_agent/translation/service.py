"""Asks an OpenAI-compatible service for one translation."""

import json
import time
from typing import Self

import httpx

from extranet_agent import secrets
from extranet_agent.settings.translation import Translation
from shared.errors import GapferryError
from shared.home import Home
from shared.messages import Message

_MOST_REPLY_BYTES = 256 << 10
_MOST_TOKENS = 600
_INSTRUCTION = (
    "Translate the user's news text into Simplified Chinese. Keep every figure. Reply with the translation alone. "
    "把用户给出的新闻译成简体中文，数字保持不变，只输出译文。"
)


class ServiceError(GapferryError):
    """The service cannot translate anything just now."""


class Service:
    """It is the office's own, so the limits on fetching from private addresses do not apply, and nor does a proxy."""

    def __init__(self, home: Home, settings: Translation) -> None:
        self._settings = settings
        headers = {"Accept-Encoding": "identity"}
        if settings.key_secret:
            headers["Authorization"] = f"Bearer {secrets.get(home, settings.key_secret)}"
        self._headers = {name: value.encode() for name, value in headers.items()}
        self._client = httpx.Client(timeout=settings.timeout_seconds, transport=httpx.HTTPTransport())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._client.close()

    def translate(self, text: str) -> str:
        """Untrusted, and empty if the reply was cut short or this text is refused. Raises ServiceError."""
        try:
            status, body = self._ask(text)
            # A refusal may be of this text or of every text, as with a wrong model's name.
            if status in (400, 413, 422, 500) and self._ask("Good morning.")[0] == 200:
                return ""
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise _trouble(type(error).__name__) from error
        if status != 200:
            raise _trouble(f"HTTP {status}")
        try:
            choice = json.loads(body)["choices"][0]
            reply = choice["message"]["content"]
            return reply if isinstance(reply, str) and choice.get("finish_reason") != "length" else ""
        except (ValueError, LookupError, TypeError, RecursionError) as error:
            raise _trouble("not a chat completion") from error

    def _ask(self, text: str) -> tuple[int, bytes]:
        question = {
            "model": self._settings.model,
            "messages": [{"role": "system", "content": _INSTRUCTION}, {"role": "user", "content": text}],
            "temperature": 0,
            "max_tokens": _MOST_TOKENS,
            "chat_template_kwargs": {"enable_thinking": False},
        }
        url, body = self._settings.url.rstrip("/") + "/chat/completions", b""
        deadline = time.monotonic() + self._settings.timeout_seconds
        headers = [(name.encode(), value) for name, value in self._headers.items()]
        with self._client.stream("POST", url, json=question, headers=headers) as reply:
            for chunk in reply.iter_raw():
                body += chunk
                if len(body) > _MOST_REPLY_BYTES or time.monotonic() > deadline:
                    raise _trouble("the reply is too long or too slow")
            return reply.status_code, body


def _trouble(detail: str) -> ServiceError:
    return ServiceError(
        Message(
            f"The translation service failed ({detail}), so articles cross untranslated for now. "
            "Check that it is running, and the settings under [translation].",
            f"翻译服务出错（{detail}），文章暂时不带译文摆渡。请确认该服务正在运行，并检查 [translation] 设置。",
        )
    )
