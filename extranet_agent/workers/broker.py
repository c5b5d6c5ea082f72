"""What the agent and its workers agree on: the Celery app, and the names of things in Redis."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from celery import Celery
from redis import Redis, RedisError, ResponseError

from extranet_agent.fetching.errors import Hindered
from extranet_agent.settings.workers import Workers
from shared.messages import Message

QUEUE = "gapferry"
TASK = "gapferry.work"
_TIMEOUT_SECONDS = 15
_TOO_OLD = Message(
    "This Redis is too old: workers need Redis 6 or later. Upgrade it.",
    "此 Redis 版本过旧：工作进程需要 Redis 6 或更高版本。请升级。",
)


class BrokerUnreachable(Hindered):
    def __init__(self) -> None:
        # The address may hold a password.
        super().__init__(
            Message(
                "Redis does not answer, or refuses the password. Check it, and redis_url under [workers].",
                "Redis 无响应或拒绝了密码。请检查 Redis 以及 [workers] 的 redis_url。",
            )
        )


def wanted_key(ticket: str) -> str:
    """There while the agent waits for this job, so that a job left over from a killed run is not done."""
    return f"gapferry:wanted:{ticket}"


def claim_key(ticket: str) -> str:
    """There while a living worker has this job."""
    return f"gapferry:claim:{ticket}"


def results_key(ticket: str) -> str:
    """A ticket is the run's name, a dot and a number."""
    return f"gapferry:results:{ticket.partition('.')[0]}"


@contextmanager
def connected(settings: Workers) -> Iterator[Redis]:
    """Raises BrokerUnreachable."""
    try:
        client = Redis.from_url(settings.redis_url, socket_timeout=_TIMEOUT_SECONDS, socket_connect_timeout=5)
    except ValueError as error:
        raise BrokerUnreachable from error
    with client:
        try:
            client.ping()
            # A server may hide INFO. Waiting a fraction of a second for a result came with Redis 6.
            with suppress(ResponseError):
                if int(str(client.info("server").get("redis_version", 6)).partition(".")[0]) < 6:
                    raise Hindered(_TOO_OLD)
        except RedisError as error:
            raise BrokerUnreachable from error
        yield client


def celery_app(settings: Workers) -> Any:
    app = Celery("gapferry", broker=settings.redis_url, set_as_current=False)
    app.conf.update(
        task_serializer="json",
        accept_content=["json"],
        task_default_queue=QUEUE,
        task_ignore_result=True,
        task_publish_retry=False,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        broker_transport_options={"socket_timeout": _TIMEOUT_SECONDS, "socket_connect_timeout": 5},
        broker_use_ssl={"ssl_cert_reqs": "required"} if settings.redis_url.startswith("rediss:") else None,
        worker_enable_remote_control=False,
        worker_prefetch_multiplier=1,
        worker_hijack_root_logger=False,
        worker_redirect_stdouts=False,
    )
    return app
