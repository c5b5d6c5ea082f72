"""What a recording keeps. No browser is needed."""

from contextlib import closing

import pytest

from extranet_agent import secrets
from extranet_agent.scripts.browsing.recording import Recording, Reply
from extranet_agent.scripts.vault import Vault


@pytest.mark.parametrize("encoding", ["utf-8", "gbk"])
def test_a_repeated_secret_is_stored_by_name_and_served_as_it_came(agent_home, tmp_path, encoding):
    secrets.put(agent_home, "门", "Tulip & 口令")
    vault = Vault(agent_home)
    in_url = vault.expand("{secret:门}", in_url=True)
    reply = Reply(302, f"location: /?key={in_url}".encode(), "<p>Tulip &amp; 口令</p>".encode(encoding))
    with closing(Recording(tmp_path / "run", vault, offline=False, limit_bytes=1000)) as recording:
        assert recording.reply(recording.add("GET", reply)) == reply
    assert b"Tulip" not in (tmp_path / "run").read_bytes()


def test_a_short_secret_spoils_no_longer_word_and_no_host(agent_home):
    secrets.put(agent_home, "user", "city")
    vault = Vault(agent_home)
    vault.expand("{secret:user}")
    assert vault.masked("Electricity for city") == "Electricity for ***"
    assert vault.masked_url("https://city.example/city?to=u%3Dcity") == "https://city.example/***?to=u%3D***"


def test_trying_again_forgets_a_failed_page_but_never_a_failed_form(agent_home):
    with closing(Recording(None, Vault(agent_home), offline=False, limit_bytes=1000)) as recording:
        for method in ("GET", "POST"):
            recording.file_under(recording.add(method, Reply(500)), f"open {method}")
        recording.forget_failures("open")
        assert (recording.find("open GET"), recording.find("open POST")) == (None, 2)
