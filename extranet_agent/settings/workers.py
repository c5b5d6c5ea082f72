"""Gathering on several machines."""

from shared.settings import Section, setting


class Workers(Section):
    section = "workers"

    redis_url: str = setting(
        "",
        "The Redis through which `agent worker` processes get the leads, as redis://:password@host:6379/0 "
        "or rediss://... Empty: this process does all the work.",
        "向 `agent worker` 进程分发线索所用的 Redis，写作 redis://:密码@主机:6379/0 或 rediss://...。留空则全部由本进程处理。",
        pattern=r"^(rediss?://\S+)?$",
    )
    threads: int = setting(
        16, "How many leads one worker works on at once.", "每个工作进程同时处理的线索数。", ge=1, le=512
    )
    lease_seconds: float = setting(
        30,
        "How long a worker may be silent before its leads go to another.",
        "工作进程失去响应多久后，将其线索交给其他工作进程。",
        ge=1,
        le=3600,
    )
    wait_seconds: float = setting(
        120,
        "How long to wait with no sign of any worker, before leaving the leads for the next gathering.",
        "没有任何工作进程响应时等待的时间，超时后线索留待下次采集。",
        gt=0,
        le=86_400,
    )
