"""The leads that are due, handed out host by host in turn, so that a slow host cannot take every thread."""

from collections import Counter, deque
from collections.abc import Iterable


class Backlog:
    def __init__(self, most_at_once: int, most_for_a_host: int) -> None:
        self._most_at_once = most_at_once
        self._most_for_a_host = most_for_a_host
        self._queues: dict[str, deque[str]] = {}
        self._ready: dict[str, None] = {}
        """Hosts with a lead queued and room for it, in the order of their turns."""
        self._hosts: dict[str, str] = {}
        self._busy: Counter[str] = Counter()
        self._under_way = 0

    def __len__(self) -> int:
        """Queued or under way."""
        return len(self._hosts)

    @property
    def under_way(self) -> int:
        return self._under_way

    def add(self, due: Iterable[tuple[str, str]]) -> None:
        """(item, host) pairs. One that is queued or under way already is passed over."""
        for item, host in due:
            if item not in self._hosts:
                self._hosts[item] = host
                self._queues.setdefault(host, deque()).append(item)
                self._line_up(host)

    def take(self) -> str | None:
        if self._under_way >= self._most_at_once or not self._ready:
            return None
        host = next(iter(self._ready))
        del self._ready[host]
        item = self._queues[host].popleft()
        if not self._queues[host]:
            del self._queues[host]
        self._busy[host] += 1
        self._under_way += 1
        self._line_up(host)
        return item

    def done(self, item: str) -> None:
        host = self._hosts.pop(item)
        self._under_way -= 1
        self._busy[host] -= 1
        if not self._busy[host]:
            del self._busy[host]
        self._line_up(host)

    def _line_up(self, host: str) -> None:
        if host in self._queues and self._busy[host] < self._most_for_a_host:
            self._ready.setdefault(host)
