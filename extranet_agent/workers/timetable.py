"""One timetable of hosts for every machine. Keys expire by Redis's clock, so the machines' clocks need not agree."""

import math
from typing import cast

from redis import Redis, RedisError

from extranet_agent.workers.broker import BrokerUnreachable

_TAKE_TURN = """
if redis.call('set', KEYS[1], 1, 'NX', 'PX', ARGV[1]) then return 0 end
return math.max(redis.call('pttl', KEYS[1]), 1)
"""
_PAUSE = "if redis.call('pttl', KEYS[1]) < tonumber(ARGV[1]) then redis.call('set', KEYS[1], 1, 'PX', ARGV[1]) end"
_PAUSED = "return math.max(redis.call('pttl', KEYS[1]), 0)"


class SharedTimetable:
    """A `Timetable`. Without Redis nobody may ask a host for anything, so each call can raise BrokerUnreachable."""

    def __init__(self, client: Redis) -> None:
        self._client = client

    def take_turn(self, host: str, gap_seconds: float) -> float:
        return self._seconds(_TAKE_TURN, f"gapferry:turn:{host}", gap_seconds) if gap_seconds else 0.0

    def pause(self, host: str, seconds: float) -> None:
        self._seconds(_PAUSE, f"gapferry:pause:{host}", seconds)

    def paused_seconds(self, host: str) -> float:
        return self._seconds(_PAUSED, f"gapferry:pause:{host}", 0)

    def _seconds(self, script: str, key: str, seconds: float) -> float:
        try:
            milliseconds = self._client.eval(script, 1, key, max(math.ceil(seconds * 1000), 1))
        except RedisError as error:
            raise BrokerUnreachable from error
        return (cast("int | None", milliseconds) or 0) / 1000
