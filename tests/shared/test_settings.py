"""settings.toml, as people write it."""

import pytest

from extranet_agent.store.database import connect
from shared.disarm.settings import Disarming
from shared.errors import SettingsError
from shared.settings import read_file


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gbk", "utf-16"])
def test_settings_read_as_notepad_saves_them_and_keep_their_comments(agent_home, encoding):
    agent_home.settings_file.write_bytes("# 备注\r\n[disarming]\r\nmax_megapixels = 9\r\n".encode(encoding))
    agent_home.write_settings("disarming", {"timeout_seconds": 5})
    assert agent_home.settings(Disarming) == Disarming(max_megapixels=9, timeout_seconds=5)
    assert "# 备注" in agent_home.settings_file.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("[disarming]\nclamdd = 'x'", "Did you mean: clamd"),
        ("[disarming]\nmax_megapixels = -1", "max_megapixels is wrong"),
        ("[disarming]\nclamd = “x”", "line 2"),
        ("format = 2", "Upgrade"),
    ],
)
def test_a_wrong_setting_is_named(agent_home, text, complaint):
    agent_home.settings_file.write_text(text, encoding="utf-8")
    with pytest.raises(SettingsError, match=complaint):
        agent_home.settings(Disarming)


@pytest.mark.parametrize("text", ["[disarm]\nclamd = 'x'", "clamd = 'x'"])
def test_a_setting_in_the_wrong_section_stops_the_side(agent_home, text):
    agent_home.settings_file.write_text(text)
    with pytest.raises(SettingsError, match=r"Did you mean: \[?disarming"):
        connect(agent_home)


def test_the_format_may_be_typed_as_text(agent_home):
    agent_home.settings_file.write_text('format = "1"\n[fetching]\nhost_delay_seconds = 3\n')
    assert read_file(agent_home.settings_file)["fetching"] == {"host_delay_seconds": 3}
