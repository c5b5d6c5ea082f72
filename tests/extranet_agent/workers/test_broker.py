import socketserver
import threading

import pytest

from extranet_agent.fetching.errors import Hindered
from extranet_agent.settings.workers import Workers
from extranet_agent.workers.broker import connected


def test_a_redis_before_6_is_named_as_too_old():
    # Debian has no such Redis, so this one plays it.
    replies = {b"PING": b"+PONG\r\n", b"INFO": b"$20\r\nredis_version:5.0.14\r\n"}

    class OldRedis(socketserver.StreamRequestHandler):
        def handle(self):
            while count := self.rfile.readline():
                lines = [self.rfile.readline().strip() for _ in range(2 * int(count[1:]))]
                self.wfile.write(replies.get(lines[1], b"-ERR unknown command `%s`\r\n" % lines[1]))

    with socketserver.TCPServer(("127.0.0.1", 0), OldRedis) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        settings = Workers(redis_url=f"redis://127.0.0.1:{server.server_address[1]}/0")
        with pytest.raises(Hindered, match="Redis 6 or later"), connected(settings):
            pass
