"""Reading and checking scripts. No browser is needed."""

from contextlib import closing

import pytest

from extranet_agent.scripts.errors import Mistaken
from extranet_agent.scripts.language import parse, read_script, write
from extranet_agent.scripts.running import checked
from extranet_agent.sources import registry
from extranet_agent.store.database import connect
from tests.support.scripts import script_text


def mistakes(home, text):
    try:
        checked(parse(text), home)
    except Mistaken as error:
        return [mistake.message.en for mistake in error.mistakes]
    return []


@pytest.mark.parametrize(
    ("steps", "said"),
    [
        ('<VRA name="A"/>', "Did you mean VAR?"),
        ('<VAR name="A" xpath="//a" xpth="//a"/>', "Did you mean xpath?"),
        ('<VAR xpath="//a"/>', "needs the attribute name"),
        ('<VAR name="A" xpath="//a["/>', "not valid XPath"),
        ('<VAR name="A" xpath="//HTML[0]"/>', "counts from 1"),
        ('<VAR name=A xpath="//a"/>', "not well-formed"),
        ('<VAR name="A" xpath="//a"/><VAR name="A" xpath="//b"/>', "cannot change"),
        ('<VAR name="Subcat" xpath="//a"/><EVENT onvar="SubCat"/>', "Did you mean Subcat?"),
        ('<EVENT onvar="Later"/><VAR name="Later" xpath="//a"/>', "No variable Later"),
        ('<FOREACH name="I" xpath="//a"><VAR name="In" xpath="."/></FOREACH><EVENT onvar="In"/>', "No variable In"),
        ('<EVENT xpath="//a" page="Frist"/>', "Did you mean First?"),
        ('<EVENT xpath="//a" type="CLICK"/>', "Did you mean ONCLICK?"),
        ('<EVENT xpath="//a" type="FILL"/>', "needs a value"),
        ('<EVENT xpath="//a" repeat="many"/>', "must be a number"),
        ('<EVENT xpath="//input[@type=\'password\']" type="FILL" value="x"/>', "may not be written"),
        ('<EVENT xpath="//input" type="FILL" secret="absent"/>', "No secret has that name"),
        ('<BODEDLET code="../elsewhere.run"/>', "No plug-in is named"),
        ('<BODEDLET code="SaveIntoDB"><PARAM name="Columns" value="A"/></BODEDLET>', "No variable A"),
    ],
)
def test_a_mistake_is_named_with_its_line(agent_home, steps, said):
    [found] = mistakes(agent_home, script_text("https://example.org/", f"\n{steps}\n"))
    assert found.startswith("Line 3: ")
    assert said in found


def test_an_inner_variable_may_hide_an_outer_and_a_page_sees_what_all_its_callers_have(agent_home):
    first = '<VAR name="A" xpath="//a"/><FOREACH name="I" from="A"><VAR name="A" xpath="."/>'
    first += '<EVENT onvar="A" page="Next"/></FOREACH>'
    more = '<PAGE name="Next"><VAR name="B" onvar="I" xpath="."/></PAGE>'
    assert mistakes(agent_home, script_text("https://example.org/", first, more)) == []
    [found] = mistakes(agent_home, script_text("https://example.org/", first + '<EVENT onvar="A" page="Next"/>', more))
    assert "No variable I" in found


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('<!DOCTYPE BODED [<!ENTITY e "x">]><BODED name="&e;"/>', "may not declare"),
        ('<BODED version="2"/>', "newer Gapferry"),
        ("<rss/>", "begins with <BODED>"),
        ("<BODED/>", "exactly one INIT"),
        ("", "not well-formed"),
        ("<BODED>" + "<FOREACH>" * 50 + "</FOREACH>" * 50 + "</BODED>", "too deeply"),
        (script_text("file:///notes.html", ""), "must start with http"),
    ],
)
def test_what_is_no_script_is_refused(agent_home, text, said):
    assert said in mistakes(agent_home, text)[0]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gbk", "utf-16"])
def test_a_script_reads_alike_however_it_was_saved(tmp_path, encoding):
    text = script_text("https://example.org/", '<VAR name="标题" xpath="//a[.=\'下一页\']"/>')
    file = tmp_path / "script.xml"
    file.write_bytes(f'<?xml version="1.0" encoding="GB2312"?>\n{text}'.replace("\n", "\r\n").encode(encoding))
    assert write(read_script(file)) == write(parse(text))


def test_comments_are_written_back_where_they_stood():
    text = (
        '<!--甲--><!--b--><BODED><!--c--><PAGE name="A"><!--d--><!--e--><WAIT/><!--f--><!--g--></PAGE><!--h--></BODED>'
    )
    assert "".join(line.strip() for line in write(parse(text)).splitlines()) == text
    assert "<!--after-->" in write(parse(text + "<!--after-->"))


def test_a_script_with_a_mistake_is_not_added_as_a_source(agent_home, tmp_path):
    file = tmp_path / "script.xml"
    file.write_text(script_text("https://example.org/", "<WAIT/>"))
    with closing(connect(agent_home)) as db:
        with pytest.raises(Mistaken, match="Line 2"):
            registry.add(db, agent_home, {"location": str(file)})
        assert registry.matching(db, str(file)) == []


def test_check_lists_every_mistake(gapferry, agent_home, tmp_path):
    file = tmp_path / "script.xml"
    file.write_text(script_text("https://example.org/", '\n<WAIT/>\n<EVENT xpath="//a" page="None"/>'))
    result = gapferry("agent", "script", "check", file, "--json", "--home", agent_home.path, exits=1)
    assert [row["line"] for row in result.rows] == [3, 4]
