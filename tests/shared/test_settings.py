"""settings.toml, as people write it."""

import re

import pytest

from extranet_agent.settings.fetching import Fetching
from extranet_agent.settings.sections import SECTIONS as AGENT
from extranet_agent.store.database import connect
from intranet_sync.settings.sections import SECTIONS as PORTAL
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


@pytest.mark.parametrize("section", [*AGENT, *PORTAL], ids=lambda section: section.section)
def test_a_wrong_value_is_explained_in_plain_words_of_the_readers_language(agent_home, section):
    for name, field in section.model_fields.items():
        for value in ("{ a = 1 }", "[[1]]", '"\\u0001 ?"', "-0.5"):
            agent_home.settings_file.write_text(f"[{section.section}]\n{name} = {value}")
            try:
                agent_home.settings(section)
            except SettingsError as error:
                assert not re.search("Input should|String should|Value error", error.message.en)
                cause = error.message.zh.partition("的值有误（")[2]
                assert re.match("[^（）]*[\u4e00-\u9fff]", cause) and field.json_schema_extra["zh"] in cause


def test_text_where_a_list_belongs_is_shown_the_form_of_one(agent_home):
    agent_home.settings_file.write_text('[fetching]\nallow_hosts = "wiki.example"')
    with pytest.raises(SettingsError, match=r'allow_hosts is wrong \(it must be a list, such as \["a", "b"\]\)'):
        agent_home.settings(Fetching)
